"""The code for a group of interleaved accesses: whole vectors are moved, and shuffled.

    memory:   x0 y0 x1 y1 | x2 y2 x3 y3          fields:   x0 x1 x2 x3 | y0 y1 y2 y3

With four fields or eight, the even ones are first parted from the odd. The fields share that step.
"""

from __future__ import annotations

from collections.abc import Sequence

from languages.blocks import forms as b
from languages.blocks.types import SIZE, VECTOR_OF, VECTORS
from passes.analysis.loops.interleaving import NARROW_BYTES, Group
from passes.analysis.loops.walks import Access
from passes.editing.vector_code import Cell, VectorCode, cells_of


class Weaving:
    """One vector of iterations, whose lowest cell is at `start`. A field has the given `type`."""

    def __init__(self, group: Group, type: b.Type, start: b.Address, code: VectorCode) -> None:
        self.group, self.start, self.code = group, start, code
        self.element, self.lanes = VECTORS[type]
        self.piece = group.piece(self.lanes)
        self.register = max(self.piece, NARROW_BYTES // SIZE[self.element])  # In cells.

    def address(self, cell: int) -> b.Address:
        return self.start.set(offset=self.start.offset + cell * SIZE[self.element])

    def load(self, *, backward: bool) -> dict[Access, b.Atom]:
        cells: list[Cell] = []
        while len(cells) < (span := self.group.span(self.lanes)):
            first = min(len(cells), span - self.piece)  # The last must not go beyond the span.
            load = b.Load(VECTOR_OF[self.element, self.piece], self.address(first))
            cells += cells_of(self.code.body.let(load))[len(cells) - first :]
        stride, way = abs(self.group.stride), -1 if backward else 1
        return {
            reached: self.code.picked(self.unwoven(cells, field, stride)[::way])
            for reached, field in self.group.fields.items()
        }

    def unwoven(self, cells: list[Cell], field: int, stride: int) -> list[Cell]:
        own = cells[field::stride][: self.lanes]
        if stride % 2 or len({cell.vector for cell in own}) <= 2:
            return own
        return self.unwoven(self.together(cells[field % 2 :: 2]), field // 2, stride // 2)

    def store(self, values: dict[Access, b.Atom], *, backward: bool) -> None:
        in_order = sorted(values, key=self.group.fields.__getitem__)
        cells = self.woven([cells_of(values[each])[:: -1 if backward else 1] for each in in_order])
        first = 0
        while first < len(cells):
            count = min(self.piece, 1 << (len(cells) - first).bit_length() - 1)
            value = self.code.picked(cells[first : first + count])
            store = b.Store(VECTOR_OF[self.element, count], self.address(first), value)
            self.code.body.append(store)
            first += count

    def woven(self, fields: Sequence[list[Cell]]) -> list[Cell]:
        if len(fields) > 2 and len(fields[0]) < self.register:  # Short ones can share a register.
            joined, count = self.together([x for each in fields for x in each]), len(fields[0])
            fields = [joined[at : at + count] for at in range(0, len(joined), count)]
        elif len(fields) > 2 and len(fields) % 2 == 0:
            fields = [self.together(self.woven(fields[parity::2])) for parity in (0, 1)]
        return [cell for record in zip(*fields, strict=True) for cell in record]

    def together(self, cells: list[Cell]) -> list[Cell]:
        """The same cells, once they have been shuffled into as few vectors as will hold them."""
        padded = [*cells, *[None] * (-len(cells) % self.register)]
        pieces = [padded[at : at + self.register] for at in range(0, len(cells), self.register)]
        return [cell for each in pieces for cell in cells_of(self.code.picked(each))][: len(cells)]
