"""Swap two nested loops if the inner one walks down columns and the outer one along rows.

    for j in 0 .. m:                       for i in 0 .. n:
        for i in 0 .. n:          =>           for j in 0 .. m:
            a[i][j] += b[i][j]                     a[i][j] += b[i][j]

What the dependence test cannot settle is tested before the nest, which is kept for when it fails.
"""

from __future__ import annotations

from languages.blocks.forms import Block
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.nests import as_nest
from passes.editing.loop_optimization import loop_optimization
from passes.editing.strips import in_strips


@loop_optimization(height=2)
def interchange(loop: CountedLoop) -> list[Block] | None:
    nest = as_nest(loop)
    if nest and nest.count(near_in="outer") > nest.count(near_in="inner"):
        return in_strips(nest, 1)
    return None
