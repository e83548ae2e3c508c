"""Writing arithmetic on vectors, out of the operations that targets have."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.arithmetic import SHIFTS, wrap
from languages.blocks.operands import atoms
from languages.blocks.types import SIZE, VECTOR_OF, VECTORS, loaded, type_of
from passes.analysis.loops.vector_costs import SHORTEST_VECTOR, is_x86
from passes.editing.expander import Expander


class Cell(NamedTuple):
    vector: b.Atom
    lane: int


def cells_of(vector: b.Atom) -> list[Cell]:
    return [Cell(vector, lane) for lane in range(lanes_of(vector))]


def element_of(vector: b.Atom) -> b.Kind:
    return VECTORS[type_of(vector)][0]


def lanes_of(vector: b.Atom) -> int:
    return VECTORS[type_of(vector)][1]


class VectorCode:
    """It appends to `body`; or to the code `before` that, if all the operands were made there."""

    def __init__(self, body: Expander, before: Expander) -> None:
        self.body, self.before = body, before

    def let(self, expr: b.Expr) -> b.Atom:
        early = self.before.made.values()
        is_invariant = all(type(atom) is b.Int or atom in early for atom in atoms(expr))
        return (self.before if is_invariant else self.body).atom(expr)

    def constant(self, number: int, type: b.Type) -> b.Atom:
        element = VECTORS[type][0]
        return self.let(b.Convert("splat", type, b.Int(wrap(number, element), loaded(element))))

    def op(self, op: b.Operator, left: b.Atom, right: b.Atom | int) -> b.Atom:
        if isinstance(right, int):
            if op in (*SHIFTS, "rotr"):
                return self.shifted(op, left, right)
            if op == "mul" and right > 0 and right.bit_count() == 1:
                return self.shifted("shl", left, right.bit_length() - 1)
            right = self.constant(right, type_of(left))
        if op == "mul" and element_of(left) == "i64":
            return self.long_product(left, right)
        return self.let(b.Binary(op, left, right))

    def shifted(self, op: b.Operator, vector: b.Atom, count: int) -> b.Atom:
        bits = 8 * SIZE[element_of(vector)]
        if count == 0:
            return vector
        if count >= bits:
            return self.constant(0, type_of(vector))
        if op == "rotr":
            parts = self.shifted("shr", vector, count), self.shifted("shl", vector, bits - count)
            return self.op("or", *parts)
        if op == "sar" and bits in (8, 64) and is_x86():
            sign = 1 << bits - 1 - count  # Where the sign comes to lie.
            return self.op("sub", self.op("xor", self.shifted("shr", vector, count), sign), sign)
        return self.let(b.Binary(op, vector, b.Int(count, "i32")))

    def long_product(self, left: b.Atom, right: b.Atom) -> b.Atom:
        """Long multiplication, with digits of 32 bits."""
        one = self.op("ulowmul", self.op("shr", left, 32), right)
        other = self.op("ulowmul", self.op("shr", right, 32), left)
        crossed = self.op("shl", self.op("add", one, other), 32)
        return self.op("add", self.op("ulowmul", left, right), crossed)

    def negated(self, vector: b.Atom) -> b.Atom:
        return self.op("sub", self.constant(0, type_of(vector)), vector)

    def resized(self, vector: b.Atom, element: b.Kind, *, is_signed: bool = True) -> b.Atom:
        """The same lanes, each extended or cut short."""
        if (old := element_of(vector)) == element:
            return vector
        op: b.Conversion = "trunc" if SIZE[element] < SIZE[old] else "sext" if is_signed else "zext"
        return self.let(b.Convert(op, VECTOR_OF[element, lanes_of(vector)], vector))

    def reversed(self, vector: b.Atom) -> b.Atom:
        return self.picked(cells_of(vector)[::-1])

    def halves(self, vector: b.Atom, count: int) -> tuple[b.Atom, b.Atom]:
        """Its first so many lanes, and the next so many; each in the shortest vector there is."""
        cells, padding = (
            cells_of(vector),
            [None] * (max(2, SHORTEST_VECTOR // SIZE[element_of(vector)]) - count),
        )
        low, high = cells[:count], cells[count : 2 * count]
        return self.picked([*low, *padding]), self.picked([*high, *padding])

    def folded(self, op: b.Operator, vector: b.Atom) -> b.Atom:
        """A vector whose first lane has all of this one's, combined."""
        for step in reversed(range(lanes_of(vector).bit_length() - 1)):
            vector = self.op(op, *self.halves(vector, 1 << step))
        return vector

    def picked(self, cells: Sequence[Cell | None]) -> b.Atom:
        """A vector of these lanes of others. None stands for a lane that does not matter."""
        left, *others = dict.fromkeys([cell.vector for cell in cells if cell])
        right = others[0] if others else left
        if cells == cells_of(left):
            return left
        starts = {right: lanes_of(left), left: 0}
        places = [starts[x.vector] + x.lane if x and x.vector in starts else -1 for x in cells]
        merged = self.let(b.Shuffle(left, right, places))
        if len(others) <= 1:
            return merged
        rest = [Cell(merged, at) if places[at] >= 0 else x for at, x in enumerate(cells)]
        return self.picked(rest)

    def distance(self, left: b.Atom, right: b.Atom) -> b.Atom:
        """The distances between unsigned bytes, added in eights."""
        if lanes_of(left) == 8:  # There is no vector of one lane.
            zeros = cells_of(self.constant(0, type_of(left)))
            left, right = (self.picked([*cells_of(each), *zeros]) for each in (left, right))
        eights = VECTOR_OF["i64", lanes_of(left) // 8]
        left, right = (self.let(b.Convert("bits", eights, each)) for each in (left, right))
        return self.op("distance", left, right)

    def dot(self, left: b.Atom, right: b.Atom) -> b.Atom:
        """The products of 16-bit lanes, added in pairs."""
        pairs = VECTOR_OF["i32", lanes_of(left) // 2]
        left, right = (self.let(b.Convert("bits", pairs, each)) for each in (left, right))
        return self.op("dot", left, right)
