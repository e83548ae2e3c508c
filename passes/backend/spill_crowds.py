"""Where very many variables are live at once, give the least used their homes at once.

movl $1, x.1                      movl $1, home[-8]
...5,000 more, all live...   =>   ...

Few of them could have a register anyway, and the interference graph grows as the square of the
crowd. These homes have negative offsets, which leaves the others to `assign-homes`.

Lowering register pressure before colouring is known as pre-spilling (Hack, Grund and Goos, Register
Allocation for Programs in SSA-Form, 2006).
"""

from __future__ import annotations

from languages.blocks.types import SIZE, round_up
from languages.kit import rewrite
from languages.machine import Selected
from languages.machine.effects import effect, place, places_in
from languages.machine.flow import liveness
from languages.machine.forms import Home, Procedure
from languages.machine.operands import map_blocks, map_operands, variables
from passes.backend.weights import frequencies, weights

CROWD = 80


@rewrite(Selected, Selected)
def spill_crowds(procedure: Procedure) -> Procedure:
    known = variables(procedure)
    if len(known) <= CROWD or not (spilled := crowded_out(procedure)):
        return procedure
    homes: dict[str | None, Home] = {}
    used = 0
    for name in spilled:
        size = SIZE[known[name].type]
        used = round_up(used + size, size)
        homes[name] = Home(-used, known[name].type)
    return map_blocks(
        procedure,
        lambda block: [map_operands(i, lambda arg: homes.get(place(arg), arg)) for i in block.body],
    )


def crowded_out(procedure: Procedure) -> dict[str, None]:
    known, after = variables(procedure), liveness(procedure)
    weight: dict[str, float] = {}
    spilled: dict[str, None] = {}
    spilled_bits = 0
    for block in procedure.blocks:
        if after.after.get(block.label, 0).bit_count() + len(places_in(block).read) <= CROWD:
            continue
        live = set(after.members(after.after.get(block.label, 0) & ~spilled_bits))
        for instr in reversed(list(block.body)):
            if len(live) > CROWD:
                weight = weight or weights(procedure, frequencies(procedure))
                best_first = sorted(live & known.keys(), key=lambda name: (-weight[name], name))
                losers = best_first[CROWD // 2 :]
                spilled.update(dict.fromkeys(losers))
                spilled_bits |= after.bits(losers)
                live.difference_update(losers)
            reads, writes = effect(instr)
            live.difference_update(writes)
            live.update([name for name in reads if name not in spilled])
    return spilled
