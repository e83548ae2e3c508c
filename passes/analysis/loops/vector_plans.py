"""Whether an innermost loop can run on vectors, whether that pays, and what to test first."""

from __future__ import annotations

from itertools import combinations

from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS
from languages.blocks.operands import reads
from languages.targets import data_model
from passes.analysis.flow.effects import access
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.flattening import Flat
from passes.analysis.loops.overlap import apart, harmless, may_conflict, whole_span
from passes.analysis.loops.reductions import depending_on
from passes.analysis.numbers.folding import decide, is_constant
from passes.editing.checks import Check
from passes.editing.emitting import integer
from passes.editing.widening import ELEMENTS, has_vector_form

MOST_CHECKS = 16


class Plan:
    """`serial` has the variables that must be computed one round after another."""

    def __init__(self, loop: CountedLoop, lanes: int) -> None:
        self.loop, self.lanes, self.flat = loop, lanes, Flat(loop)
        flat, self.reductions = self.flat, self.flat.reductions
        others = [param.name for param in flat.carried if param not in self.reductions]
        self.serial = depending_on(others, flat.code)
        if any(not self.serial.isdisjoint(reads(flat.carried[p])) for p in self.reductions):
            self.serial = depending_on([param.name for param in flat.carried], flat.code)
            self.reductions = {}
        strides = [loop.stride(reached.address) for reached in flat.accesses]
        downward = sum(is_constant(stride, -4) - is_constant(stride, 4) for stride in strides)
        self.direction = -1 if downward > 0 else 1

    def is_consecutive(self, reached: b.Load | b.Store) -> bool:
        return is_constant(self.loop.stride(reached.address), 4 * self.direction)

    def is_fixed(self, reached: b.Load | b.Store) -> bool:
        return is_constant(self.loop.stride(reached.address), 0)

    def is_possible(self) -> bool:
        flat = self.flat
        are_lanes = all(counter.type == "i32" for counter in flat.counters)
        are_narrow = all(
            self.is_consecutive(each) or self.is_fixed(each) for each in flat.uncertain
        )
        return are_lanes and are_narrow and all(map(self.can_widen, flat.code))

    def can_widen(self, stmt: b.Stmt) -> bool:
        if type(stmt) is b.Store:
            is_lanewise = self.serial.isdisjoint(reads(stmt.value))
            return stmt.kind in ELEMENTS and self.is_consecutive(stmt) and is_lanewise
        assert type(stmt) is b.Assign
        if type(stmt.value) is b.Load:
            return stmt.value.kind in ELEMENTS
        return stmt.dest.name in self.serial or has_vector_form(stmt.value)

    def pays(self) -> bool:
        scalar = vector = 0
        for stmt in self.flat.code:
            assert isinstance(stmt, b.Assign | b.Store)
            cost = 6 if getattr(stmt.value, "op", "") in DIVISIONS else 1
            scalar += cost * self.lanes
            if type(stmt) is b.Assign and stmt.dest.name in self.serial:
                vector += (cost + 2) * self.lanes
            elif (reached := access(stmt)) and not self.is_consecutive(reached):
                vector += 0 if self.is_fixed(reached) else 2 * self.lanes
            else:
                vector += cost
        return 0 < 4 * vector <= 3 * scalar

    def checks(self) -> list[Check] | None:
        """What must hold for the vectors to give the loop's results; None if it never does."""
        loop, flat, found = self.loop, self.flat, []
        for earlier, later in combinations([*flat.accesses, *flat.cells.values()], 2):
            if may_conflict(loop, earlier, later) and loop.place(earlier) != loop.place(later):
                found.append(self.independence(earlier, later))
        for reached in flat.uncertain:
            if (more := harmless(loop, reached, whole_span(loop, reached), loop.setup)) is None:
                return None
            found += more
        found = [check for check in dict.fromkeys(found) if not decide(*check)]
        is_hopeless = any(decide(*check) is False for check in found)
        return None if is_hopeless or len(found) > MOST_CHECKS else found

    def independence(self, earlier: b.Load | b.Store, later: b.Load | b.Store) -> Check:
        loop, code, word = self.loop, self.loop.setup, data_model().word
        if not (self.is_consecutive(earlier) and self.is_consecutive(later)):
            return apart(whole_span(loop, earlier), whole_span(loop, later), code)
        one, other = loop.place(earlier), loop.place(later)
        lead: b.Atom = integer(other.start - one.start, word)
        if one.terms != other.terms:
            lead = code.op("sub", *[loop.first_address(x.address) for x in (later, earlier)])
        # If `later` is a little ahead, `earlier` would get to its cells too soon.
        least = -3 if self.flat.is_reordered else 1
        lead = code.op("add", code.op("mul", lead, self.direction), -least)
        return Check("uge", lead, integer(4 * self.lanes - least, word))
