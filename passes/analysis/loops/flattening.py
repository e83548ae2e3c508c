"""A loop's body as straight-line code, which runs every arm of each branch and selects results.

    x = i32[p]; if x < 0 goto clear else join            x = i32[p]
    clear:  i32[p] = 0; goto join                =>      y = 0 if x < 0 else x
    join:   ...                                          i32[p] = y

Stores move to the end, and a cell that every round stores to becomes a variable. That is right only
if different places do not overlap, and if the `uncertain` accesses are harmless: whoever uses the
code must see to both.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.flow import blocks_by_label
from languages.blocks.operands import jumps, reads, substitute
from languages.blocks.types import loaded
from passes.analysis.flow.effects import access, is_speculable
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.reductions import reduction
from passes.analysis.memory.addresses import Place
from passes.analysis.numbers.folding import is_constant
from passes.editing.emitting import Code

MOST_BLOCKS = 24


def can_flatten(loop: CountedLoop) -> bool:
    kinds: dict[Place, str] = {}
    if len(loop.blocks) > MOST_BLOCKS or not loop.exit or not loop.is_acyclic:
        return False
    for block in loop.blocks:
        for stmt in block.body:
            if reached := access(stmt):
                kind = reached.kind
                if reached.volatile or kinds.setdefault(loop.place(reached), kind) != kind:
                    return False
                if loop.stride(reached.address) is None or loaded(kind) != kind:
                    return False
            elif not is_speculable(stmt) or (
                may_be_unset(stmt) and not loop.runs_every_round(block.label)
            ):
                return False
    return True


def may_be_unset(stmt: b.Stmt) -> bool:
    match stmt:
        case b.Assign(_, b.Convert("ftoi" | "ftou") | b.Binary("shl" | "shr" | "sar", _, b.Var())):
            return True
    return False


class Flat:
    """Addresses stay as the loop wrote them, so that the loop can be asked about them.

    `carried` has what goes round with no step, and the value of each for the next round. `code`
    has the stores, and what they and those values are made of.
    """

    def __init__(self, loop: CountedLoop) -> None:
        self.loop, self.whole = loop, Code()
        self.values: dict[str, b.Atom] = {}
        self.stores = {loop.place(s): s for s in loop.statements if type(s) is b.Store}
        self.loaded: dict[Place, b.Atom] = {}
        self.cells: dict[b.Var, b.Store] = {}
        for place, store in self.stores.items():
            if is_constant(loop.stride(store.address), 0):
                cell = self.loaded[place] = temporary(loaded(store.kind), "cell")
                self.cells[cell] = store
        self.carried: dict[b.Var, b.Atom] = {}
        self.uncertain: list[b.Load | b.Store] = []
        self.is_reordered = len(loop.blocks) > 1 or bool(self.cells)
        if self.is_reordered:
            self.flatten()
        else:
            self.whole += loop.header.body
        nexts = zip(loop.params, substitute(loop.back, self.values).args, strict=True)
        self.carried.update({param: arg for param, arg in nexts if not loop.step(param)})
        self.needed = {name for atom in self.carried.values() for name in reads(atom)}
        self.code = [stmt for stmt in reversed(self.whole) if self.is_needed(stmt)][::-1]
        self.counters = [p for p in loop.params if p.name in self.needed and p not in self.carried]
        self.accesses = [reached for stmt in self.code if (reached := access(stmt))]
        found = {param: reduction(param, self.carried, self.code) for param in self.carried}
        self.reductions = {param: op for param, op in found.items() if op}

    def is_needed(self, stmt: b.Stmt) -> bool:
        if type(stmt) is b.Store or (type(stmt) is b.Assign and stmt.dest.name in self.needed):
            self.needed.update(reads(stmt.value) if type(stmt.value) is not b.Load else ())
            return True
        return False

    def start(self, param: b.Var, code: Code) -> b.Atom:
        """The first value of something carried."""
        if store := self.cells.get(param):
            return code.let(b.Load(store.kind, b.Address(self.loop.first_address(store.address))))
        return self.loop.first(param)

    def put_back(self, cell: b.Var, value: b.Atom, code: Code) -> None:
        store = self.cells[cell]
        address = b.Address(self.loop.first_address(store.address))
        code.append(store.set(address=address, value=value))

    def left_behind(self, results: Mapping[b.Var, b.Atom]) -> dict[str, b.Atom]:
        """From the final values of what is carried, those of the variables that pass them on."""
        passed = zip(self.loop.back.args, self.loop.params, strict=True)
        return {arg.name: results[p] for arg, p in passed if p in results and type(arg) is b.Var}

    def flatten(self) -> None:
        loop, predecessors = self.loop, self.loop.flow.predecessors
        stored: dict[str, dict[Place, b.Atom]] = {}  # By the end of each block.
        used: dict[str, set[tuple[Place, bool]]] = {}  # On every path so far; and is it written?

        def argument(index: int, source: str, jump: b.Jump) -> b.Atom:
            return jump.args[index]

        def content(place: Place, source: str, jump: b.Jump) -> b.Atom:
            return stored[source].get(place) or self.old(place, self.stores[place])

        for block in loop.blocks:
            sources = predecessors[block.label] if block is not loop.header else []
            used[block.label] = set.intersection(*[used[each] for each in sources] or [set()])
            for index, param in enumerate(block.params if sources else ()):
                self.values[param.name] = self.merge(block, partial(argument, index))
            places = dict.fromkeys([place for each in sources for place in stored[each]])
            stored[block.label] = {p: self.merge(block, partial(content, p)) for p in places}
            for stmt in block.body:
                self.statement(stmt, stored[block.label], used[block.label])
        for place, value in stored[loop.latch.label].items():
            if type(cell := self.loaded.get(place)) is b.Var and cell in self.cells:
                self.carried[cell] = value
            else:
                self.whole.append(self.stores[place].set(value=value))
        for stmt in (*self.whole, *self.cells.values()):
            reached = access(stmt)
            if reached and (loop.place(reached), reached is stmt) not in used[loop.latch.label]:
                self.uncertain.append(reached)

    def statement(
        self, stmt: b.Stmt, stored: dict[Place, b.Atom], used: set[tuple[Place, bool]]
    ) -> None:
        if not (reached := access(stmt)):
            return self.whole.append(substitute(stmt, self.values))
        place = self.loop.place(reached)
        used.update([(place, False), (place, reached is stmt)])
        if type(stmt) is b.Assign:
            self.values[stmt.dest.name] = stored.get(place) or self.old(place, reached)
        elif type(stmt) is b.Store:
            stored[place] = substitute(stmt.value, self.values)
        return None

    def old(self, place: Place, reached: b.Load | b.Store) -> b.Atom:
        if place not in self.loaded:
            self.loaded[place] = self.whole.let(b.Load(reached.kind, reached.address), "old")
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
                    found[label] = self.whole.let(substitute(choice, self.values), "choice")
            return found[label]

        result = onward(flow.dominator[join.label])
        assert result
        return result
