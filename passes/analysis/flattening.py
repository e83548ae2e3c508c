"""A loop's body as straight-line code, which runs every arm of each branch and selects results.

    x = i32[p]; if x < 0 goto clear else join            x = i32[p]
    clear:  i32[p] = 0; goto join                =>      y = 0 if x < 0 else x
    join:   ...                                          i32[p] = y

Stores move to the end, so this is right only if different places do not overlap in one round, and
if the `uncertain` accesses are harmless. Whoever uses it must see to both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label
from languages.blocks.operands import jumps, reads, substitute
from passes.analysis.addresses import Place, place_of
from passes.analysis.counting import CountedLoop
from passes.analysis.definitions import definitions
from passes.analysis.effects import access, is_speculable
from passes.analysis.emitting import Code

MOST_BLOCKS = 24


def can_flatten(loop: CountedLoop) -> bool:
    kinds: dict[Place, str] = {}
    if len(loop.blocks) > MOST_BLOCKS or not loop.exit or not loop.is_acyclic:
        return False
    for block in loop.blocks:
        for stmt in block.body:
            if reached := access(stmt):
                place = place_of(reached, definitions(loop.function))
                if reached.volatile or kinds.setdefault(place, reached.kind) != reached.kind:
                    return False
                if loop.stride(reached.address) is None:
                    return False
            elif not is_speculable(stmt):
                return False
            elif not loop.runs_every_round(block.label) and may_be_unset(stmt):
                return False
    return True


def may_be_unset(stmt: b.Stmt) -> bool:
    match stmt:
        case b.Assign(_, b.Convert("ftoi" | "ftou") | b.Binary("shl" | "shr" | "sar", _, b.Var())):
            return True
    return False


def essentials(code: Sequence[b.Stmt], results: Iterable[b.Atom]) -> tuple[list[b.Stmt], set[str]]:
    """The stores and what they and the results need, addresses aside; and the variables needed."""
    needed, kept = {name for atom in results for name in reads(atom)}, []
    for stmt in reversed(code):
        if type(stmt) is b.Store or (type(stmt) is b.Assign and stmt.dest.name in needed):
            kept.append(stmt)
            if type(stmt.value) is not b.Load:
                needed.update(reads(stmt.value))
    return kept[::-1], needed


class Flat:
    """Addresses stay as the loop wrote them, so that the loop can be asked about them."""

    def __init__(self, loop: CountedLoop) -> None:
        self.loop, self.code = loop, Code()
        self.values: dict[str, b.Atom] = {}
        self.loaded: dict[Place, b.Atom] = {}
        self.stores: dict[Place, b.Store] = {}
        self.uncertain: list[b.Load | b.Store] = []
        self.is_reordered = len(loop.blocks) > 1
        if self.is_reordered:
            self.flatten()
        else:
            self.code += loop.header.body
        self.nexts = substitute(loop.back, self.values).args

    def flatten(self) -> None:
        loop, predecessors = self.loop, self.loop.flow.predecessors
        cells: dict[
            str, dict[Place, b.Atom]
        ] = {}  # What has been stored, by the end of each block.
        used: dict[str, set[tuple[Place, bool]]] = {}  # On every path so far; and is it written?
        for block in loop.blocks:
            sources = predecessors[block.label] if block is not loop.header else []
            used[block.label] = set.intersection(*[used[each] for each in sources] or [set()])
            own = cells[block.label] = {}
            for index, param in enumerate(block.params if sources else ()):
                self.values[param.name] = self.merge(block, lambda _, j, i=index: j.args[i])  # type: ignore[misc]
            for place in dict.fromkeys([place for each in sources for place in cells[each]]):
                own[place] = self.merge(
                    block,
                    lambda source, _, p=place: cells[source].get(p) or self.old(p, self.stores[p]),  # type: ignore[misc]
                )
            for stmt in block.body:
                self.statement(stmt, own, used[block.label])
        for place, value in cells[loop.latch.label].items():
            self.code.append(self.stores[place].set(value=value))
        for stmt in self.code:
            if reached := access(stmt):
                place = place_of(reached, definitions(loop.function))
                if (place, reached is stmt) not in used[loop.latch.label]:
                    self.uncertain.append(reached)

    def statement(
        self, stmt: b.Stmt, cells: dict[Place, b.Atom], used: set[tuple[Place, bool]]
    ) -> None:
        if not (reached := access(stmt)):
            return self.code.append(substitute(stmt, self.values))
        place = place_of(reached, definitions(self.loop.function))
        used.update([(place, False), (place, reached is stmt)])
        if type(stmt) is b.Store:
            self.stores.setdefault(place, stmt)
            cells[place] = substitute(stmt.value, self.values)
        else:
            assert type(stmt) is b.Assign
            self.values[stmt.dest.name] = cells.get(place) or self.old(place, reached)
        return None

    def old(self, place: Place, reached: b.Load | b.Store) -> b.Atom:
        if place not in self.loaded:
            self.loaded[place] = self.code.let(b.Load(reached.kind, reached.address), "old")
        return self.loaded[place]

    def merge(self, join: b.Block, arriving: Callable[[str, b.Jump], b.Atom]) -> b.Atom:
        """Select among what the jumps to a block bring, by the tests that lead to each."""
        flow, by_label = self.loop.flow, blocks_by_label(self.loop.function)
        found: dict[str, b.Atom | None] = {}

        def along(source: str, jump: b.Jump) -> b.Atom | None:
            if jump.label == join.label:
                return substitute(arriving(source, jump), self.values)
            return onward(jump.label) if flow.rank[jump.label] < flow.rank[join.label] else None

        def onward(label: str) -> b.Atom | None:
            if label not in found:
                end = by_label[label].end
                ways = [way for jump in jumps(end) if (way := along(label, jump))]
                found[label] = ways[0] if ways else None
                if type(end) is b.Branch and len(ways) == 2 and ways[0] != ways[1]:
                    choice = b.Select(end.test, end.left, end.right, *ways)
                    found[label] = self.code.let(substitute(choice, self.values), "choice")
            return found[label]

        result = onward(flow.dominator[join.label])
        assert result
        return result
