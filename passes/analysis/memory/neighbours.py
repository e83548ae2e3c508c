"""A block's accesses: which lie side by side, and which may move down to be made together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from languages.blocks import forms as b
from languages.blocks.operands import atoms
from languages.blocks.types import SIZE, loaded
from languages.kit.caching import cached_property
from passes.analysis.flow.effects import access, is_arithmetic
from passes.analysis.loops.vector_costs import fits_in_lanes
from passes.analysis.loops.walks import Access, may_conflict
from passes.analysis.memory.accesses import Memory
from passes.analysis.memory.addresses import Place, may_overlap, place_in

REACH = 160  # How many statements an access may move down, which keeps the search linear.
STALL_REACH = 32  # A store is in flight for about so many statements.


class Neighbourhood:
    """A block's statements, which are known by their positions."""

    def __init__(self, block: b.Block, memory: Memory) -> None:
        self.body, self.memory = list(block.body), memory
        self.position: dict[b.Atom, int] = {
            s.dest: at for at, s in enumerate(self.body) if type(s) is b.Assign
        }
        self.moved: dict[int, list[Access]] = {}  # What is now done at a position, once packed.

    def store(self, at: int) -> b.Store:
        assert type(stmt := self.body[at]) is b.Store
        return stmt

    def place(self, reached: Access) -> Place:
        return place_in(self.memory.function, reached)

    def definition(self, atom: b.Atom) -> b.Expr | None:
        stmt = self.body[self.position[atom]] if atom in self.position else None
        return stmt.value if type(stmt) is b.Assign else None

    def runs_of_stores(self) -> Iterator[list[int]]:
        """Stores to adjacent cells, lowest cell first."""
        rows: dict[Any, dict[int, int]] = defaultdict(dict)
        for at, stmt in enumerate(self.body):
            if type(stmt) is b.Store and not stmt.volatile and fits_in_lanes(loaded(stmt.kind)):
                place = self.place(stmt)
                rows[place.terms, place.zone, loaded(stmt.kind), SIZE[stmt.kind]][place.start] = at
        for (*_, size), row in rows.items():
            for start in sorted(row):
                if start - size not in row:
                    run = [row[start]]
                    while (following := start + size * len(run)) in row:
                        run.append(row[following])
                    yield run

    def are_adjacent(self, stores: Sequence[int], count: int) -> bool:
        """These, from one run, are so many and leave no gap."""
        first, last = (self.place(self.store(stores[end])) for end in (0, -1))
        size = first.stop - first.start
        return len(stores) == count and last.stop - first.start == count * size

    def operands_of(self, at: int) -> list[b.Atom]:
        """A stored value, and the variables of this block that it is made of in two steps."""
        found = [self.store(at).value]
        for _ in range(2):
            made = list(filter(None, map(self.definition, found)))
            found += [x for each in made if type(each) is not b.Load for x in atoms(each)]
        return [each for each in dict.fromkeys(found) if each in self.position]

    @cached_property
    def loads(self) -> dict[tuple[b.Kind, Place], b.Atom]:
        """The variable that each cell is last loaded into."""
        assigned = [(each, self.definition(each)) for each in self.position]
        return {(x.kind, self.place(x)): var for var, x in assigned if type(x) is b.Load}

    def accesses_at(self, at: int) -> Sequence[Access]:
        reached = access(self.body[at])
        return self.moved.get(at, [reached] if reached else [])

    def move_to_last(self, group: Sequence[int], loads: Iterable[int]) -> None:
        """Stores have been packed with these loads, which may still be made where they were."""
        accesses = [each for at in (*loads, *group) for each in self.accesses_at(at)]
        # A new dictionary, so that an attempt that fails can put the old one back.
        self.moved = self.moved | {at: accesses if at == max(group) else [] for at in group}

    def may_move(self, at: int, group: Sequence[int]) -> bool:
        """An access may go down to the last of a group of stores, which go there too."""
        reached, last = access(self.body[at]), max(group)
        assert reached
        if reached.volatile or last - at > REACH:
            return False
        for later in range(at + 1, last):
            if later in group or is_arithmetic(self.body[later]):
                continue
            if not access(self.body[later]) or any(
                other.volatile or self.conflict(reached, other) for other in self.accesses_at(later)
            ):
                return False
        return True

    def conflict(self, one: Access, other: Access) -> bool:
        return may_conflict(one, other, self.memory) and may_overlap(*map(self.place, (one, other)))

    def may_stall(self, at: int) -> bool:
        """A vector's load would wait long for a cell that a scalar has just been stored to."""
        load = access(self.body[at])
        assert load
        own = self.place(load)
        recent = [self.body[n] for n in range(max(0, at - STALL_REACH), at) if n not in self.moved]
        places = [self.place(each) for each in recent if type(each) is b.Store]
        return any(place.terms == own.terms and may_overlap(place, own) for place in places)
