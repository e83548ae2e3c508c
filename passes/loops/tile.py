"""Cut a nest that walks both rows and columns into strips, whose cache lines last from row to row.

for i in 0 .. n:                     for s in 0, 256, .. m:
    for j in 0 .. m:         =>          for i in 0 .. n:
        b[i][j] = a[j][i]                    for j in s .. min(s + 256, m):
                                                 b[i][j] = a[j][i]
"""

from __future__ import annotations

from languages.blocks.forms import Block, Int
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.nests import as_nest
from passes.editing.loop_optimization import loop_optimization
from passes.editing.strips import in_strips

WIDTH = 256  # So many lines fit in the first cache, and so long a row can still be prefetched.


@loop_optimization(height=2)
def tile(loop: CountedLoop) -> list[Block] | None:
    nest = as_nest(loop)
    if not nest or not (nest.count(near_in="outer") and nest.count(near_in="inner")):
        return None
    is_short = type(nest.repeats) is Int and 0 <= nest.repeats.value < 2 * WIDTH
    return None if is_short else in_strips(nest, WIDTH)
