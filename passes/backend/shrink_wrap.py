"""Make the frame only on the paths that need it.

fib:  (prelude)                   fib:
      cmpl $2, %edi                     cmpl $2, %edi
      jl small            =>            jl small
      call fib ...                      (prelude)
small: (conclusion) ret                 call fib ...
                                  small: ret
"""

from __future__ import annotations

from languages.kit import fresh, rewrite
from languages.machine import Reached
from languages.machine.effects import graph, needs_frame, redirect
from languages.machine.forms import BasicBlock, Procedure
from languages.targets import target_record

MOST_PRELUDES = 4


@rewrite(Reached, Reached)
def shrink_wrap(procedure: Procedure) -> Procedure:
    flow, frame = graph(procedure), procedure.frame
    assert frame is not None
    if needs_frame(procedure.blocks[0], frame):
        return procedure
    framed = flow.reachable([b.label for b in procedure.blocks if needs_frame(b, frame)])
    bare = [label for label in flow.order if label not in framed]
    entrances = {s: fresh("prelude") for b in bare for s in flow.successors[b] if s in framed}
    if not 0 < len(entrances) <= MOST_PRELUDES:
        return procedure
    cold = {block.label for block in procedure.blocks if block.cold}
    blocks = [
        block
        if block.label in framed
        else block.set(body=[redirect(i, entrances) for i in block.body])
        for block in procedure.blocks
    ]
    blocks += [
        BasicBlock(new, [target_record().jump_to(old)], old in cold)
        for old, new in entrances.items()
    ]
    return procedure.set(blocks=blocks, frame=frame.set(opened_in=list(entrances.values())))
