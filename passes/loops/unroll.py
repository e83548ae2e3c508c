"""Loop unrolling: do four iterations of a very short loop for each test of its counter.

    goto loop(@a)                                 ...
    loop(p):                                      groups(r, left) {role=fast}:
      i32[p] = 0                                    i32[r] = 0
      q = p + 4                             =>*     i32[r + 4] = 0
      if q ult end goto loop(q) else done           i32[r + 8] = 0
    done: return                                    i32[r + 12] = 0
                                                    ...
                                                  rest(p) {role=remainder}:
                                                    i32[p] = 0
                                                    ...

The original loop does the last few. See Dongarra and Hinds, "Unrolling Loops in FORTRAN", 1979.
"""

from __future__ import annotations

from languages.blocks import forms as b
from passes.analysis.loops.counting import CountedLoop
from passes.editing.fast_loops import FastLoop
from passes.editing.loop_optimization import loop_optimization
from passes.editing.unrolling import is_plain_loop, write_copies

COPIES = 4
LEAST_ITERATIONS = 80
LONGEST_BODY = 16


@loop_optimization()
def unroll(loop: CountedLoop) -> list[b.Block] | None:
    if len(loop.header.body) > LONGEST_BODY or not is_plain_loop(loop):
        return None
    if (
        not loop.count or loop.is_shorter_than(LEAST_ITERATIONS) or loop.is_ragged
    ):  # Two ends to mispredict.
        return None
    fast = FastLoop(loop, loop.count, COPIES)
    return fast.finish(write_copies(fast, [loop.header.body] * COPIES))
