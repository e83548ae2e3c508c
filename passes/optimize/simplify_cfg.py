"""Tidy the control-flow graph: jump past empty blocks, and join a block to its only predecessor.

           if x < y goto b else c                 call @print(x)
    b:     goto d(x)                      =>      return
    c:     goto d(x)
    d(z):  call @print(z); return

This is the algorithm Clean (Cooper and Torczon, "Engineering a Compiler", chapter 10).
"""

from __future__ import annotations

from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.forms import Atom, Branch, Function, Jump, Stmt
from languages.blocks.operands import map_jumps, reads, substitute
from passes.analysis.flow.definitions import in_order, use_counts
from passes.editing.edits import bind, substitute_all, with_blocks
from passes.editing.optimization import optimization


@optimization
def simplify_cfg(function: Function) -> Function:
    return join_chains(skip_empty_blocks(function))


def skip_empty_blocks(function: Function) -> Function:
    blocks = dict(blocks_by_label(function))
    empty: set[str] = set()

    def skip(jump: Jump) -> Jump:
        if jump.label not in empty:
            return jump
        target = blocks[jump.label]
        values = {param.name: arg for param, arg in zip(target.params, jump.args, strict=True)}
        return substitute(target.end, values)  # type: ignore[return-value]

    # Successors first, so one step skips a whole run. Latches come before their headers, which
    # is why a loop keeps its header.
    flow = graph(function)
    for block in reversed(in_order(function)):
        end = block.end
        if not empty.isdisjoint(flow.successors[block.label]):
            end = map_jumps(end, skip)
        if type(end) is Branch and end.then == end.otherwise:
            end = end.then
        if type(end) is Jump and not block.body and not flow.is_reentered(block.label):
            passed_on = reads(block.end)
            # If a cold block is the only way on, joining the two will keep the hint.
            warns = block.cold and len(flow.predecessors[flow.successors[block.label][0]]) == 1
            if not warns and all(
                use_counts(function)[p.name] == passed_on.count(p.name) for p in block.params
            ):
                empty.add(block.label)
        if end is not block.end:
            blocks[block.label] = block.set(end=end)
    return with_blocks(function, blocks.values())


def join_chains(function: Function) -> Function:
    blocks, predecessors = blocks_by_label(function), graph(function).predecessors
    values: dict[str, Atom] = {}
    joined, absorbed = [], set()
    for block in in_order(function):
        if block.label in absorbed:
            continue
        more: list[Stmt] = []
        end, cold = block.end, block.cold
        while type(end) is Jump and len(predecessors[end.label]) == 1:
            following = blocks[end.label]
            absorbed.add(following.label)
            more += bind(following.params, substitute(end, values).args, values)
            more += following.body
            end, cold = following.end, cold or following.cold
        if end is not block.end:
            joined.append(block.set(body=[*block.body, *more], end=end, cold=cold))
    return substitute_all(with_blocks(function, joined), values)
