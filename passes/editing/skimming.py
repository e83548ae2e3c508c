"""A loop that proves long skims over its idle iterations with vectors, a group at a time.

    pace:    left = pause, or fewer if the loop will end sooner
    scalar:  the loop as it was, for `left` iterations
    skim:    while there is room for a group, and all of it is idle, pass over it
    resume:  if that got nowhere, double the pause;  goto pace

So a short loop never skims, and one that is often busy soon all but stops trying.
"""

from __future__ import annotations

from functools import partial, reduce

from languages.blocks import forms as b
from languages.blocks.builder import Statements, temporary
from languages.blocks.operands import map_atoms
from languages.blocks.types import SIZE, VECTOR_OF, type_of
from languages.kit import fresh
from languages.targets import data_model
from passes.analysis.flow.effects import access
from passes.analysis.loops.counting import CountedLoop, accesses_in
from passes.analysis.loops.formulas import formula
from passes.analysis.loops.idleness import Idleness, Verdict
from passes.analysis.loops.interleaving import groups_of
from passes.analysis.loops.lane_widths import narrowest
from passes.analysis.loops.reductions import depending_on
from passes.analysis.loops.vector_costs import SHORTEST_VECTOR, cost_of, fits_in_lanes, lane_count
from passes.editing.edits import retarget
from passes.editing.emitting import Code, integer
from passes.editing.expander import Expander
from passes.editing.fast_loops import Repetition
from passes.editing.loop_edits import from_the_start, setup_block, with_ends
from passes.editing.widening import Widening

GROUP, FIRST_PAUSE = 16, 32  # In iterations. A group has at least two vectors.
LEAST_ITERATIONS = 64
LEAST_SAVING = 0.4
LOOP_OVERHEAD = 1


def skimmed(loop: CountedLoop) -> list[b.Block] | None:
    if not loop.is_acyclic or not may_idle(loop) or loop.is_shorter_than(LEAST_ITERATIONS):
        return None
    idleness = Idleness(loop.from_this_iteration())
    if not idleness.walks or not (skimmer := Skimmer(idleness)).write():
        return None
    count = idleness.loop.count
    pause = temporary(count.repeats.type if count else data_model().word, "pause")
    pace, skim = fresh("pace"), fresh("skim")
    first_pause = b.Assign(pause, integer(FIRST_PAUSE if count else GROUP, pause.type))
    return [
        setup_block(loop, [first_pause], from_the_start(loop, pace)),
        *paced(idleness.loop, pause, pace, skim),
        *skimmer.blocks(skim, pause, pace),
    ]


def may_idle(loop: CountedLoop) -> bool:
    """It loads, and has a counter, and some iterations store nothing."""
    always = [block for block in loop.blocks if loop.runs_every_iteration(block.label)]
    if b.Store in map(type, accesses_in(always)) or not accesses_in(loop.blocks):
        return False
    return any(loop.growth(following, param) for param, following in loop.nexts.items())


def paced(loop: CountedLoop, pause: b.Var, label: str, skim: str) -> list[b.Block]:
    """The loop, which goes to `skim` after a pause. Counting that down can replace its own test."""
    code, scalar, tick = Expander(), fresh("scalar"), fresh("tick")
    left, length = temporary(pause.type, "left"), pause
    count_down = b.Assign(left, b.Binary("add", left, integer(-1, left.type)))
    goes_on = partial(b.Branch, "ne", left, integer(0, left.type))
    if loop.count:
        repeats, test = code.value(loop.count.repeats), fresh("test")
        length = code.let(b.Select("ule", pause, repeats, pause, code.op("add", repeats, 1)))
        header, *others = with_ends(loop.blocks, {loop.latch.label: b.Jump(tick)})
        others.append(
            b.Block(tick, [count_down], goes_on(loop.back.set(label=scalar), b.Jump(test)))
        )
        others.append(retarget(b.Block(test, [], loop.latch.end), {header.label: skim}))
    else:
        header, *others = [retarget(block, {loop.header.label: tick}) for block in loop.blocks]
        end = goes_on(b.Jump(scalar, loop.params), b.Jump(skim, loop.params))
        others.append(b.Block(tick, [count_down], end, loop.params))
    start = b.Block(
        label, [*code, b.Assign(left, length)], b.Jump(scalar, loop.params), loop.params
    )
    return [start, header.set(label=scalar, role="remainder"), *others]


class Skimmer(Widening):
    """The test of one group. Its `code` is scalar, and ends with a mask that is zero if idle."""

    def __init__(self, idleness: Idleness) -> None:
        self.idleness, self.loop = idleness, idleness.loop
        self.counters = [each for each in idleness.counters if each.name in idleness.needed]
        values = [s.dest for s in idleness.code if s.dest.name in idleness.varying]
        is_wide = fits_in_lanes("i64") and any(SIZE[each.type] == 8 for each in values)
        self.test = Statements(idleness.code)
        self.mask = self.as_mask(idleness.verdict, "i64" if is_wide else "i32")
        sources = [s.dest for s in idleness.code if s.value in idleness.walks]
        names = [each.name for each in (*sources, *self.counters)]
        self.varying = depending_on(names, self.test, through_loads=False)
        widths = narrowest(self.test, self.loop.function, self.varying, list(idleness.walks))
        exprs = [s.value for s in self.test if type(s) is b.Assign and s.dest.name in self.varying]
        lanes = lane_count(max(widths.sizes([*exprs, *self.counters])))
        super().__init__(Repetition(max(GROUP, 2 * lanes)), lanes, widths)
        self.groups = groups_of(list(idleness.walks.values()), lanes)

    def as_mask(self, verdict: Verdict, type: b.Type) -> b.Atom:
        if isinstance(verdict, bool):
            return b.Int(-verdict, type)
        test, left, right, *ways = verdict
        then, otherwise = (self.as_mask(each, type) for each in ways)
        return self.test.let(b.Select(test, left, right, then, otherwise), "busy")

    def write(self) -> bool:
        """Is it possible, and worth while?"""
        if self.lanes == 2 and not self.loop.count:  # That would not repay the countdown.
            return False
        for load, walk in self.idleness.walks.items():
            is_whole = abs(walk.stride.constant) == walk.size or load in self.groups
            if not is_whole or self.lanes * walk.size < SHORTEST_VECTOR:
                return False
        into = self.into
        masks = [self.vector_from(first) for first in range(0, into.size, self.lanes)]
        self.busy = self.any_lane(reduce(partial(self.code.op, "or"), masks))
        scalar = into.size * (cost_of(self.test, [self.mask]) + LOOP_OVERHEAD)
        return cost_of(into.body, [self.busy]) <= (1 - LEAST_SAVING) * scalar

    def vector_from(self, first: int) -> b.Atom:
        into = self.into
        for param in self.counters:
            values = self.idleness.counters[param]
            start = into.body.value(values.after(formula(into.done)))
            step, order = into.before.value(values.step), range(first, first + self.lanes)
            offsets = self.progression(integer(0, param.type), step, order)
            self.vectors[param.name] = self.code.op("add", self.splat(start, into.body), offsets)
        for stmt in self.test:
            assert type(stmt) is b.Assign
            if stmt.dest.name not in self.varying:
                self.scalars[stmt.dest.name] = into.before.atom(
                    map_atoms(stmt.value, partial(self.scalar, lane=0))
                )
            elif type(load := access(stmt)) is b.Load:
                self.vectors[stmt.dest.name] = self.load_lanes(load, first)
            else:
                self.assign(stmt.dest, stmt.value)
        return self.vector(self.mask)

    def load_lanes(self, load: b.Load, first: int) -> b.Atom:
        group, walks = self.groups.get(load), self.idleness.walks
        walk = walks[group.lowest if group else load]
        backward = walk.stride.constant < 0
        lowest = self.into.ahead(walk, first + (self.lanes - 1) * backward)
        start = self.into.moving(lowest, walk.stride)
        if group:
            return self.load_field(load, group, start, backward=backward)
        return self.load(load.kind, start, backward=backward)

    def any_lane(self, mask: b.Atom) -> b.Atom:
        """An i32 that is zero if all the lanes are."""
        words = VECTOR_OF.get(("i32", SIZE[type_of(mask)] // 4), type_of(mask))
        mask = mask if words == type_of(mask) else self.code.let(b.Convert("bits", words, mask))
        return self.into.body.let(b.Lane(self.code.folded("or", mask), 0))

    def blocks(self, label: str, pause: b.Var, pace: str) -> list[b.Block]:
        """From `label` to `pace`, which gets the parameters of an iteration further on."""
        loop, into, done = self.loop, self.into, self.into.done
        before, group, onward, resume = map(fresh, ("before", "group", "onward", "resume"))
        entry, step, after, passed = Expander(), Code(), Expander(), temporary(done.type, "passed")
        size, zero = (integer(number, done.type) for number in (into.size, 0))
        room = entry.value(self.idleness.room)
        last, more = into.before.op("sub", room, size), step.op("add", done, size)
        enter = b.Branch("uge", room, size, b.Jump(before), b.Jump(resume, [zero]))
        test = b.Branch("eq", self.busy, b.Int(0, "i32"), b.Jump(onward), b.Jump(resume, [done]))
        latch = b.Branch("ule", more, last, b.Jump(group, [more]), b.Jump(resume, [more]))

        skipped = {p: x.after(formula(passed)) for p, x in self.idleness.counters.items()}
        args = [after.value(skipped[p]) if p in skipped else p for p in loop.params]
        shortest = integer(into.size, pause.type)
        longer = after.op("or", after.op("add", pause, pause), shortest)  # It cannot wrap to zero.
        after.append(b.Assign(pause, b.Select("ugt", passed, size, shortest, longer)))
        return [
            b.Block(label, entry, enter, loop.params),
            b.Block(before, into.before, b.Jump(group, [zero])),
            b.Block(group, into.body, test, [done], role="fast"),
            b.Block(onward, step, latch),
            b.Block(resume, after, b.Jump(pace, args), [passed]),
        ]
