"""A loop's trip count, and the induction variables that it shows never to wrap.

    if start < n goto loop(start) ...
    loop(i):  j = i + 1                     `loop.count.repeats` is n - start - 1
              if j < n goto loop(j) ...

We count how often the latch repeats the loop, which is one less than its iterations. That number
always fits in the counter's type.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.arithmetic import NEGATED, SWAPPED
from languages.blocks.operands import reads
from languages.blocks.types import SIZE, type_of
from languages.kit import remembered
from languages.kit.caching import cached_property
from passes.analysis.flow.conditions import Fact, conditions, facts_on_edge
from passes.analysis.flow.definitions import definition
from passes.analysis.flow.effects import access, is_check, sizes
from passes.analysis.loops.formulas import Check, Formula, compare, formula, select
from passes.analysis.loops.induction import WHOLE, Evolution, Extension, Induction, Recurrence
from passes.analysis.loops.shape import origin
from passes.analysis.memory.accesses import Memory, memory_of
from passes.analysis.memory.addresses import Place, place_in
from passes.analysis.numbers.folding import decide
from passes.analysis.numbers.ranges import ranges

UPWARD, DOWNWARD = ("lt", "le", "ult", "ule", "ne"), ("gt", "ge", "ugt", "uge", "ne")
STRICT = ("lt", "gt", "ult", "ugt", "ne")  # The bound itself fails these.
LONGEST_STEP = 1 << 30


@dataclass(frozen=True)
class TripCount:
    """The latch repeats the loop if `counter test bound`."""

    test: b.Test
    counter: b.Atom
    bound: b.Atom
    values: Recurrence  # The counter's. Its step is a constant.
    guarded: b.Var | None  # The parameter that gets the counter, if its start passes the test too.

    @property
    def step(self) -> int:
        return self.values.step.constant

    @cached_property
    def repeats(self) -> Formula:
        """How often the latch is sure to repeat the loop, if it gets the chance. It is unsigned."""
        start = self.values.first - self.step if self.guarded else self.values.first
        bound = formula(self.bound)
        gap = bound - start if self.step > 0 else start - bound
        steps_that_pass = self.whole_steps(gap - 1 if self.test in STRICT else gap)
        if self.guarded:
            return steps_that_pass
        if self.test == "ne":
            return self.whole_steps(gap)
        return select(Check(self.test, start, bound), steps_that_pass + 1, gap.like(0))

    def whole_steps(self, gap: Formula) -> Formula:
        size = abs(self.step)
        if size.bit_count() > 1:
            return gap.apply("udiv", size)
        return gap if size == 1 else gap.apply("shr", size.bit_length() - 1)

    @property
    def is_exact(self) -> bool:
        """After `repeats`, the latch is sure to leave: the counter cannot leap over its bound."""
        if abs(self.step) == 1 and self.test in STRICT:
            return True
        if type(self.bound) is not b.Int or self.test == "ne":
            return False
        # One step beyond the bound must not wrap.
        values = 1 << 8 * SIZE[self.values.step.type]
        lowest = 0 if self.test.startswith("u") else -values // 2
        above_lowest = (self.bound.value - lowest) % values
        return 0 <= above_lowest + self.step < values

    @property
    def is_exact_or_endless(self) -> bool:
        """As for `i <= n`, which is endless if n is the greatest number."""
        return self.is_exact or abs(self.step) == 1

    @property
    def exactness(self) -> list[Check]:
        """Tests that the latch leaves after `repeats`."""
        if self.is_exact:
            return []
        return [compare(NEGATED[self.test], self.values.after(self.repeats), formula(self.bound))]

    def keeps_in_range(self, values: Recurrence, *, is_signed: bool) -> bool:
        """Are these the counter's values, before or after its step, and can they never wrap?"""
        if not self.guarded or not self.is_exact or self.test == "ne":
            return False
        start = self.values.first - self.step
        if values.step != self.values.step or values.first not in (start, self.values.first):
            return False
        is_natural = self.step > 0 and start.number is not None and start.number >= 0
        return not is_signed if self.test.startswith("u") else is_signed or is_natural


class CountedLoop(Induction):
    """All that a loop pass asks about a loop. Its `count` is None if it has no simple one."""

    def __init__(self, function: b.Function, loop: Loop, unit: b.Unit) -> None:
        super().__init__(function, loop)
        self.unit = unit

    def from_this_iteration(self) -> CountedLoop:
        """The same loop, counted from an iteration in progress. Its formulas are valid in that."""
        now = CountedLoop(self.function, self.loop, self.unit)
        now.arriving, now.starts = self.params, {param: param for param in self.params}
        return now

    @cached_property
    def memory(self) -> Memory:
        return memory_of(self.function, self.unit)

    def place(self, reached: b.Load | b.Store) -> Place:
        return place_in(self.function, reached)

    @cached_property
    def count(self) -> TripCount | None:
        end = self.latch.end
        return self.count_by(end, self.back) if type(end) is b.Branch and self.latch_exit else None

    def count_by(self, end: b.Branch, onward: b.Jump) -> TripCount | None:
        """How long a branch that every iteration makes goes `onward`, rather than out."""
        if type_of(end.left) not in WHOLE:
            return None
        test, counter, bound = end.test, end.left, end.right
        if end.then is not onward:
            test = NEGATED[test]
        if self.is_invariant(counter):
            test, counter, bound = SWAPPED[test], bound, counter
        found = self.evolution(formula(counter))
        if not found or found.extensions or not self.is_invariant(bound):
            return None
        step = found.if_unwrapped.step.number
        if not step or abs(step) >= LONGEST_STEP or test not in (UPWARD if step > 0 else DOWNWARD):
            return None
        fed = [param for param, arg in self.nexts.items() if arg == counter]
        guarded = [p for p in fed if self.growth(counter, p) and self.enters_with(test, p, bound)]
        return TripCount(test, counter, bound, found.if_unwrapped, next(iter(guarded), None))

    def enters_with(self, test: str, param: b.Var, bound: b.Atom) -> bool:
        """Does what leads to the loop show that `param test bound` at first?"""
        if len(self.entries) > 1:
            return False
        source, jump = self.entries[0]
        left, right = origin(jump.args[self.params.index(param)], self.function), bound
        if type(left) is not b.Var:
            test, left, right = SWAPPED[test], right, left
        if type(left) is not b.Var:
            return bool(decide(test, left, right))
        on_edge = facts_on_edge(self.function, source, jump)
        facts = conditions(self.function).at(left.name, source) + on_edge
        if any(f.left == left and f.right == right and f.settles(test) for f in facts):
            return True
        # The guard may have been dropped, as the ranges settled it.
        return bool(ranges(self.function).decide(Fact(test, left, right), source, on_edge))

    @cached_property
    def runs_to_its_count(self) -> bool:
        """Only the latch can end the loop: no other exit, no call and no run-time error."""
        may_stop = self.has_calls or any(map(is_check, self.statements))
        return self.only_exit is not None and not may_stop

    # Recurrences that are exact.

    def recurrence(self, value: b.Atom | Formula) -> Recurrence | None:
        """An induction variable's or an invariant's values, in every iteration that runs."""
        if isinstance(value, b.Atom):
            if type_of(value) not in WHOLE:
                return None
            value = formula(value)
        found = self.evolution(value)
        return found.if_unwrapped if found and not self.doubtful(found) else None

    def doubtful(self, evolution: Evolution) -> list[Extension]:
        return [each for each in evolution.extensions if not self.never_wraps(each)]

    def never_wraps(self, extension: Extension) -> bool:
        is_signed = extension.op != "zext"
        if self.count and self.count.keeps_in_range(extension.narrow, is_signed=is_signed):
            return True
        return extension in self.regular_subscripts

    @cached_property
    def regular_bases(self) -> list[b.Atom]:
        """The bases of the addresses that every iteration uses."""
        blocks = [block for block in self.blocks if self.runs_every_iteration(block.label)]
        return bases_in(blocks)

    @cached_property
    def regular_subscripts(self) -> set[Extension]:
        return self.subscripts_in(map(formula, self.regular_bases))

    def subscripts_in(self, regular_addresses: Iterable[Formula]) -> set[Extension]:
        """The signed subscripts of addresses that every iteration uses. They cannot wrap.

        The access would leap by gigabytes, out of its object. That says nothing of an access that
        some iterations skip, nor of an unsigned subscript, which may wrap round a 4 GiB ring.
        """
        evolutions = filter(None, map(self.evolution, regular_addresses))
        return {each for found in evolutions for each in found.extensions if each.op == "subscript"}

    def most_repeats(self, count: TripCount) -> int:
        """A guess. The inner loop of a small triangle has no constant count, but a small one."""
        if count.repeats.number is not None:
            return count.repeats.number
        if not self.loop.parent:
            return LONGEST_STEP
        gap = (formula(count.bound) - count.values.first) * (1 if count.step > 0 else -1)
        widest = gap.constant
        for term, factor in gap.terms.items():
            if not isinstance(term, b.Atom):
                return LONGEST_STEP
            widest += max(factor * end for end in ranges(self.function).of(term))
        return widest // abs(count.step)

    @property
    def is_ragged(self) -> bool:
        """The loop around it loads where it ends, as for a row of a sparse matrix. It is short."""
        around, count = self.loop.parent, self.count
        if not around or not count or count.values.first.number is not None:
            return False
        is_loaded = type(definition(count.bound, self.function)) is b.Load
        return is_loaded and self.homes[reads(count.bound)[0]] in around.blocks

    def is_shorter_than(self, iterations: int) -> bool:
        """A guess from its counter, or from the arrays that it walks. For costs, not for safety."""
        if self.count and 0 <= self.most_repeats(self.count) < iterations - 1:
            return True
        for reached in accesses_in([self.header]):
            addresses = self.recurrence(reached.address.base) if not reached.address.index else None
            if not addresses or not (stride := addresses.step.number):
                continue
            for term in (*addresses.first.terms, *dict(self.place(reached).terms)):
                if type(term) is b.Symbol or type(term) is b.Slot:
                    owner = self.unit if type(term) is b.Symbol else self.function
                    if 0 < sizes(owner).get(term.name, 0) < iterations * abs(stride):
                        return True
        return False


@remembered
def known_loops(function: b.Function) -> dict[Loop, CountedLoop]:
    return {}


def counted_loop(function: b.Function, loop: Loop, unit: b.Unit) -> CountedLoop:
    """What earlier passes have found out about it lasts, but for fresh names and the unit."""
    known = known_loops(function).get(loop)
    if known is None or len(known.entries) > 1:
        known = known_loops(function)[loop] = CountedLoop(function, loop, unit)
    known.unit = unit
    for fleeting in ("memory", "arriving"):
        vars(known).pop(fleeting, None)
    return known


def accesses_in(blocks: Iterable[b.Block]) -> list[b.Load | b.Store]:
    return [reached for block in blocks for stmt in block.body if (reached := access(stmt))]


def bases_in(blocks: Iterable[b.Block]) -> list[b.Atom]:
    return [each.address.base for each in accesses_in(blocks) if each.address.index is None]
