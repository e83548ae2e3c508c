"""How often a loop goes round."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.arithmetic import NEGATED, SWAPPED
from languages.blocks.types import SIZE, type_of
from passes.analysis.flow.conditions import Fact, conditions, facts_on_edge
from passes.analysis.flow.effects import access, sizes
from passes.analysis.loops.induction import Induction
from passes.analysis.memory.accesses import Memory, memory_of
from passes.analysis.memory.addresses import Place, place_in
from passes.analysis.numbers.folding import decide
from passes.editing.emitting import integer

UPWARD, DOWNWARD = ("lt", "le", "ult", "ule", "ne"), ("gt", "ge", "ugt", "uge", "ne")
STRICT = ("lt", "gt", "ult", "ugt", "ne")  # The bound itself fails these.


class Limit(NamedTuple):
    """The latch goes round again if `counter test bound`."""

    test: b.Test
    counter: b.Atom
    bound: b.Atom
    step: int


class CountedLoop(Induction):
    def __init__(self, function: b.Function, loop: Loop, unit: b.Unit) -> None:
        super().__init__(function, loop)
        self.unit = unit
        self.storage: list[b.Storage] = []  # What an edit adds to the function's frame.

    def from_this_round(self) -> CountedLoop:
        """The same loop, counted from a round in progress. Its setup may run anywhere in that."""
        now = CountedLoop(self.function, self.loop, self.unit)
        now.starts, now.guarded, now.memory = list(self.params), self.guarded, self.memory
        return now

    @cached_property
    def memory(self) -> Memory:
        return memory_of(self.function, self.unit)

    def place(self, reached: b.Load | b.Store) -> Place:
        return place_in(self.function, reached)

    @cached_property
    def limit(self) -> Limit | None:
        end = self.latch.end
        if type(end) is not b.Branch or self.onward.label in self.loop.blocks:
            return None
        test, counter, bound = end.test, end.left, end.right
        if self.is_outside(counter):
            test, counter, bound = SWAPPED[test], bound, counter
        self.limit = None  # Meanwhile: finding the step may ask what never wraps.
        step = self.step(counter)
        if type(step) is not b.Int or not step.value or not self.is_outside(bound):
            return None
        test = test if end.then is self.back else NEGATED[test]
        if test not in (UPWARD if step.value > 0 else DOWNWARD) or abs(step.value) >= 1 << 30:
            return None
        return Limit(test, counter, bound, step.value)

    @cached_property
    def guarded(self) -> b.Var | None:
        """The parameter that the latch tests, if its start is known to pass the same test."""
        if not self.limit or self.limit.counter not in self.back.args:
            return None
        index = list(self.back.args).index(self.limit.counter)
        is_known = self.holds(self.limit.test, self.starts[index], self.limit.bound)
        return self.params[index] if is_known and self.step(self.params[index]) else None

    def holds(self, test: str, left: b.Atom, right: b.Atom) -> bool:
        """Do the branches that lead to the loop show this?"""
        if type(left) is not b.Var:
            test, left, right = SWAPPED[test], right, left
        if type(left) is not b.Var or len(self.entries) > 1:
            return bool(decide(test, left, right))
        source, jump = self.entries[0]
        facts: list[Fact] = conditions(self.function).at(left.name, source)
        facts = facts + facts_on_edge(self.function, source, jump)
        return any(f.left == left and f.right == right and f.settles(test) for f in facts)

    def never_wraps(self, atom: b.Atom) -> bool:
        limit = self.limit
        is_tight = limit is not None and (limit.test, limit.step) in (("lt", 1), ("gt", -1))
        return bool(limit and is_tight and self.guarded and atom in (self.guarded, limit.counter))

    @cached_property
    def repeats(self) -> b.Atom:
        """How often the latch is sure to go round again: an unsigned number. It needs a `limit`."""
        assert self.limit
        test, counter, bound, step = self.limit
        code, start = self.setup, self.first(self.guarded or counter)
        gap = code.op("sub", bound, start) if step > 0 else code.op("sub", start, bound)
        count = self.whole_steps(code.op("add", gap, -1) if test in STRICT else gap)
        if self.guarded:
            return count
        if test == "ne":
            return self.whole_steps(gap)
        none = integer(0, type_of(gap))
        return code.atom(b.Select(test, start, bound, code.op("add", count, 1), none))

    def is_shorter_than(self, rounds: int) -> bool:
        """Is it known to have fewer rounds, from its counter or from the arrays that it walks?"""
        if self.limit and type(self.repeats) is b.Int and 0 <= self.repeats.value < rounds - 1:
            return True
        for reached in filter(None, map(access, self.header.body)):
            for start, _ in self.place(reached).terms:
                if type(start) is b.Symbol or type(start) is b.Slot:
                    owner = self.unit if type(start) is b.Symbol else self.function
                    size, stride = sizes(owner).get(start.name), self.stride(reached.address)
                    if size and type(stride) is b.Int and size < rounds * abs(stride.value):
                        return True
        return False

    def whole_steps(self, gap: b.Atom) -> b.Atom:
        assert self.limit
        size = abs(self.limit.step)
        if size.bit_count() == 1:
            return self.setup.op("shr", gap, size.bit_length() - 1)
        return self.setup.op("udiv", gap, size)

    @cached_property
    def is_exact(self) -> bool:
        """After `repeats`, the latch is sure to leave: the counter cannot leap over its bound."""
        assert self.limit
        test, counter, bound, step = self.limit
        if abs(step) == 1 and test in STRICT:
            return True
        if type(bound) is not b.Int or test == "ne":
            return False
        # One step beyond the bound must not wrap. `place` counts from the least number.
        half = 1 << (8 * SIZE[type_of(counter)] - 1)
        place = (bound.value + half * (test[0] != "u")) % (2 * half)
        return 0 <= place + step < 2 * half

    @property
    def is_exact_or_endless(self) -> bool:
        """As for `i <= n`. Endless is no concern in a loop that walks an array and has one exit."""
        return self.is_exact or (self.limit is not None and abs(self.limit.step) == 1)
