"""Move what is the same in every iteration of a loop to just before the loop.

        goto loop(0)                                      k = n * 4
    loop(i):                                              m = i32[p]
        k = n * 4                                         goto loop(0)
        m = i32[p]                               =>   loop(i):
        next = i + k                                      next = i + k
        if next < m goto loop(next) else done             if next < m goto loop(next) else done
    done: return next                                 done: return next

This is loop-invariant code motion (LICM; Allen and Cocke, 1971). Harmless arithmetic always moves.
A load or a pure call moves if the loop writes nothing that it reads. Whatever may fail moves only
if the first iteration is sure to reach it with nothing done before; but a load from a known object
can be given an address that does not fail.
"""

from __future__ import annotations

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import reads, written
from languages.kit import here
from passes.analysis.flow.definitions import defined_in
from passes.analysis.flow.effects import (
    access,
    is_arithmetic,
    is_check,
    may_trap,
    pinned,
    with_address,
)
from passes.analysis.loops.rounds import certain_blocks, is_quiet, loaded_on_entry, shallow_loops
from passes.analysis.memory.accesses import Memory, memory_of
from passes.analysis.memory.addresses import place_in
from passes.analysis.memory.speculation import harmless_address
from passes.editing.edits import with_blocks, with_body
from passes.editing.emitting import Code
from passes.editing.optimization import informed_optimization
from passes.editing.preheaders import entries, with_preheaders


@informed_optimization
def hoist_invariants(function: b.Function, unit: b.Unit) -> b.Function:
    if not graph(function).loops:
        return function
    prepared = with_preheaders(function)
    blocks, memory = dict(blocks_by_label(prepared)), memory_of(prepared, unit)
    for loop in reversed(shallow_loops(prepared)):
        hoist(loop, blocks, memory)
    result = with_blocks(prepared, blocks.values())
    return function if result is prepared else result


def hoist(loop: Loop, blocks: dict[str, b.Block], memory: Memory) -> None:
    function, labels = memory.function, certain_blocks(loop, memory.function)
    varying = {var.name for label in labels for var in defined_in(blocks[label])}
    overwritten, (before,) = memory.written_in(loop), entries(function, loop)

    def can_move(stmt: b.Stmt, is_certain: bool) -> bool:
        if (dest := written(stmt)) and dest.name in pinned(function):
            return False
        if type(stmt) is b.Assign and is_arithmetic(stmt):
            return is_certain or not may_trap(stmt.value)
        if type(stmt) is b.Assign and type(stmt.value) is b.Load:
            objects, place = memory.reads(stmt), place_in(function, stmt.value)
            return not stmt.value.volatile and not memory.may_change(loop, objects, place)
        if type(stmt) is b.Call:
            is_same = memory.effects(stmt).is_pure and not memory.reads(stmt) & overwritten
            return is_certain and is_same
        return is_certain and is_check(stmt)

    def move(stmt: b.Stmt, is_certain: bool) -> bool:
        if not can_move(stmt, is_certain):
            return False
        load = access(stmt)
        if type(load) is b.Load and (earlier := loaded_on_entry(load, before, function)):
            stmt = stmt.set(value=earlier)
        elif type(load) is b.Load and not is_certain:
            here.at = stmt.at
            if not (address := harmless_address(load, memory, moved)):
                return False
            stmt = with_address(stmt, address)
        moved.append(stmt)
        if dest := written(stmt):
            varying.remove(dest.name)
        return True

    moved = Code()
    is_clean = True  # Nothing so far can be seen, stop the program or go on for ever.
    for label, is_certain in labels.items():
        body = []
        for stmt in blocks[label].body:
            if not (varying.isdisjoint(reads(stmt)) and move(stmt, is_certain and is_clean)):
                body.append(stmt)
                is_clean = is_clean and is_quiet(stmt, memory)
        blocks[label] = with_body(blocks[label], body)
    blocks[before] = with_body(blocks[before], [*blocks[before].body, *moved])
