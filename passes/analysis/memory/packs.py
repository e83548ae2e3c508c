"""Packs: like statements of one block that could be the lanes of one vector operation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from languages.blocks import forms as b
from languages.blocks.arithmetic import COMMUTATIVE
from languages.blocks.builder import temporary
from languages.blocks.operands import atoms, map_atoms, reads
from languages.blocks.types import SIZE, type_of
from languages.kit.caching import cached_property
from passes.analysis.flow.definitions import use_counts
from passes.analysis.flow.effects import access, may_be_unset
from passes.analysis.loops.lane_widths import LaneWidths, narrowest
from passes.analysis.loops.vector_costs import (
    SHORTEST_VECTOR,
    cost,
    fits_in_lanes,
    has_vector_form,
    vector_bytes,
)
from passes.analysis.loops.walks import Access
from passes.analysis.memory.neighbours import Neighbourhood

Pack = tuple[b.Atom, ...]
Stores = Sequence[int]  # The positions of stores to adjacent cells.
MOST_PACKS = 64  # For each group.


class Mixture(NamedTuple):
    """A pack that a shuffle makes of two others."""

    left: b.Atom
    right: b.Atom
    places: list[int]


class Forest:
    """The packs that go into some groups of stores, as scalar `code` with a variable for each pack.

    A load or a store in it stands for adjacent cells. The lanes of the `gathered` packs are unlike.
    One of the `mixtures` is a selection in the code, so that its range is known.
    """

    def __init__(self, around: Neighbourhood, lanes: int) -> None:
        self.around, self.lanes = around, lanes
        self.groups: list[Stores] = []
        self.code: list[b.Assign | b.Store] = []
        self.gathered: dict[b.Atom, Pack] = {}
        self.mixtures: dict[str, Mixture] = {}
        self.names: dict[Pack, b.Var] = {}
        self.members: set[int] = set()

    def add(self, group: Stores) -> bool:
        """Grow a tree from stores that end after those so far, if they can go to their last."""
        around, earlier = self.around, set(self.members)
        if not all(around.may_move(at, group) for at in group):
            return False
        self.groups.append(group)
        stores = [around.store(at) for at in group]
        self.code.append(stores[0].set(value=self.grow(tuple([each.value for each in stores]))))
        around.move_to_last(group, self.members - earlier)
        return True

    def grow(self, pack: Pack) -> b.Atom:
        if len(set(pack)) == 1:
            return pack[0]
        if pack not in self.names:
            name = self.names[pack] = temporary(type_of(pack[0]), "packed")
            has_room = len(self.names) <= MOST_PACKS * len(self.groups)
            if has_room and (made := self.joint_definition(pack)):
                self.define(name, made)
                self.members.update([self.around.position[each] for each in pack])
            else:
                self.gathered[name] = pack
        return self.names[pack]

    def define(self, name: b.Var, made: b.Expr | Mixture) -> b.Var:
        if isinstance(made, Mixture):
            self.mixtures[name.name] = made
            made = b.Select("eq", b.Int(0, "i32"), b.Int(0, "i32"), made.left, made.right)
        self.code.append(b.Assign(name, made))
        return name

    def joint_definition(self, pack: Pack) -> b.Expr | Mixture | None:
        exprs = [expr for each in pack if (expr := self.around.definition(each))]
        if len(exprs) < self.lanes:
            return None
        if type(first := exprs[0]) is b.Load:
            return self.loaded(pack, exprs)
        if len({shape(each) for each in exprs}) == 1:
            return self.alike(exprs, first)
        return self.alternating(exprs)

    def alike(self, exprs: list[b.Expr], model: b.Expr) -> b.Expr | None:
        if may_be_unset(model):  # One unset lane would spoil the others.
            return None
        columns = list(zip(*[self.in_line(each, model) for each in exprs], strict=True))
        stand_ins = iter([c[0] if len(set(c)) == 1 else b.Var("", type_of(c[0])) for c in columns])
        if not has_vector_form(map_atoms(model, lambda _: next(stand_ins))):
            return None
        operands = iter([self.grow(column) for column in columns])
        return map_atoms(model, lambda _: next(operands))

    def alternating(self, exprs: list[b.Expr]) -> Mixture | None:
        """Sums in some lanes and differences in the others, as in a complex product."""
        ops = [each.op if type(each) is b.Binary else None for each in exprs]
        if set(ops) != {"add", "sub"}:
            return None
        if not (differences := self.alike(exprs, exprs[ops.index("sub")])):
            return None
        both = differences, differences.set(op="add")
        left, right = (self.define(temporary(type_of(each), "packed"), each) for each in both)
        return Mixture(left, right, [at + self.lanes * (op == "add") for at, op in enumerate(ops)])

    def in_line(self, expr: b.Expr, model: b.Expr) -> Sequence[b.Atom]:
        """Its operands, exchanged if that makes them more like those of another lane."""
        own = atoms(expr)
        if type(expr) is not b.Binary or expr.op not in COMMUTATIVE:
            return own
        return max(own, own[::-1], key=lambda order: sum(map(self.likeness, order, atoms(model))))

    def likeness(self, one: b.Atom, other: b.Atom) -> int:
        mine, theirs = map(self.around.definition, (one, other))
        if one == other or not mine or not theirs:
            return 3 * bool(one == other) + (type(one) is type(other))
        if type(mine) is b.Load and type(theirs) is b.Load:
            return 2 + (self.around.place(mine).terms == self.around.place(theirs).terms)
        is_related = not set(reads(mine)).isdisjoint(reads(theirs))
        return 1 + (shape(mine) == shape(theirs)) * (1 + is_related)

    def loaded(self, pack: Pack, exprs: list[b.Expr]) -> b.Expr | Mixture | None:
        """A load of adjacent cells, which may be wanted in another order."""
        loads = [each for each in exprs if type(each) is b.Load]
        if len({shape(each) for each in exprs}) > 1:
            return None
        around, size = self.around, SIZE[loads[0].kind]
        places = [around.place(each) for each in loads]
        own, lowest = dict(zip(places, pack, strict=True)), min(places, key=lambda x: x.start)
        for skipped in range(self.lanes):
            starts = [lowest.start + (lane - skipped) * size for lane in range(self.lanes)]
            row = [lowest._replace(start=start, stop=start + size) for start in starts]
            if row == places:
                return loads[0] if self.can_load(pack) else None
            found = [own.get(place) or around.loads.get((loads[0].kind, place)) for place in row]
            whole = tuple(filter(None, found))
            if len(whole) == self.lanes and set(pack) <= set(whole):
                if whole not in self.names and not self.can_load(whole):
                    return None
                return Mixture(source := self.grow(whole), source, list(map(whole.index, pack)))
        return None

    def can_load(self, pack: Pack) -> bool:
        around, group = self.around, self.groups[-1]
        positions = [around.position[each] for each in pack]
        return all(
            at < max(group) and around.may_move(at, group) and not around.may_stall(at)
            for at in positions
        )

    def is_possible(self) -> bool:
        """Every vector fits in a register, and is not too short for one."""
        if not all(fits_in_lanes(name.type) for name in self.names.values()):
            return False
        assignments = [stmt for stmt in self.code if type(stmt) is b.Assign]
        computed = [stmt.value for stmt in assignments if stmt.dest.name not in self.mixtures]
        sizes = self.widths.sizes([*self.names.values(), *computed])
        sizes += [SIZE[each.kind] for each in self.accesses]
        return (
            min(sizes) * self.lanes >= SHORTEST_VECTOR and max(sizes) * self.lanes <= vector_bytes()
        )

    @property
    def accesses(self) -> list[Access]:
        return [reached for stmt in self.code if (reached := access(stmt))]

    @cached_property
    def widths(self) -> LaneWidths:
        varying = {s.dest.name for s in self.code if type(s) is b.Assign}
        varying.update([name.name for name in self.names.values()])
        return narrowest(self.code, self.around.memory.function, varying, self.accesses)

    @cached_property
    def scalar_cost(self) -> float:
        """Of the stores, and of the statements that nothing else needs."""
        body, uses = self.around.body, use_counts(self.around.memory.function)
        stores = [self.around.store(at) for group in self.groups for at in group]
        gone = Counter([name for store in stores for name in reads(store.value)])
        kept = {name for pack in self.gathered.values() for atom in pack for name in reads(atom)}
        total = float(len(stores))
        for at in sorted(self.members, reverse=True):
            assert type(stmt := body[at]) is b.Assign
            if gone[stmt.dest.name] == uses[stmt.dest.name] and stmt.dest.name not in kept:
                total += cost(stmt.value)
                gone.update(() if access(stmt) else reads(stmt))
        return total


def shape(expr: b.Expr) -> tuple[Any, ...]:
    """What two expressions must have in common to be lanes of one."""
    details = [getattr(expr, field, None) for field in ("op", "test", "kind")]
    operands = [] if type(expr) is b.Load else [type_of(each) for each in atoms(expr)]
    return type(expr), type_of(expr), *details, *operands
