"""A scan on vectors: each lane takes in the one before it, then the two before those, and so on.

    terms    a      b      c      d
             a      a+b    b+c    c+d
             a      a+b    a+b+c  a+b+c+d

What earlier vectors have left then goes into all the lanes at once. Only that waits for them.
See Hillis and Steele, "Data Parallel Algorithms", 1986.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.arithmetic import wrap
from languages.blocks.operands import atoms, map_atoms
from languages.blocks.types import type_of
from passes.analysis.loops.scans import GATING, Scan
from passes.editing.vector_code import Cell
from passes.editing.widening import Widening


class Scanner:
    """`order` has each iteration's lane."""

    def __init__(
        self, wide: Widening, param: b.Var, scan: Scan, start: b.Atom, order: range
    ) -> None:
        self.wide, self.code = wide, wide.code
        self.param, self.scan, self.order = param, scan, order
        into, first = wide.into, wide.splat(start, wide.into.before)
        self.finals = into.carry(first, param.name)  # Those of the vector before.
        self.running = into.carry(first, param.name)  # The last of them in every lane, uncut.
        into.nexts |= {self.finals: self.finals, self.running: self.running}

    def advance(self) -> None:
        """Make x and its next values, for the current vector of iterations."""
        wide, scan, nexts = self.wide, self.scan, self.wide.into.nexts
        if scan.step.factor is not None:
            assert type(scan.final) is b.Var
            wide.vectors[scan.final.name] = self.cut_short(self.scanned())
        finals = wide.vector(scan.final)
        wide.vectors[self.param.name] = self.delayed(finals, 1, nexts[self.finals])
        nexts[self.finals] = finals

    def scanned(self) -> b.Atom:
        wide, scan, nexts = self.wide, self.scan, self.wide.into.nexts
        terms, gates = wide.vector(scan.step.term), wide.vector(scan.step.gate)
        # To take in an extreme or a gate twice changes nothing, and needs no second vector.
        padding = self.code.constant(0, type_of(terms)) if scan.op == "add" else None
        for distance in [1 << each for each in range(wide.lanes.bit_length() - 1)]:
            earlier = self.delayed(terms, distance, padding)
            terms = self.after(earlier, [distance] * wide.lanes, terms, gates)
            gates = self.code.op(GATING[scan.op], gates, self.delayed(gates, distance, None))
        running, distances = nexts[self.running], [each + 1 for each in self.order]
        nexts[self.running] = self.after(
            running, [wide.lanes] * wide.lanes, self.last_of(terms), self.last_of(gates)
        )
        return self.after(running, distances, terms, gates)

    def after(self, x: b.Atom, distances: list[int], terms: b.Atom, gates: b.Atom) -> b.Atom:
        """What x comes to after so many steps, whose terms and gates are composed."""
        scan, code, factor = self.scan, self.code, self.scan.step.factor
        assert factor is not None
        if scan.op == "add" and factor != 1:
            x = code.op("mul", x, self.constants([factor**each for each in distances]))
        elif scan.op != "add" and factor != 0:
            x = code.op("add", x, self.constants([factor * each for each in distances]))
        return code.op(scan.op, code.op(GATING[scan.op], x, gates) if scan.has_gate else x, terms)

    def constants(self, numbers: list[int]) -> b.Atom:
        lanes = [b.Int(wrap(each, "i32"), "i32") for each in numbers]
        return self.code.let(b.Pack(self.wide.type("i32"), lanes))

    def delayed(self, vector: b.Atom, distance: int, before: b.Atom | None) -> b.Atom:
        """Each iteration gets an earlier one's lane, from the vector `before`; or else its own."""
        cells = [
            Cell(vector, self.order[each])
            if each < distance and not before
            else Cell(before if before and each < distance else vector, self.order[each - distance])
            for each in self.order
        ]
        return self.code.picked(cells)

    def last_of(self, vector: b.Atom) -> b.Atom:
        return self.code.picked([Cell(vector, self.order[-1])] * self.wide.lanes)

    def cut_short(self, vector: b.Atom) -> b.Atom:
        if not (cut := self.scan.cut):
            return vector
        whole = b.Var(f"{self.param.name}.whole", "i32")
        self.wide.vectors[whole.name] = vector
        return self.code.let(
            self.wide.widened(map_atoms(cut, lambda x: whole if x == atoms(cut)[0] else x))
        )

    def result(self) -> b.Atom:
        """After the loop."""
        into = self.wide.into
        return into.after.let(b.Lane(into.nexts[self.finals], self.order[-1]))
