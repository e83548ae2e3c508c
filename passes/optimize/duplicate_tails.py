"""Copy the end of a loop's round into the paths that would jump to it.

    yes:   x = x + 1; goto latch                yes:  x = x + 1; i = i + 1
    latch: i = i + 1                      =>          if i < n goto loop else done
           if i < n goto loop else done

Each path then takes one jump in a round, not two. This comes after SSA, where a copy is free.
"""

from __future__ import annotations

from languages.blocks import Blocks
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.forms import Block, Branch, Function, Jump
from languages.kit import rewrite
from passes.analysis.editing import with_blocks
from passes.analysis.effects import is_arithmetic

LARGEST_TAIL = 3  # Statements.


@rewrite(Blocks, Blocks)
def duplicate_tails(function: Function) -> Function:
    blocks, flow = blocks_by_label(function), graph(function)
    changed = []
    for loop in flow.loops:
        for tail in [blocks[label] for label in loop.latches if label != loop.header]:
            sources = [blocks[label] for label in flow.predecessors[tail.label]]
            jumping = [each for each in sources if type(each.end) is Jump and not each.cold]
            if is_small(tail) and len(jumping) > 1:  # One of them can fall into it.
                changed += [
                    each.set(body=[*each.body, *tail.body], end=tail.end) for each in jumping
                ]
    return with_blocks(function, changed)


def is_small(tail: Block) -> bool:
    return (
        type(tail.end) is Branch
        and len(tail.body) <= LARGEST_TAIL
        and all(map(is_arithmetic, tail.body))
    )
