"""Declaring a pass from SSA to SSA by what it does to one loop."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import is_
from typing import Any

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.flow import graph
from languages.kit import Pass, here
from languages.kit.shares import Reach
from languages.ssa import SSA
from passes.analysis.flow.effects import pinned
from passes.analysis.loops.counting import CountedLoop, counted_loop
from passes.analysis.loops.shape import has_own_latch
from passes.editing.edits import with_blocks
from passes.editing.optimization import each_function
from passes.editing.repair import repair_ssa

LARGEST_LOOP = 1000  # In statements. Beyond that, what an iteration costs is all that matters.
MANY_LOOPS = 100  # In a function with more, one that is in no other is not worth its compile time.

Result = Sequence[b.Block | b.Storage] | None
Improvement = Callable[[CountedLoop], Result]


def loop_optimization(*, height: int = 1, times: int = 1) -> Callable[[Improvement], Pass]:
    """Declare a pass that gives new blocks for a loop, or None. They may assign a variable twice.

    With them may come storage for the function's frame.
    It sees the loops with at most `height` levels, inner ones first, and again, up to `times`
    times in all, those that have changed.
    """

    def declare(improve: Improvement) -> Pass:
        def run(function: b.Function, unit: b.Unit) -> b.Function:
            left_alone: dict[str, list[b.Block]] = {}

            def unless_seen(loop: CountedLoop) -> Result:
                seen = left_alone.get(loop.header.label, [])
                if len(seen) == len(loop.blocks) and all(map(is_, seen, loop.blocks)):
                    return None
                left_alone[loop.header.label] = loop.blocks
                return improve(loop)

            for _ in range(times):
                before, function = function, improve_loops(function, unit, unless_seen, height)
                if function is before:
                    break
            return function

        declared: Any = improve
        return Pass(declared, each_function(run), SSA, SSA, (), Reach.SUMMARIES)

    return declare


def improve_loops(
    function: b.Function, unit: b.Unit, improve: Improvement, height: int
) -> b.Function:
    if not graph(function).loops or pinned(function):
        return function
    blocks: list[b.Block] = []
    storage = list(function.storage)
    heights: dict[Loop, int] = {}
    loops = graph(function).loops
    for loop in reversed(loops):
        heights[loop] = 1 + max([heights[child] for child in loop.children], default=0)
        is_minor = len(loops) > MANY_LOOPS and not (loop.parent or loop.children)
        if heights[loop] > height or is_minor or not has_own_latch(loop):
            continue
        counted = counted_loop(function, loop, unit)
        here.at = counted.latch.end.at
        if counted.size <= LARGEST_LOOP and not counted.header.cold and (new := improve(counted)):
            blocks += [each for each in new if type(each) is b.Block]
            storage += [each for each in new if type(each) is b.Storage]
            heights[loop] = height  # The loops around it wait until next time.
    if not blocks:
        return function
    result = repair_ssa(with_blocks(function, blocks))
    return result.set(storage=storage) if len(storage) > len(function.storage) else result
