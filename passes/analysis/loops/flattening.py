"""A loop's body as straight-line code, which runs every arm of each branch and selects results.

    x = i32[p]; if x < 0 goto clear else join            x = i32[p]
    clear:  i32[p] = 0; goto join                =>      y = 0 if x < 0 else x
    join:   ...                                          i32[p] = y

Stores move to the end, and a cell that the loop keeps storing to becomes a variable. That is right
only if the checks of the `walks` hold, if different places do not overlap, and if the `uncertain`
accesses are harmless: the dependence tests see to all three.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from functools import partial

from languages.blocks import forms as b
from languages.blocks.builder import Statements, temporary
from languages.blocks.flow import blocks_by_label
from languages.blocks.operands import jumps, reads, substitute
from languages.blocks.types import SIZE, loaded, type_of
from languages.kit import remembered
from passes.analysis.flow.definitions import definitions, in_order
from passes.analysis.flow.effects import access, is_arithmetic, is_speculable, may_be_unset
from passes.analysis.loops.counting import CountedLoop, TripCount, accesses_in
from passes.analysis.loops.reductions import depending_on, reduction
from passes.analysis.loops.walks import Access, CheckedWalks, checked_walks
from passes.analysis.memory.addresses import Place
from passes.analysis.numbers.intervals import WHOLE, within
from passes.analysis.numbers.ranges import ranges

MOST_BLOCKS = 24


def flattened(
    loop: CountedLoop, strideless: Container[Access] = (), *, may_divide: bool = False
) -> Flat | None:
    """The loop must be counted, and have only harmless arithmetic and accesses with strides.

    The caller answers for the `strideless` loads, which get no walk. If it `may_divide`, a loop
    with no branches may have divisions that can fault.
    """
    if len(loop.blocks) > MOST_BLOCKS or not loop.only_exit or not loop.is_acyclic:
        return None
    for block in loop.blocks:
        for stmt in block.body:
            is_allowed = may_divide and len(loop.blocks) == 1 and is_arithmetic(stmt)
            if not access(stmt) and not is_speculable(stmt) and not is_allowed:
                return None
            is_doubtful = type(stmt) is b.Assign and may_be_unset(stmt.value)
            if is_doubtful and not loop.runs_every_iteration(block.label):
                return None
    accesses = accesses_in(loop.blocks)
    if any(each.volatile for each in accesses):
        return None
    walking = [each for each in accesses if each not in strideless]
    if not loop.count or not (walks := checked_walks(loop, walking, loop.count.repeats)):
        return None
    types = {loop.place(each): loaded(each.kind) for each in accesses}
    is_punned = any(types[loop.place(each)] != loaded(each.kind) for each in accesses)
    flat = None if is_punned else Flat(loop, loop.count, walks)
    return None if not flat or selects_unset(flat.code, loop.function) else flat


def selects_unset(code: list[b.Stmt], function: b.Function) -> bool:
    """An arm may be unset where it is not chosen, and would spoil the lanes where the other is."""
    made = {s.dest.name: s.value for s in code if type(s) is b.Assign}
    choices = [each for each in made.values() if type(each) is b.Select]
    if not choices or not out_of_range(function):
        return False
    doubtful = depending_on(out_of_range(function), code, through_loads=False)
    # A vector's conversion leaves each lane to itself, until arithmetic meets it.
    arms = doubtful - {name for name in made if getattr(made[name], "op", "") == "ftoi"}
    return any(
        arms.intersection(reads(each)) and doubtful.isdisjoint(reads(each.left) + reads(each.right))
        for each in choices
    )


@remembered
def out_of_range(function: b.Function) -> set[str]:
    """What comes of shifts that may be too long, and of floats that may not fit."""

    def is_doubtful(made: b.Expr) -> bool:
        counts = (0, 8 * SIZE[type_of(made)] - 1)
        return type(made) is not b.Binary or not within(ranges(function).of(made.right), counts)

    sources = [
        x for x, made in definitions(function).items() if may_be_unset(made) and is_doubtful(made)
    ]
    code = [stmt for block in in_order(function) for stmt in block.body] if sources else []
    return depending_on(sources, code, through_loads=False)


class Flat:
    """Addresses stay as the loop wrote them, so that `walks` can be asked about them.

    `carried` has the variables that pass from one iteration to the next and are not induction
    variables, with the next value of each. `code` has the stores, and all that goes into them and
    into those values. `counters` are the induction variables that it reads.
    """

    def __init__(self, loop: CountedLoop, count: TripCount, walks: CheckedWalks) -> None:
        self.loop, self.count, self.walks = loop, count, walks
        self.whole = Statements()
        self.values: dict[str, b.Atom] = {}
        self.stores = {loop.place(s): s for s in loop.statements if type(s) is b.Store}
        self.loaded: dict[Place, b.Atom] = {}
        self.kinds: dict[b.Atom, b.Kind] = {}  # What each of those was loaded as.
        self.cells: dict[b.Var, b.Store] = {}
        for place, store in self.stores.items():
            if walks.of(store).stride.number == 0:
                cell = self.loaded[place] = temporary(loaded(store.kind), "cell")
                self.cells[cell] = store
        self.carried: dict[b.Var, b.Atom] = {}
        self.is_reordered = len(loop.blocks) > 1 or bool(self.cells)
        if self.is_reordered:
            certain = self.flatten()
        else:
            self.whole += loop.header.body
        for param, arg in loop.nexts.items():
            if not loop.recurrence(param):
                self.carried[param] = substitute(arg, self.values)

        self.needed = {name for atom in self.carried.values() for name in reads(atom)}
        self.code = [stmt for stmt in reversed(self.whole) if self.is_needed(stmt)][::-1]
        used = [param for param in loop.params if param.name in self.needed]
        self.counters = {param: values for param in used if (values := loop.recurrence(param))}
        found = {param: reduction(param, self.carried, self.code) for param in self.carried}
        self.reductions = {param: op for param, op in found.items() if op}
        self.accesses = [reached for stmt in self.code if (reached := access(stmt))]
        self.uncertain: list[Access] = [
            each
            for each in (*self.accesses, *self.cells.values())
            if self.is_reordered and (loop.place(each), type(each) is b.Store) not in certain
        ]

    def is_needed(self, stmt: b.Stmt) -> bool:
        if type(stmt) is b.Store or (type(stmt) is b.Assign and stmt.dest.name in self.needed):
            self.needed.update(reads(stmt.value) if type(stmt.value) is not b.Load else ())
            return True
        return False

    def left_behind(self, results: Mapping[b.Var, b.Atom]) -> dict[str, b.Atom]:
        """From the final values of what is carried, those of the variables that pass them on."""
        passed = self.loop.nexts.items()
        return {arg.name: results[p] for p, arg in passed if p in results and type(arg) is b.Var}

    def flatten(self) -> set[tuple[Place, bool]]:
        """Write `whole`, and return the places that every path uses: (place, True) if it stores."""
        loop, predecessors = self.loop, self.loop.flow.predecessors
        stored: dict[str, dict[Place, b.Atom]] = {}  # By the end of each block.
        used: dict[str, set[tuple[Place, bool]]] = {}  # On every path to the end of each block.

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
                self.carried[cell] = self.read_back(value, self.cells[cell].kind)
            else:
                self.whole.append(self.stores[place].set(value=value))
        return used[loop.latch.label]

    def statement(
        self, stmt: b.Stmt, stored: dict[Place, b.Atom], used: set[tuple[Place, bool]]
    ) -> None:
        if not (reached := access(stmt)):
            return self.whole.append(substitute(stmt, self.values))
        place = self.loop.place(reached)
        used.update([(place, False), (place, reached is stmt)])
        if type(stmt) is b.Assign:
            value = stored.get(place) or self.old(place, reached)
            is_as_loaded = place not in stored and self.kinds.get(value) == reached.kind
            self.values[stmt.dest.name] = (
                value if is_as_loaded else self.read_back(value, reached.kind)
            )
        elif type(stmt) is b.Store:
            stored[place] = substitute(stmt.value, self.values)
        return None

    def read_back(self, value: b.Atom, kind: b.Kind) -> b.Atom:
        """What a load of that kind gets from a cell that was given the value."""
        if kind in ("u8", "u16"):
            return self.whole.let(b.Binary("and", value, b.Int(WHOLE[kind][1], "i32")))
        if kind in ("i8", "i16"):
            return self.whole.let(b.Unary("sext8" if kind == "i8" else "sext16", value))
        return value

    def old(self, place: Place, reached: b.Load | b.Store) -> b.Atom:
        if place not in self.loaded:
            self.loaded[place] = self.whole.let(b.Load(reached.kind, reached.address), "old")
            self.kinds[self.loaded[place]] = reached.kind
        return self.loaded[place]

    def merge(self, join: b.Block, arriving: Callable[[str, b.Jump], b.Atom]) -> b.Atom:
        """Select among what the jumps to a block bring, by the tests that lead to each."""
        flow, by_label = self.loop.flow, blocks_by_label(self.loop.function)
        found: dict[str, b.Atom | None] = {}

        def along(source: str, jump: b.Jump) -> b.Atom | None:
            if jump.label == join.label:
                return substitute(arriving(source, jump), self.values)
            # The body has no cycle, so only a block ranked before the join can lead to it.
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
