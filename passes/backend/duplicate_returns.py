"""Give each path its own copy of a short last block, so that a quick way out needs no frame.

movl $1, r                 movl $1, r
jmp done            =>     movl r, %eax
                           ret
"""

from __future__ import annotations

from languages.kit import rewrite
from languages.machine import Selected
from languages.machine.effects import destination, exits, map_blocks
from languages.machine.forms import BasicBlock, Instr, Procedure

SHORT = 5


@rewrite(Selected, Selected)
def duplicate_returns(procedure: Procedure) -> Procedure:
    endings = {
        block.label: list(block.body)
        for block in procedure.blocks[1:]
        if len(block.body) <= SHORT
        and not exits(block)
        and sum(bool(i.site) for i in block.body) == 1
    }

    def ended(block: BasicBlock) -> list[Instr]:
        *body, last = block.body
        ending = endings.get(destination(last) or "") if len(exits(block)) == 1 else None
        return [*body, *(ending or [last])]

    return map_blocks(procedure, ended) if endings else procedure
