"""Keep in a variable a cell that a loop reads and writes, and that nothing else in it touches.

    before:  goto loop                       before:     goto loop(i32[@sum])
    loop:    x = i32[@sum]                   loop(x):    y = x + 1
             y = x + 1                 =>                if ... goto loop(y) else leave
             i32[@sum] = y                   leave:      i32[@sum] = y
             if ... goto loop else done                  goto done

The cell is read and written even if the loop would not have got round to it, so its address must
be one that the first round is sure to use, or be made harmless. Outer loops come first.
"""

from __future__ import annotations

from collections import defaultdict

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import map_jumps
from languages.blocks.types import VECTORS, loaded
from languages.kit import fresh, here
from passes.analysis.flow.definitions import is_invariant
from passes.analysis.flow.effects import access, calls_in, in_heap
from passes.analysis.loops.rounds import always_reached, shallow_loops
from passes.analysis.memory.accesses import Memory, memory_of
from passes.analysis.memory.addresses import Place, may_overlap, place_in
from passes.analysis.memory.aliasing import HEAP
from passes.analysis.memory.speculation import harmless_address
from passes.editing.edits import with_blocks, with_body
from passes.editing.emitting import Code
from passes.editing.optimization import informed_optimization
from passes.editing.preheaders import entries, with_preheaders
from passes.editing.repair import repair_ssa

MOST_CELLS = 8  # For one loop: each takes a register.


@informed_optimization
def promote_memory(function: b.Function, unit: b.Unit) -> b.Function:
    if not any(has_fixed_store(loop, function) for loop in graph(function).loops):
        return function
    prepared = with_preheaders(function)
    blocks, memory = dict(blocks_by_label(prepared)), memory_of(prepared, unit)
    promoted = False
    for loop in shallow_loops(prepared):
        if memory.written_in(loop):
            for stmts in cells(loop, blocks, memory):
                promoted |= promote(stmts, loop, blocks, memory)
    return repair_ssa(with_blocks(prepared, blocks.values())) if promoted else function


def has_fixed_store(loop: Loop, function: b.Function) -> bool:
    stores = [s for x in loop.own for s in blocks_by_label(function)[x].body if type(s) is b.Store]
    return any(is_invariant(store.address, loop, function) for store in stores)


def cells(loop: Loop, blocks: dict[str, b.Block], memory: Memory) -> list[list[b.Stmt]]:
    """For each cell that can be promoted, the loop's accesses to it, with a store first."""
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
                objects[place] |= memory.objects(reached.address)
    found = []
    for place, stmts in accesses.items():
        store = next((stmt for stmt in stmts if type(stmt) is b.Store), None)
        if store is None or objects[place] & by_calls or not is_simple(store, stmts):
            continue
        if not is_invariant(store.address, loop, function):
            continue
        others = (other for other in accesses if other != place and objects[other] & objects[place])
        if not any(may_overlap(place, other) for other in others):
            found.append([store, *stmts])
            if len(found) == MOST_CELLS:
                break
    return found


def is_simple(store: b.Store, stmts: list[b.Stmt]) -> bool:
    if store.kind != loaded(store.kind) or store.kind in VECTORS or in_heap(store.address):
        return False
    return all((each := access(s)) and each.kind == store.kind and not each.volatile for s in stmts)


def promote(stmts: list[b.Stmt], loop: Loop, blocks: dict[str, b.Block], memory: Memory) -> bool:
    store, code, chosen = stmts[0], Code(), set(map(id, stmts))
    assert type(store) is b.Store
    here.at = store.at
    certain = [stmt for stmt in always_reached(loop, memory) if id(stmt) in chosen]
    address = store.address
    if not any(type(stmt) is b.Store for stmt in certain):
        if not is_writable(address, memory):
            return False
        if not (safe := address if certain else harmless_address(store, memory, code)):
            return False
        address = safe
    var = temporary(loaded(store.kind), "cell")
    code.append(b.Assign(var, b.Load(store.kind, address)))
    (before,) = entries(memory.function, loop)
    blocks[before] = with_body(blocks[before], [*blocks[before].body, *code])

    def replace(stmt: b.Stmt) -> b.Stmt:
        if id(stmt) not in chosen:
            return stmt
        if type(stmt) is b.Store:
            return b.Assign(var, stmt.value, at=stmt.at)
        return stmt.set(value=var)

    def leave(jump: b.Jump) -> b.Jump:
        if jump.label in loop.blocks:
            return jump
        label = fresh("leave")
        blocks[label] = b.Block(label, [b.Store(store.kind, address, var)], jump)
        return b.Jump(label)

    for label in sorted(loop.blocks):
        body = [replace(stmt) for stmt in blocks[label].body]
        blocks[label] = with_body(blocks[label], body, map_jumps(blocks[label].end, leave))
    return True


def is_writable(address: b.Address, memory: Memory) -> bool:
    """It points into objects of ours, none of them read-only."""
    unit = memory.whole.unit
    readonly = memory.whole.resolve([f"@{each.name}" for each in unit.data if each.readonly], "")
    return not memory.objects(address) & (HEAP | readonly)
