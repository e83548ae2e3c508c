"""A loop's preheader is the one block outside it that leads to its header, and nowhere else."""

from __future__ import annotations

from languages.analysis.graph import Loop
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.forms import Block, Function, Jump, Var
from languages.kit import fresh
from passes.editing.edits import retarget, with_blocks


def entries(function: Function, loop: Loop) -> list[str]:
    return [p for p in graph(function).predecessors[loop.header] if p not in loop.latches]


def preheader(function: Function, loop: Loop) -> Block | None:
    first, *others = entries(function, loop)
    block = blocks_by_label(function)[first]
    return block if not others and type(block.end) is Jump else None


def with_preheaders(function: Function) -> Function:
    """Give each loop a preheader. The loops of the result are those of its own `graph`."""
    blocks = dict(blocks_by_label(function))
    for loop in graph(function).loops:
        if preheader(function, loop) is None:
            header, label = blocks[loop.header], fresh("before")
            params = [Var(fresh(param.name), param.type) for param in header.params]
            jump = Jump(loop.header, params, at=header.at)
            blocks[label] = Block(label, [], jump, params, header.cold, at=header.at)
            for source in entries(function, loop):
                blocks[source] = retarget(blocks[source], {loop.header: label})
    return with_blocks(function, blocks.values())
