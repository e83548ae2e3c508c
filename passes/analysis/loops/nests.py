"""Two loops, one inside the other: how addresses move in each, and whether their order matters."""

from __future__ import annotations

from itertools import combinations_with_replacement
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.operands import jumps
from languages.blocks.types import SIZE, type_of
from passes.analysis.flow.effects import access, is_arithmetic, is_speculable
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.overlap import Span, apart, is_near, magnitude, may_conflict
from passes.analysis.loops.shape import has_own_latch
from passes.analysis.numbers.folding import decide, is_constant
from passes.editing.checks import Check
from passes.editing.emitting import integer

LARGEST_NEST = 120


class Sweep(NamedTuple):
    """An access, with its first address and its strides in the outer and the inner loop."""

    reached: b.Load | b.Store
    first: b.Atom
    outer: b.Atom
    inner: b.Atom
    is_inside: bool  # The inner loop. What is outside it will run again for each strip.


class Nest:
    """A rectangle of rounds, in which only counters go round and only the inner loop stores."""

    def __init__(self, outer: CountedLoop, inner: CountedLoop) -> None:
        self.outer, self.inner = outer, inner
        self.sweeps: list[Sweep] = []
        self.repeats: b.Atom  # The inner loop's, as the outer one's setup has them.

    def survey(self) -> bool:
        outer, inner = self.outer, self.inner
        for loop in (outer, inner):
            is_counted = loop.exit and loop.limit and loop.is_exact_or_endless
            if not is_counted or not all(map(loop.step, loop.params)):
                return False
        repeats = inner.repeats
        outer.learn(inner.setup)
        if len(inner.entries) > 1 or not is_constant(outer.step(repeats), 0):
            return False
        self.repeats = outer.first(repeats)
        return all(self.survey_block(block) for block in outer.blocks)

    def survey_block(self, block: b.Block) -> bool:
        outer, inner, end = self.outer, self.inner, block.end
        is_inner = block.label in inner.loop.blocks
        if not is_inner and type(end) is b.Branch and block is not outer.latch:
            # Only a test that skips the inner loop in every round, or in none.
            enters = [self.leads_inward(jump) for jump in jumps(end)]
            if not (any(enters) and outer.is_outside(end.left) and outer.is_outside(end.right)):
                return False
            counts = [
                self.repeats if each else integer(0, type_of(self.repeats)) for each in enters
            ]
            self.repeats = outer.setup.atom(b.Select(end.test, end.left, end.right, *counts))
        is_harmless = is_arithmetic if is_inner else is_speculable
        for stmt in block.body:
            reached = access(stmt)
            if reached.volatile if reached else not is_harmless(stmt):
                return False
            if type(stmt) is b.Store and not is_inner:
                return False
            if reached and not self.survey_access(reached, block.label):
                return False
        return True

    def leads_inward(self, jump: b.Jump) -> bool:
        flow, header = self.outer.flow, self.inner.header.label
        is_only_way = len(flow.predecessors[jump.label]) == 1 + (jump.label == header)
        return is_only_way and flow.dominates(jump.label, header)

    def survey_access(self, reached: b.Load | b.Store, label: str) -> bool:
        outer, inner, base = self.outer, self.inner, reached.address.base
        is_inside = label in inner.loop.blocks
        is_regular = not is_inside or inner.runs_every_round(label)
        if reached.address.index is not None or not (down := inner.step(base, is_regular)):
            return False
        start = inner.first_address(reached.address)
        outer.learn(inner.setup)
        if not (across := outer.step(start, is_regular)) or not is_constant(outer.step(down), 0):
            return False
        self.sweeps.append(Sweep(reached, outer.first(start), across, outer.first(down), is_inside))
        return True

    def count(self, near_in: str) -> int:
        """How many accesses take short steps in the "outer" or the "inner" loop alone."""
        near = [s for s in self.sweeps if is_near(s.outer) != is_near(s.inner)]
        strides = [getattr(sweep, near_in) for sweep in near]
        return sum(is_near(stride) and not is_constant(stride, 0) for stride in strides)

    # The dependence test: no round may need one that is earlier in one loop and later in the other.

    def checks(self) -> list[Check] | None:
        found = []
        for one, other in combinations_with_replacement(self.sweeps, 2):
            if may_conflict(self.outer, one.reached, other.reached):
                check = self.independence(one, other)
                if check is None or decide(*check) is False:
                    return None
                found.append(check)
        return found

    def independence(self, one: Sweep, other: Sweep) -> Check | None:
        code = self.outer.setup
        here, there = self.outer.place(one.reached), self.outer.place(other.reached)
        are_alike = one.reached.kind == other.reached.kind and one.is_inside and other.is_inside
        if here.terms != there.terms or not are_alike:
            return apart(self.span(one), self.span(other), code)
        # Rows of short steps, a long step apart.
        short, long, steps = one.outer, one.inner, self.outer.repeats
        if not is_near(short) or is_constant(long, 0):
            short, long, steps = long, short, self.repeats
        distance, along = there.start - here.start, 0
        if distance:
            if type(short) is not b.Int or type(long) is not b.Int or not long.value:
                return None
            rows = round(distance / long.value)
            along = distance - rows * long.value
            # With no short step, the two meet whichever way that loop runs.
            if rows * along * short.value < 0 or not short.value:
                return None
        size = integer(SIZE[one.reached.kind] + abs(along), type_of(long))
        row = Span(size, size).swept(short, steps, code)
        return Check("ule", row.length, magnitude(long, code))  # No row runs into the next.

    def span(self, sweep: Sweep) -> Span:
        code, cell = self.outer.setup, integer(SIZE[sweep.reached.kind], type_of(sweep.first))
        line = Span(sweep.first, cell).swept(sweep.inner, self.repeats, code)
        return line.swept(sweep.outer, self.outer.repeats, code)


def as_nest(outer: CountedLoop) -> Nest | None:
    if len(outer.loop.children) != 1 or outer.size > LARGEST_NEST:
        return None
    (child,) = outer.loop.children
    if not has_own_latch(child) or outer.header.label.startswith(("rest.", "strip.")):
        return None
    nest = Nest(outer, CountedLoop(outer.function, child, outer.unit))
    return nest if nest.survey() else None
