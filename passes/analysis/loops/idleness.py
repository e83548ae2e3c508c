"""Idle iterations: those that do nothing but step their loop's counters.

    for (i = 0; i < n; i++) if (a[i] < least) { least = a[i]; at = i; }
    while (a[i] != x) i++;

Nearly all the iterations of these are idle. Between two busy ones, memory and every other variable
stay as they are, so vectors can find out where the next busy one is.

That reads ahead of the program. It is harmless if the program is sure to get there; and otherwise
as far as the end of an array that we can name.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from languages.analysis.graph import reachable
from languages.blocks import forms as b
from languages.blocks.operands import atoms, jumps, reads, substitute
from languages.blocks.types import SIZE, type_of
from languages.targets import data_model
from passes.analysis.flow.definitions import definitions
from passes.analysis.flow.effects import is_removable, is_speculable
from passes.analysis.loops.counting import CountedLoop, accesses_in
from passes.analysis.loops.formulas import Formula, compare, formula, least, select
from passes.analysis.loops.reductions import depending_on_loads
from passes.analysis.loops.vector_costs import fits_in_lanes
from passes.analysis.loops.walks import Access, Walk, exact_walk
from passes.analysis.memory.speculation import is_harmless, possibly_unset, safe_objects

MOST_STEPS = 24  # Blocks and selections that are followed, along all paths.


class Question(NamedTuple):
    test: b.Test
    left: b.Atom
    right: b.Atom
    then: Verdict
    otherwise: Verdict


Verdict = Question | bool  # Whether an iteration may be busy.
Values = Mapping[str, b.Atom]  # What a path has passed to the blocks on it.


def either(one: Verdict, other: Verdict) -> Verdict:
    if isinstance(one, bool) or isinstance(other, bool):
        return True if True in (one, other) else one or other
    if one == other:
        return one
    return one._replace(then=either(one.then, other), otherwise=either(one.otherwise, other))


def operands_of(verdict: Verdict) -> list[b.Atom]:
    if isinstance(verdict, bool):
        return []
    return [
        verdict.left,
        verdict.right,
        *operands_of(verdict.then),
        *operands_of(verdict.otherwise),
    ]


class Idleness:
    """The loop is seen from an iteration in progress.

    `code` computes what the `verdict` tests. Its `varying` variables differ between iterations, and
    come from the counters and from the loads that have `walks`.
    """

    def __init__(self, loop: CountedLoop) -> None:
        self.loop, self.steps = loop, 0
        self.counters = {
            param: values for param in loop.params if (values := loop.recurrence(param))
        }
        self.limits: list[Formula] = []
        self.known: dict[b.Atom, bool] = {}
        self.varying = {param.name for param in self.counters}
        self.statements: list[b.Assign] = []
        self.all_walks: dict[Access, Walk] = {}
        self.verdict = self.of_block(loop.header, {})

        sources = {s.dest.name: reads(s) for s in self.statements if s.value not in self.all_walks}
        tested = [name for atom in operands_of(self.verdict) for name in reads(atom)]
        self.needed = reachable(tested, defaultdict(list, sources))
        self.code = [stmt for stmt in self.statements if stmt.dest.name in self.needed]
        loads = [stmt.value for stmt in self.code if type(stmt.value) is b.Load]
        self.walks: dict[Access, Walk] = {
            load: self.all_walks[load] for load in loads if load in self.all_walks
        }

    @property
    def room(self) -> Formula:
        """For so many iterations no count ends the loop, and the walks' cells are all there."""
        doubtful = [walk for walk in self.walks.values() if not self.is_sure(walk)]
        limits = self.limits + [cells_left(walk, self.loop) for walk in doubtful]
        return reduce(least, limits).resized(data_model().word)  # A counter may be wider than that.

    def of_block(self, block: b.Block, values: Values) -> Verdict:
        self.steps += 1
        if self.steps > MOST_STEPS or not all(map(is_removable, block.body)):
            return True
        loop, end = self.loop, block.end
        if type(end) is not b.Branch:
            return self.of_jump(end, values) if type(end) is b.Jump else True
        onward = [jump for jump in jumps(end) if jump.label in loop.loop.blocks]
        is_regular_exit = len(onward) == 1 and loop.runs_every_iteration(block.label)
        if is_regular_exit and (count := loop.count_by(end, onward[0])):
            self.limits.append(count.repeats)
            return self.of_jump(onward[0], values)
        then, otherwise = (self.of_jump(jump, values) for jump in jumps(end))
        return self.question(substitute(end, values), then, otherwise)

    def of_jump(self, jump: b.Jump, values: Values) -> Verdict:
        loop = self.loop
        if not (block := loop.by_label.get(jump.label)):
            return True
        passed = dict(zip(block.params, substitute(jump, values).args, strict=True))
        if block is not loop.header:
            return self.of_block(block, {**values, **{p.name: arg for p, arg in passed.items()}})
        kept = [param for param in loop.params if param not in self.counters]
        verdicts: list[Verdict] = [
            False,
            *[self.changes(param, passed[param], values) for param in kept],
        ]
        return reduce(either, dict.fromkeys(verdicts))

    def changes(self, param: b.Var, value: b.Atom, values: Values) -> Verdict:
        if value == param:
            return False
        self.steps += 1
        made = self.definition(value)
        if type(made) is not b.Select or self.steps > MOST_STEPS:
            return True
        made = substitute(made, values)
        then, otherwise = (self.changes(param, x, values) for x in (made.then, made.otherwise))
        return self.question(made, then, otherwise)

    def question(self, form: b.Branch | b.Select, then: Verdict, otherwise: Verdict) -> Verdict:
        operands = form.left, form.right
        is_askable = fits_in_lanes(type_of(form.left)) and all(map(self.can_compute, operands))
        if then == otherwise or not is_askable:
            return either(then, otherwise)
        return Question(form.test, *operands, then, otherwise)

    # What can be computed ahead.

    def definition(self, atom: b.Atom) -> b.Expr | None:
        is_own = type(atom) is b.Var and not self.loop.is_invariant(atom)
        return definitions(self.loop.function).get(reads(atom)[0]) if is_own else None

    def can_compute(self, atom: b.Atom) -> bool:
        if type(atom) is not b.Var:
            return True
        if atom.name in possibly_unset(self.loop.function):
            return False
        if self.loop.is_invariant(atom) or atom in self.loop.params:
            return True
        if atom not in self.known:
            made = self.definition(atom)
            self.known[atom] = made is not None and self.admits(b.Assign(atom, made))
        return self.known[atom]

    def admits(self, stmt: b.Assign) -> bool:
        value = stmt.value
        if type(value) is b.Load and (walk := self.walk_of(value)):
            self.all_walks[value], varies = walk, True
        elif not all(map(self.can_compute, atoms(value))):
            return False
        else:
            varies = not self.varying.isdisjoint(reads(value))
            if not is_speculable(stmt) and (varies or not self.can_load_now(stmt)):
                return False
        if varies and not fits_in_lanes(stmt.dest.type):
            return False
        self.varying.update([stmt.dest.name] if varies else [])
        self.statements.append(stmt)
        return True

    def can_load_now(self, stmt: b.Assign) -> bool:
        """A load of one cell, such as `a[best]`, which this iteration is about to make."""
        loop, load, home = self.loop, stmt.value, self.loop.homes[stmt.dest.name]
        if type(load) is not b.Load:
            return False
        if home == loop.header.label or is_harmless(load, loop.memory):
            return True
        # A busy arm on the way there might change a cell that its address is made of.
        is_settled = depending_on_loads(self.statements).isdisjoint(reads(load))
        return is_settled and loop.runs_to_its_count and loop.runs_every_iteration(home)

    def walk_of(self, load: b.Load) -> Walk | None:
        walk = exact_walk(self.loop, load)
        if not walk or not walk.stride.number:
            return None
        is_bounded = abs(walk.stride.number) == walk.size and safe_objects(load, self.loop.memory)
        return walk if self.is_sure(walk) or is_bounded else None

    def is_sure(self, walk: Walk) -> bool:
        """This very load is made, up to a count. Another field of its record is not enough."""
        regular = [x for x in self.loop.blocks if self.loop.runs_every_iteration(x.label)]
        return bool(self.loop.count) and walk.is_sure and walk.access in accesses_in(regular)


def cells_left(walk: Walk, loop: CountedLoop) -> Formula:
    """From the walk's first cell to the end of its array that it goes toward."""
    cells, bits = walk.first.like(0), SIZE[walk.access.kind].bit_length() - 1
    for each in safe_objects(walk.access, loop.memory):
        offset = walk.first - formula(each.start)
        ahead = offset.like(each.size) - offset if walk.stride.constant > 0 else offset
        cells = select(compare("ult", offset, each.size), ahead.apply("shr", bits), cells)
    return cells
