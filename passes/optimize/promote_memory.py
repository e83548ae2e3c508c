"""Keep in a variable a cell that a loop reads and writes, and that nothing else in it touches.

        goto loop                               first = i32[p]
    loop: x = i32[p]                            goto loop(first)
        y = x * 3                           loop(x):
        i32[p] = y                    =>*       y = x * 3
        if y < n goto loop else done            if y < n goto loop(y) else leave
    done: return                            leave: i32[p] = y

This is register promotion (Cooper and Lu, 1997). The cell is loaded before the loop, so that load
must be harmless if the loop might not get to the cell. If the loop might not store to it, the store
after the loop must be harmless too, or wait for a flag that says that the cell is dirty. Outer
loops come first.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import map_jumps
from languages.blocks.types import VECTORS, loaded
from languages.kit import fresh, here
from passes.analysis.flow.definitions import is_invariant
from passes.analysis.flow.effects import access, calls_in, in_heap
from passes.analysis.loops.rounds import always_reached, shallow_loops
from passes.analysis.memory.accesses import Memory, memory_of
from passes.analysis.memory.addresses import Place, may_overlap, place_in
from passes.analysis.memory.speculation import harmless_address, safe_objects
from passes.editing.edits import with_blocks, with_body
from passes.editing.emitting import Code, as_loaded
from passes.editing.optimization import informed_optimization
from passes.editing.preheaders import entries, with_preheaders
from passes.editing.repair import repair_ssa

MOST_CELLS = 8  # For one loop: each takes a register.
CLEAN, DIRTY = b.Int(0, "i32"), b.Int(1, "i32")


class Cell(NamedTuple):
    store: b.Store  # One of the loop's stores to it.
    accesses: set[int]  # The identities of all the loop's statements that load or store it.


@informed_optimization
def promote_memory(function: b.Function, unit: b.Unit) -> b.Function:
    if not any(has_fixed_store(loop, function) for loop in graph(function).loops):
        return function
    prepared = with_preheaders(function)
    blocks, memory = dict(blocks_by_label(prepared)), memory_of(prepared, unit)
    for loop in shallow_loops(prepared):
        for cell in cells(loop, blocks, memory) if memory.written_in(loop) else ():
            promote(cell, loop, blocks, memory)
    result = with_blocks(prepared, blocks.values())
    return function if result is prepared else repair_ssa(result)


def has_fixed_store(loop: Loop, function: b.Function) -> bool:
    stores = [s for x in loop.own for s in blocks_by_label(function)[x].body if type(s) is b.Store]
    return any(is_invariant(store.address, loop, function) for store in stores)


def cells(loop: Loop, blocks: dict[str, b.Block], memory: Memory) -> list[Cell]:
    """The cells at fixed addresses that the loop stores to, and touches in no other way."""
    function = memory.function
    accesses: dict[Place, list[b.Stmt]] = defaultdict(list)
    objects: dict[Place, int] = defaultdict(int)
    by_calls = 0
    for label in graph(function).ordered(loop.blocks):
        for call in calls_in(blocks_by_label(function)[label]):
            by_calls |= memory.reads(call) | memory.writes(call)
        for stmt in blocks[label].body:
            if reached := access(stmt):
                place = place_in(function, reached)
                accesses[place].append(stmt)
                objects[place] |= memory.touched_by(reached)
    found = []
    for place, stmts in accesses.items():
        store = next((stmt for stmt in stmts if type(stmt) is b.Store), None)
        if store is None or objects[place] & by_calls or not is_simple(store, stmts):
            continue
        if not is_invariant(store.address, loop, function):
            continue
        others = (other for other in accesses if other != place and objects[other] & objects[place])
        if not any(may_overlap(place, other) for other in others):
            found.append(Cell(store, set(map(id, stmts))))
            if len(found) == MOST_CELLS:
                break
    return found


def is_simple(store: b.Store, stmts: list[b.Stmt]) -> bool:
    """Its accesses are plain, and of one type. They have one size, as they have one place."""
    if store.kind in VECTORS or in_heap(store.address):
        return False
    own = loaded(store.kind)
    return all((x := access(s)) and loaded(x.kind) == own and not x.volatile for s in stmts)


def promote(cell: Cell, loop: Loop, blocks: dict[str, b.Block], memory: Memory) -> None:
    """Edit `blocks`. The new variables are assigned in several places, until SSA is repaired."""
    store, code, here.at = cell.store, Code(), cell.store.at
    certain = [stmt for stmt in always_reached(loop, memory) if id(stmt) in cell.accesses]
    load = b.Load(store.kind, store.address)
    address = load.address if certain else harmless_address(load, memory, code)
    if address is None:
        return
    value = code.let(load.set(address=address), "cell")
    write_back = store.set(value=value)
    is_stored = any(type(stmt) is b.Store for stmt in certain)
    is_tracked = not is_stored and not safe_objects(store, memory)
    dirty = code.let(CLEAN, "dirty") if is_tracked else None
    if not is_tracked and address is not load.address:  # It may go back if it came from the cell.
        own = code.op("add", store.address.base, store.address.offset)
        dirty = code.let(b.Compare("eq", address.base, own), "dirty")
    (before,) = entries(memory.function, loop)
    blocks[before] = with_body(blocks[before], [*blocks[before].body, *code])

    def replace(stmt: b.Stmt, label: str) -> list[b.Stmt]:
        if id(stmt) not in cell.accesses:
            return [stmt]
        if type(stmt) is not b.Store:
            reached = access(stmt)
            assert reached
            return [stmt.set(value=as_loaded(value, reached.kind))]
        update = b.Assign(value, stmt.value, at=stmt.at)
        if dirty and is_tracked:
            return [update, b.Assign(dirty, marked(dirty, label, memory.function))]
        return [update]

    def leave(jump: b.Jump) -> b.Jump:
        if jump.label in loop.blocks:
            return jump
        way_out = b.Block(fresh("leave"), [write_back], jump)
        blocks[way_out.label] = way_out
        if dirty:
            test = b.Branch("ne", dirty, CLEAN, b.Jump(way_out.label), jump)
            way_out = b.Block(fresh("leave"), [], test)
            blocks[way_out.label] = way_out
        return b.Jump(way_out.label)

    for label in sorted(loop.blocks):
        body = [new for stmt in blocks[label].body for new in replace(stmt, label)]
        blocks[label] = with_body(blocks[label], body, map_jumps(blocks[label].end, leave))


def marked(dirty: b.Var, label: str, function: b.Function) -> b.Expr:
    """The raised flag. Where only some iterations raise it, `|` makes it a reduction."""
    flow = graph(function)
    is_every_time = all(flow.dominates(label, latch) for latch in flow.loop_of[label].latches)
    return DIRTY if is_every_time else b.Binary("or", dirty, DIRTY)
