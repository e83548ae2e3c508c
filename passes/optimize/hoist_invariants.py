"""Move what is the same in every round of a loop to just before the loop.

    before:   goto loop(0)                       before:   k = n * 4
    loop(i):  k = n * 4                                    m = i32[@limit]
              m = i32[@limit]             =>               goto loop(0)
              ...                                loop(i):  ...

Harmless arithmetic always moves. A load or a pure call moves if the loop writes nothing that it
reads. Whatever may fail moves only if the first round is sure to reach it with nothing done before.
"""

from __future__ import annotations

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import reads, written
from passes.analysis.aliasing import Memory, memory_of
from passes.analysis.definitions import defined_in
from passes.analysis.editing import with_blocks, with_body
from passes.analysis.effects import access, is_arithmetic, is_check, is_in_bounds, may_trap, pinned
from passes.analysis.optimization import informed_optimization
from passes.analysis.preheaders import entries, with_preheaders

DEEPEST_NEST = 8  # Loops around more levels than this run too seldom to repay the time.


@informed_optimization
def hoist_invariants(function: b.Function, unit: b.Unit) -> b.Function:
    if not graph(function).loops:
        return function
    prepared = with_preheaders(function)
    blocks, memory = dict(blocks_by_label(prepared)), memory_of(prepared, unit)
    heights: dict[Loop | None, int] = {}
    for loop in reversed(graph(prepared).loops):
        height = heights.get(loop, 1)
        heights[loop.parent] = max(heights.get(loop.parent, 1), height + 1)
        if height <= DEEPEST_NEST:
            hoist(loop, blocks, memory, unit)
    result = with_blocks(prepared, blocks.values())
    return function if result is prepared else result


def hoist(loop: Loop, blocks: dict[str, b.Block], memory: Memory, unit: b.Unit) -> None:
    function, flow = memory.function, graph(memory.function)
    labels = sorted(loop.blocks, key=flow.rank.__getitem__)
    varying = {var.name for label in labels for var in defined_in(blocks[label])}
    overwritten = 0
    for label in labels:
        for stmt in blocks[label].body:
            if type(stmt) is not b.Assign:
                overwritten |= memory.writes(stmt)

    def can_move(stmt: b.Stmt, is_certain: bool) -> bool:
        if (dest := written(stmt)) and dest.name in pinned(function):
            return False
        if type(stmt) is b.Assign and is_arithmetic(stmt):
            return is_certain or not may_trap(stmt.value)
        if type(stmt) is b.Assign and type(load := stmt.value) is b.Load:
            is_safe = is_certain or is_in_bounds(load, function, unit)
            return is_safe and not load.volatile and not memory.reads(stmt) & overwritten
        if type(stmt) is b.Call:
            is_same = memory.effects(stmt).is_pure and not memory.reads(stmt) & overwritten
            return is_certain and is_same
        return is_certain and is_check(stmt)

    moved: list[b.Stmt] = []
    is_clean = True  # Nothing so far can be seen, stop the program or go on for ever.
    ways_out = []
    for label in labels:
        is_certain = all(flow.dominates(label, latch) for latch in loop.latches) and not ways_out
        body = []
        for stmt in blocks[label].body:
            if varying.isdisjoint(reads(stmt)) and can_move(stmt, is_certain and is_clean):
                moved.append(stmt)
                if dest := written(stmt):
                    varying.remove(dest.name)
            else:
                body.append(stmt)
                is_clean = is_clean and is_quiet(stmt, memory)
        blocks[label] = with_body(blocks[label], body)
        ways_out += [
            after
            for after in flow.successors[label]
            if after not in loop.blocks or flow.rank[after] <= flow.rank[label]
        ]
    (before,) = entries(function, loop)
    blocks[before] = with_body(blocks[before], [*blocks[before].body, *moved])


def is_quiet(stmt: b.Stmt, memory: Memory) -> bool:
    if type(stmt) is b.Call:
        effects = memory.effects(stmt)
        return not (effects.acts or effects.checks or effects.lingers)
    return not is_check(stmt) and not getattr(access(stmt), "volatile", False)
