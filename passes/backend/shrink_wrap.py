"""Make the frame only on the paths that need it.

fib:  (prelude)                   fib:
      cmpl $2, %edi                     cmpl $2, %edi
      jl small            =>            jl small
      call fib ...                      (prelude)
small: (conclusion) ret                 call fib ...
                                  small: ret

This is shrink-wrapping (Chow, Minimizing Register Usage Penalty at Procedure Calls, 1988).
"""

from __future__ import annotations

from languages.kit import fresh, rewrite
from languages.machine import Reached
from languages.machine.flow import exits, graph, needs_frame, redirect
from languages.machine.forms import BasicBlock, Frame, Procedure
from languages.machine.tables import dispatches
from languages.targets import target_record

MOST_PRELUDES = 4
LONGEST_RETURN = 4  # In instructions.


@rewrite(Reached, Reached)
def shrink_wrap(procedure: Procedure) -> Procedure:
    flow, frame = graph(procedure), procedure.frame
    assert frame is not None
    if procedure.grows or needs_frame(procedure.blocks[0], frame):
        return procedure
    needy = [block for block in procedure.blocks if needs_frame(block, frame)]
    framed = flow.reachable([block.label for block in needy if not only_collects(block)])
    rejoining = [block.label for block in needy if block.label not in framed]
    framed.update([label for label in rejoining if flow.successors[label][0] in framed])
    # No prelude can go between a dispatch and its table.
    framed.update([b.label for b in procedure.blocks if dispatches(b) and exits(b)[0] in framed])
    bare = [label for label in flow.order if label not in framed]
    entrances = {s: s for label in bare for s in flow.successors[label] if s in framed}
    # A path that has needed no frame should not make one just to return.
    endings = [b for b in procedure.blocks if b.label in entrances and is_bare_return(b, frame)]
    copies = {block.label: fresh(block.label) for block in endings}
    entrances = {label: label for label in entrances if label not in copies}
    lent = [label for label in rejoining if label not in framed]
    if len(entrances) > MOST_PRELUDES or not needy or flow.entry in framed:
        return procedure
    blocks = [block.set(label=copies[block.label]) for block in endings]
    cold = {block.label for block in procedure.blocks if block.cold}
    for label in entrances:
        if not framed.isdisjoint(flow.predecessors[label]):
            entrances[label] = fresh("prelude")
            blocks.append(
                BasicBlock(entrances[label], [target_record().jump_to(label)], label in cold)
            )
    onward = entrances | copies
    blocks[:0] = [
        b if b.label in framed else b.set(body=[redirect(instr, onward) for instr in b.body])
        for b in procedure.blocks
    ]
    return procedure.set(blocks=blocks, frame=frame.set(opened_in=entrances.values(), lent_to=lent))


def is_bare_return(block: BasicBlock, frame: Frame) -> bool:
    return not exits(block) and len(block.body) <= LONGEST_RETURN and not needs_frame(block, frame)


def only_collects(block: BasicBlock) -> bool:
    """The slow path of a heap check, which leaves nothing in the frame for later blocks."""
    collects = any(instr.site and instr.site.collects for instr in block.body)
    return block.cold and collects and len(exits(block)) == 1
