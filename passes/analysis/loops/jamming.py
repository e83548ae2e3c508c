"""Whether an inner loop may run ahead, for several rounds of the outer loop at once.

Strides are "down" the inner loop and "across" the outer one. The rounds that run together are
lanes, and what an access touches in one lane is a line.
"""

from __future__ import annotations

from itertools import combinations, combinations_with_replacement

from languages.blocks import forms as b
from languages.blocks.arithmetic import NEGATED, SWAPPED
from languages.blocks.flow import blocks_by_label
from languages.blocks.operands import atoms
from languages.blocks.types import SIZE, type_of
from passes.analysis.flow.definitions import definitions, incoming
from passes.analysis.flow.effects import access, is_speculable
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.flattening import Flat
from passes.analysis.loops.overlap import (
    Span,
    apart,
    first_span,
    harmless,
    is_near,
    magnitude,
    may_conflict,
    whole_span,
)
from passes.analysis.numbers.folding import decide, is_constant
from passes.editing.checks import Check
from passes.editing.emitting import integer

Access = b.Load | b.Store


class Jam:
    """`now` is the outer loop as seen from the inner one's entry: its first round is this one."""

    def __init__(self, outer: CountedLoop, inner: CountedLoop) -> None:
        self.outer, self.inner, self.now = outer, inner, outer.from_this_round()
        self.flat = Flat(inner)
        self.inputs: dict[b.Var, b.Expr | None] = {}  # In order. None for one that has a step.
        self.starts: dict[b.Var, b.Atom] = {}  # Of what is carried. A reduction needs none.
        self.early: list[b.Load] = []  # The loads among the inputs.
        self.checks: list[Check] = []
        self.size = 1

    def across(self, reached: Access) -> b.Atom | None:
        if reached.address.index is not None:
            return None
        start = self.inner.first(reached.address.base)
        self.now.learn(self.inner.setup)
        return self.now.step(start, is_address=True)

    def is_shared(self, atom: b.Atom | None) -> bool:
        self.now.learn(self.inner.setup)
        return atom is not None and is_constant(self.now.step(atom), 0)

    # What the lanes need.

    def is_possible(self) -> bool:
        inner, flat = self.inner, self.flat
        for reached in (*flat.accesses, *flat.cells.values()):
            if not self.is_shared(inner.stride(reached.address)) or not self.across(reached):
                return False
        for param in flat.carried:
            if param.type == "value":
                return False
            if param not in flat.reductions:
                self.starts[param] = param if param in flat.cells else inner.first(param)
            if param not in flat.reductions and (store := flat.cells.get(param)):
                self.early.append(b.Load(store.kind, store.address))
                self.starts[param] = start = b.Var(f"{param.name}.start", param.type)
                self.inputs[start] = self.early[-1]
        values = [s.value for s in flat.code if isinstance(s, b.Assign | b.Store)]
        used = [atom for value in values if type(value) is not b.Load for atom in atoms(value)]
        used += [*self.starts.values(), *flat.carried.values()]
        own = {s.dest for s in flat.code if type(s) is b.Assign}.union(inner.params, flat.cells)
        counting = [each for p in flat.counters for each in (inner.first(p), inner.step(p))]
        are_alike = all(map(self.is_shared, counting))
        return are_alike and all(atom in own or self.is_input(atom) for atom in used)

    def is_input(self, atom: b.Atom) -> bool:
        """Can we have now what this will be in the coming rounds?"""
        if type(atom) is not b.Var or atom in self.inputs or self.outer.is_outside(atom):
            return True
        expr = self.outer.definition(atom)
        if self.now.step(atom):
            self.inputs[atom] = None
        elif type(expr) is b.Load and expr is definitions(self.outer.function).get(atom.name):
            if self.across(expr):
                self.inputs[atom] = expr
                self.early.append(expr)
        elif expr and is_speculable(b.Assign(atom, expr)) and all(map(self.is_input, atoms(expr))):
            self.inputs[atom] = expr
        return atom in self.inputs

    # Whether they are sure to run.

    def is_certain(self) -> bool:
        """Will the coming rounds each run the inner loop, and for as long as this one?"""
        outer, inner, now = self.outer, self.inner, self.now
        assert inner.limit and outer.limit
        test, counter, bound, step = inner.limit
        grows = outer.never_wraps(bound) and test in ("lt", "gt") and step * outer.limit.step > 0
        grows = grows and b.Store not in map(type, self.flat.accesses)
        if not self.is_shared(inner.first(counter)) or not (self.is_shared(bound) or grows):
            return False
        label, edges = inner.header.label, inner.entries
        while not outer.runs_every_round(label):
            if len(edges) > 1:
                return False
            label, jump = edges[0]
            end = blocks_by_label(outer.function)[label].end
            if type(end) is b.Branch and not self.stays_taken(end, jump):
                return False
            edges = incoming(outer.function)[label]
        self.checks.append(Check("uge", now.repeats, integer(self.size - 1, type_of(now.repeats))))
        self.checks.append(Check("uge", inner.repeats, integer(2, type_of(inner.repeats))))
        return True

    def stays_taken(self, end: b.Branch, jump: b.Jump) -> bool:
        outer, code = self.outer, self.now.setup
        test, left, right = end.test, end.left, end.right
        if outer.is_outside(left):
            test, left, right = SWAPPED[test], right, left
        if outer.is_outside(left):
            return True
        if not outer.limit or not outer.is_outside(right) or not outer.never_wraps(left):
            return False
        test = test if jump is end.then else NEGATED[test]
        if test == "ne":
            gap = code.op("mul", code.op("sub", right, left), outer.limit.step)
            self.checks.append(Check("uge", gap, integer(self.size, type_of(gap))))
        else:
            last = code.op("add", left, (self.size - 1) * outer.limit.step)
            self.checks.append(Check(test, last, right))
        return test in ("ne", "lt", "le", "gt", "ge")

    # Whether the order matters.

    def is_independent(self) -> bool:
        outer, inner, flat = self.outer, self.inner, self.flat
        if self.spoils_last_round():
            return False
        for reached in flat.uncertain:
            more = harmless(inner, reached, self.hull(reached), self.now.setup)
            if more is None or type(inner.stride(reached.address)) is not b.Int:
                return False
            self.checks += more
        for one, other in combinations_with_replacement(flat.accesses, 2):
            if may_conflict(outer, one, other):
                self.checks.append(self.separate_lines(one, other))
        around: list[tuple[str, Access]] = [
            (inner.latch.label, store) for store in flat.cells.values()
        ]
        for block in outer.blocks:
            if block.label not in inner.loop.blocks:
                around += [(block.label, x) for stmt in block.body if (x := access(stmt))]
        for label, other in around:
            for reached in (*flat.accesses, *self.early):
                is_shared = may_conflict(outer, reached, other)
                if is_shared and not self.overtakes(reached, other, label):
                    return False
        for one, other in combinations(flat.cells.values(), 2):
            self.checks.append(apart(self.hull(one), self.hull(other), self.now.setup))
        return not any(decide(*check) is False for check in self.checks)

    def spoils_last_round(self) -> bool:
        """A load that only matters after the inner loop does not run ahead, but the stores do."""
        ahead = set(map(self.inner.place, self.flat.accesses))
        made = filter(None, map(access, self.inner.statements))
        behind = [each for each in made if self.inner.place(each) not in ahead]
        stores = [each for each in self.flat.accesses if type(each) is b.Store]
        loads = [each for each in behind if type(each) is b.Load]
        return any(may_conflict(self.outer, store, load) for store in stores for load in loads)

    def hull(self, reached: Access) -> Span:
        across = self.across(reached)
        assert across
        return whole_span(self.inner, reached).swept(across, self.more, self.now.setup)

    @property
    def more(self) -> b.Atom:
        return b.Int(self.size - 1, "i32")

    def separate_lines(self, one: Access, other: Access) -> Check:
        """Two accesses of the inner loop never meet in different lanes."""
        inner, code = self.inner, self.now.setup
        here, there = inner.place(one), inner.place(other)
        down, across = inner.stride(one.address), self.across(one)
        assert down and across
        distance, step = there.start - here.start, down.value if type(down) is b.Int else 0
        is_in_line = not (distance % step if step else distance)
        if here.terms != there.terms or one.kind != other.kind or not is_in_line:
            return apart(self.hull(one), self.hull(other), code)
        if is_near(across) and type(across) is b.Int and abs(across.value) >= SIZE[one.kind]:
            width = integer(abs(across.value) * self.size, across.type)
            return Check("ule", width, magnitude(down, code))
        length = code.op("add", whole_span(inner, one).length, abs(distance))
        return Check("ule", length, magnitude(across, code))

    def overtakes(self, reached: Access, other: Access, label: str) -> bool:
        """See to it that running `reached` early disturbs no access outside the inner loop."""
        outer, now, code, rank = self.outer, self.now, self.now.setup, self.outer.flow.rank
        stride = now.stride(other.address)
        if not stride or not (is_near(stride) or outer.runs_every_round(label)):
            return False
        swept = first_span(now, other).swept(stride, self.more, code)
        check = apart(self.hull(reached), swept, code)
        is_later = rank[label] >= rank[self.inner.header.label] and other.kind == reached.kind
        width = abs(stride.value) if type(stride) is b.Int else 0
        if is_later and stride == self.across(reached) and width >= SIZE[other.kind]:
            # It may also stay in each lane's own line, as it comes after all that we do there.
            if outer.place(other) == outer.place(reached):
                return True
            down = self.inner.stride(reached.address)
            is_plain_store = type(other) is b.Store and other not in self.flat.cells.values()
            if is_plain_store and type(down) is b.Int and abs(down.value) >= width * self.size:
                starts = now.first_address(other.address), self.inner.first_address(reached.address)
                astray = code.op("rem", code.op("sub", *starts), down)
                zero = integer(0, down.type)
                check = Check("eq", code.atom(b.Select(*check, zero, astray)), zero)
        self.checks.append(check)
        return True
