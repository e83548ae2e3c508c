"""Two loops, one directly inside the other, and how addresses move through both.

    for j:                      a[i][j] moves "down" the inner loop by a row,
        for i:  a[i][j]         and "across" the outer loop by an element

All that is said here holds of outer iterations that enter the inner loop. `entry_checks` tests that
they do.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.arithmetic import NEGATED, SWAPPED
from languages.blocks.flow import blocks_by_label
from languages.blocks.types import INTEGERS, type_of
from passes.analysis.flow.definitions import incoming
from passes.analysis.flow.effects import is_removable_or_store
from passes.analysis.loops.counting import CountedLoop, TripCount, bases_in
from passes.analysis.loops.formulas import NEVER, Check, Formula, exceeds, formula
from passes.analysis.loops.induction import Extension, Recurrence
from passes.analysis.loops.rounds import may_follow
from passes.analysis.loops.shape import has_own_latch
from passes.analysis.loops.walks import Access, Span, Walk, can_be_checked, is_plain, is_sure

Guard = tuple[b.Branch, b.Jump]  # A branch, and its jump that leads towards the inner loop.


class Doubt(NamedTuple):
    """A subscript that might wrap: its values across the outer loop, and its step down."""

    across: Extension
    down: Formula

    def checks(self, inner_repeats: Formula, outer_repeats: Formula) -> list[Check]:
        """It is linear, so it stays in range if it does along three sides of the rectangle."""
        op, values = self.across
        found = self.across.checks(outer_repeats)
        for first in (values.first, values.after(outer_repeats)) if self.down.number != 0 else ():
            found += Extension(op, Recurrence(first, self.down)).checks(inner_repeats)
        return found


class Grid(NamedTuple):
    """An access's walk along each loop, both from where it is in the first iteration of each.

    They are right only if the checks of its `span` hold.
    """

    down: Walk
    across: Walk
    doubts: tuple[Doubt, ...]

    @property
    def access(self) -> Access:
        return self.down.access

    def span(self, inner_repeats: Formula, outer_repeats: Formula) -> Span:
        span = self.across.sweep(self.down.span(inner_repeats), outer_repeats)
        unwrapped = [x for each in self.doubts for x in each.checks(inner_repeats, outer_repeats)]
        return span._replace(checks=(*unwrapped, *span.checks))

    def distance_to(self, other: Grid) -> int | None:
        """How many bytes further on another access is, if the two are alike and move together."""
        if self.down.stride != other.down.stride or self.across.stride != other.across.stride:
            return None
        distance = other.down.first - self.down.first
        return distance.number if self.access.kind == other.access.kind else None

    def offset_to(self, other: Grid) -> tuple[int, int] | None:
        """If both walk along rows, and another is in a different one: the rows and cells to it."""
        down, across = self.down.stride, self.across.stride
        is_parallel = (down, across) == (other.down.stride, other.across.stride)
        if not is_parallel or self.access.kind != other.access.kind:
            return None
        if down.number is None or abs(down.number) != self.down.size or self.across.is_near:
            return None
        distance = other.down.first - self.down.first
        guesses = [round(distance.constant / across.number)] if across.number else [1, -1, 2, -2]
        for rows in guesses:
            rest = (distance - across * rows).number
            if rows and rest is not None and rest % down.number == 0:
                return rows, rest // down.number
        return None


class Nest:
    """Both loops run to their counts, and an outer iteration runs the inner loop at most once."""

    def __init__(self, outer: CountedLoop, inner: CountedLoop, guards: list[Guard]) -> None:
        assert outer.count and inner.count
        self.outer, self.inner, self.guards = outer, inner, guards
        self.outer_count: TripCount = outer.count
        self.inner_count: TripCount = inner.count
        self.around = [block for block in outer.blocks if block.label not in inner.loop.blocks]

    def fixed(self, value: Formula) -> Formula | None:
        """A value that is the same in every outer iteration, as it can be had in the first."""
        values = self.outer.recurrence(value)
        return values.first if values and values.is_fixed else None

    def inside(self, reached: Access) -> Grid | None:
        """The grid of an access that the inner loop makes."""
        found = self.inner.evolution(formula(reached.address.base))
        if not found or not can_be_checked(self.inner, reached):
            return None
        doubts = []
        for op, narrow in self.inner.doubtful(found):
            across, step = self.outer.recurrence(narrow.first), self.fixed(narrow.step)
            if not across or not step:
                return None
            doubts.append(Doubt(Extension(op, across), step))
        return self.grid(Walk(reached, *found.if_unwrapped, is_sure(self.inner, reached)), doubts)

    def outside(self, reached: Access) -> Grid | None:
        """The grid of an access that is made before or after the inner loop."""
        base = formula(reached.address.base)
        down = Walk(reached, base, base.like(0), is_sure=False)
        is_checkable = can_be_checked(self.outer, reached) or base in self.regular_bases
        return self.grid(down, []) if is_plain(reached) and is_checkable else None

    def grid(self, down: Walk, doubts: list[Doubt]) -> Grid | None:
        found, stride = self.outer.evolution(down.base), self.fixed(down.stride)
        if not found or not stride:
            return None
        for each in self.outer.doubtful(found):
            if each not in self.regular_subscripts:
                doubts.append(Doubt(each, each.narrow.step.like(0)))
        across = Walk(down.access, *found.if_unwrapped, is_sure=down.base in self.regular_bases)
        return Grid(down._replace(base=across.base, stride=stride), across, tuple(doubts))

    @cached_property
    def regular_bases(self) -> list[Formula]:
        """The bases of the addresses that every outer iteration uses, if it enters the inner."""
        flow, header = self.outer.flow, self.inner.header.label
        on_the_way = bases_in(each for each in self.around if flow.dominates(each.label, header))
        inside = filter(None, map(self.inner.recurrence, self.inner.regular_bases))
        outside = map(formula, [*on_the_way, *self.outer.regular_bases])
        return [*outside, *[each.first for each in inside]]

    @cached_property
    def regular_subscripts(self) -> set[Extension]:
        return self.outer.subscripts_in(self.regular_bases)

    def entry_checks(self, repeats: Formula) -> list[Check]:
        """Tests that the outer loop's first `repeats + 1` iterations all enter the inner loop."""
        return [check for guard in self.guards for check in self.stays_taken(*guard, repeats)]

    def stays_taken(self, branch: b.Branch, taken: b.Jump, repeats: Formula) -> list[Check]:
        if type_of(branch.left) not in INTEGERS:
            return [NEVER]
        test, left, right = branch.test, branch.left, branch.right
        if taken is not branch.then:
            test = NEGATED[test]
        if self.outer.is_invariant(left):
            test, left, right = SWAPPED[test], right, left
        values, limit = self.outer.recurrence(left), self.fixed(formula(right))
        if not values or not limit:
            return [NEVER]
        at_first = Check(test, values.first, limit)
        if values.is_fixed:
            return [at_first]
        if test == "ne" and values.step.number in (1, -1):
            iterations_until_equal = (limit - values.first) * values.step
            return [exceeds(iterations_until_equal, repeats)]
        # An order that holds at both ends holds in between, unless the values wrap.
        is_order = test not in ("eq", "ne", "clear", "any")
        if is_order and self.outer_count.keeps_in_range(values, is_signed=not test.startswith("u")):
            return [at_first, Check(test, values.after(repeats), limit)]
        return [NEVER]


def as_nest(outer: CountedLoop, child: Loop) -> Nest | None:
    if not outer.count or not outer.only_exit:
        return None
    if not all(map(is_removable_or_store, outer.statements)):
        return None
    if not (inner := entered_once(outer, child)) or not inner.count or not inner.only_exit:
        return None
    guards = guards_of(inner, outer)
    return Nest(outer, inner, guards) if guards is not None else None


def entered_once(outer: CountedLoop, child: Loop) -> CountedLoop | None:
    """The inner loop, if it has one way in, which no `goto` takes twice in an outer iteration."""
    if not has_own_latch(child):
        return None
    inner = CountedLoop(outer.function, child, outer.unit)
    (entry, _), *others = inner.entries
    return None if others or entry in may_follow(entry, outer.loop, outer.function) else inner


def guards_of(inner: CountedLoop, outer: CountedLoop) -> list[Guard] | None:
    """The branches that decide whether the inner loop is entered, if one path leads through all."""
    guards, label, ways_in = [], inner.header.label, inner.entries
    while not outer.runs_every_iteration(label):
        if len(ways_in) > 1:
            return None
        label, jump = ways_in[0]
        end = blocks_by_label(outer.function)[label].end
        if type(end) is b.Branch:
            guards.append((end, jump))
        ways_in = incoming(outer.function)[label]
    return guards
