"""Make once, before a loop, a store that would put the same value in the same place every round.

    before:  goto loop                         before:  i32[@flag] = 1
    loop:    i32[@flag] = 1           =>                goto loop
             ...                               loop:    ...

The first round must be sure to reach it without reading that memory, and nothing else in the loop
may write there.
"""

from __future__ import annotations

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from passes.analysis.addresses import may_overlap, place_of
from passes.analysis.aliasing import Memory, memory_of
from passes.analysis.definitions import definitions, is_invariant
from passes.analysis.editing import with_blocks, with_body
from passes.analysis.optimization import informed_optimization
from passes.analysis.preheaders import entries, with_preheaders
from passes.analysis.rounds import always_reached, certain_blocks, shallow_loops

MOST_WRITERS = 256  # Each is compared with every other.


@informed_optimization
def hoist_stores(function: b.Function, unit: b.Unit) -> b.Function:
    if not any(
        is_steady(s, loop, function) for loop in graph(function).loops for s in own(loop, function)
    ):
        return function
    prepared = with_preheaders(function)
    blocks, memory = dict(blocks_by_label(prepared)), memory_of(prepared, unit)
    for loop in shallow_loops(prepared):
        if stores := movable(loop, memory):
            moved, (before,) = set(map(id, stores)), entries(prepared, loop)
            for label in loop.own:
                blocks[label] = with_body(
                    blocks[label], [s for s in blocks[label].body if id(s) not in moved]
                )
            blocks[before] = with_body(blocks[before], [*blocks[before].body, *stores])
    result = with_blocks(prepared, blocks.values())
    return function if result is prepared else result


def own(loop: Loop, function: b.Function) -> list[b.Stmt]:
    return [stmt for label in loop.own for stmt in blocks_by_label(function)[label].body]


def is_steady(stmt: b.Stmt, loop: Loop, function: b.Function) -> bool:
    return type(stmt) is b.Store and not stmt.volatile and is_invariant(stmt, loop, function)


def movable(loop: Loop, memory: Memory) -> list[b.Store]:
    function, defined = memory.function, definitions(memory.function)
    steady = {id(stmt) for stmt in own(loop, function) if is_steady(stmt, loop, function)}
    if not steady or not (steady := steady.intersection(map(id, always_reached(loop, memory)))):
        return []
    writers = [
        (stmt, objects, place_of(stmt, defined) if type(stmt) is b.Store else None)
        for label in loop.blocks
        for stmt in blocks_by_label(function)[label].body
        if (objects := memory.writes(stmt))
    ]
    found, read = [], 0
    certain = certain_blocks(loop, function) if len(writers) <= MOST_WRITERS else {}
    for stmt in [stmt for label in certain for stmt in blocks_by_label(function)[label].body]:
        read |= memory.reads(stmt)
        if (
            type(stmt) is b.Store
            and id(stmt) in steady
            and not (target := memory.writes(stmt)) & read
        ):
            place = place_of(stmt, defined)
            rivals = [
                where for other, objects, where in writers if objects & target and other is not stmt
            ]
            if all(where and not may_overlap(place, where) for where in rivals):
                found.append(stmt)
    return found
