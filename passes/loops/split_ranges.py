"""Split a loop where a test of its counter changes sides, so that neither part needs the test.

for i in 0 .. n:                    for i in 0 .. min(n, k):  a
    if i < k: a else: b     =>      for i in k .. n:          b
"""

from __future__ import annotations

from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.arithmetic import NEGATED, SWAPPED
from languages.blocks.builder import temporary
from languages.kit import fresh
from passes.analysis.loops.counting import CountedLoop
from passes.editing.checks import Check, checking
from passes.editing.cloning import copy_blocks
from passes.editing.loop_optimization import loop_optimization

LARGEST_LOOP = 120
LARGEST_FUNCTION = 400  # In blocks.


class Split(NamedTuple):
    """The first rounds are those for which `counter test point` holds, and take `early`."""

    block: b.Block
    test: b.Test
    point: b.Atom
    early: b.Jump
    late: b.Jump


@loop_optimization(times=4)
def split_ranges(loop: CountedLoop) -> list[b.Block] | None:
    if loop.size > LARGEST_LOOP or len(loop.function.blocks) > LARGEST_FUNCTION:
        return None
    if not loop.limit or not loop.guarded or not loop.never_wraps(loop.guarded):
        return None
    splits = (find_split(block, loop) for block in loop.blocks if block is not loop.latch)
    if not (split := next(filter(None, splits), None)):
        return None
    test, counter, bound, step = loop.limit
    start, setup = loop.first(loop.guarded), loop.setup
    # The first part stops at the point, or one beyond it, unless the loop's own bound comes first.
    beyond = setup.op("add", split.point, step * (split.test != test))
    stop = setup.atom(b.Select(test, split.point, bound, beyond, bound))
    late, labels = copy_blocks(decided(loop.blocks, split.block, split.late))
    second = labels[loop.header.label]
    between, first = fresh("between"), fresh(loop.header.label)
    stopped = b.Jump(between, [stop if arg == counter else arg for arg in loop.back.args])
    shortened = b.Branch(test, counter, stop, loop.back, stopped)
    early = decided(decided(loop.blocks, loop.latch, shortened), split.block, split.early)
    ways = b.Jump(first, loop.starts), b.Jump(between, loop.starts)
    entry, _ = checking([Check(test, start, stop)], *ways)
    params = [temporary(param.type, param.name) for param in loop.params]
    reached = params[loop.index[loop.guarded.name]]
    guard = b.Branch(test, reached, bound, b.Jump(second, params), loop.onward)
    return [
        loop.entered(entry),
        *loop.relabelled(first, early),
        b.Block(between, [], guard, params),
        *late,
    ]


def decided(blocks: list[b.Block], changed: b.Block, end: b.End) -> list[b.Block]:
    return [block.set(end=end) if block is changed else block for block in blocks]


def find_split(block: b.Block, loop: CountedLoop) -> Split | None:
    end = block.end
    if type(end) is not b.Branch or not {end.then.label, end.otherwise.label} <= loop.loop.blocks:
        return None
    test, counter, point = end.test, end.left, end.right
    if point == loop.guarded:
        test, counter, point = SWAPPED[test], point, counter
    if counter != loop.guarded or not loop.is_outside(point):
        return None
    assert loop.limit
    strict: b.Test = loop.limit.test
    loose = NEGATED[SWAPPED[strict]]
    for each, early, late in (
        (test, end.then, end.otherwise),
        (NEGATED[test], end.otherwise, end.then),
    ):
        if each == "eq" and point == loop.first(counter):
            return Split(block, loose, point, early, late)
        if each in (strict, loose):
            return Split(block, each, point, early, late)
    return None
