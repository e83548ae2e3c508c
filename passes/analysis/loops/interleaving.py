"""Interleaved accesses: those to the fields of one array of small records, such as pixels.

    r = u8[p];  g = u8[p + 1];  b = u8[p + 2]            one group, of three fields

Vectors load or store all the cells that a group spans, and shuffles sort those into fields. So the
loads of a group are all made where the first one is, and the stores where the last one is. See
Nuzman, Rosen and Zaks, "Auto-Vectorization of Interleaved Data for SIMD", 2006.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from languages.blocks import forms as b
from languages.blocks.types import SIZE, loaded
from passes.analysis.loops.flattening import Flat
from passes.analysis.loops.walks import Access, Walk

MOST_FIELDS = 8
NARROW_BYTES = 16  # Shuffles of bytes or shorts are slow between the halves of a wide register.


class Group(NamedTuple):
    """`fields` numbers the accesses' cells from the lowest, in the order of the code."""

    fields: dict[Access, int]
    stride: int  # In cells. It is negative if the loop walks down.

    @property
    def lowest(self) -> Access:
        return min(self.fields, key=self.fields.__getitem__)

    @property
    def leader(self) -> Access:
        """The access in whose turn they are all made."""
        return list(self.fields)[0 if type(self.lowest) is b.Load else -1]

    def span(self, lanes: int) -> int:
        """From the first cell that a vector of iterations reaches to the last."""
        return (lanes - 1) * abs(self.stride) + max(self.fields.values()) + 1

    def piece(self, lanes: int) -> int:
        """How many cells one access moves."""
        size, most = SIZE[self.lowest.kind], 1 << self.span(lanes).bit_length() - 1
        return lanes if size >= 4 else min(NARROW_BYTES // size, most)

    @property
    def leaves_no_gap(self) -> bool:
        return sorted(self.fields.values()) == list(range(abs(self.stride)))

    def pays(self, lanes: int) -> bool:
        """Beside a load and an insertion for each lane."""
        pieces = -(-self.span(lanes) // self.piece(lanes))
        return 3 * pieces <= 2 * lanes * len(self.fields)


def groups_of(walks: Sequence[Walk], lanes: int) -> dict[Access, Group]:
    """Each access that is in a group, with that group."""
    groups = [
        group
        for group in candidates(walks)
        if (group.leaves_no_gap if type(group.lowest) is b.Store else group.pays(lanes))
    ]
    return {each: group for group in groups for each in group.fields}


def movable_groups(flat: Flat, lanes: int) -> dict[Access, Group]:
    groups = groups_of([flat.walks.of(each) for each in flat.accesses], lanes)
    return {each: group for each, group in groups.items() if not is_revisited(group, flat)}


def candidates(walks: Sequence[Walk]) -> Iterator[Group]:
    arrays: dict[Any, dict[Access, int]] = defaultdict(dict)
    for walk in walks:
        stride, rest = divmod(walk.stride.number or 0, walk.size)
        if not rest and 1 < abs(stride) <= MOST_FIELDS:
            cell, skew = divmod(walk.first.constant, walk.size)
            element = type(walk.access), loaded(walk.access.kind), walk.size
            arrays[stride, walk.first - walk.first.constant, skew, element][walk.access] = cell
    for (stride, *_), cells in arrays.items():
        while cells:
            lowest = min(cells.values())
            record = [each for each in cells if cells[each] < lowest + abs(stride)]
            yield Group({each: cells.pop(each) - lowest for each in record}, stride)


def is_revisited(group: Group, flat: Flat) -> bool:
    """An iteration does more with one of its cells than to load it and then store to it."""
    own = set(map(flat.loop.place, group.fields))
    return any(
        flat.loop.place(earlier) == flat.loop.place(later)
        for earlier, later in combinations(flat.accesses, 2)
        if (type(earlier) is b.Store or earlier == later) and flat.loop.place(earlier) in own
    )
