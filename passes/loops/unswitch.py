"""Make a test that a loop does not change once, before it, and keep a loop for each outcome.

loop:  a; if flag goto b else c             if flag goto one else other
       ...                         =>       one:    a; b; ... goto one
                                            other:  a; c; ... goto other
"""

from __future__ import annotations

from languages.blocks import forms as b
from passes.analysis.flow.definitions import definition
from passes.analysis.loops.counting import CountedLoop
from passes.editing.cloning import copy_blocks
from passes.editing.loop_optimization import loop_optimization

LARGEST_LOOP = 100
LARGEST_FUNCTION = 400  # In blocks.
MOST_TESTS = 5  # With more, the copies would multiply and still have some left.


@loop_optimization(times=4)
def unswitch(loop: CountedLoop) -> list[b.Block] | None:
    if loop.size > LARGEST_LOOP or len(loop.function.blocks) > LARGEST_FUNCTION:
        return None
    tests = [test for block in loop.blocks if (test := fixed_test(block, loop))]
    if not 0 < len(set(tests)) <= MOST_TESTS or loop.has_calls:
        return None
    chosen, blocks, entries = tests[0], [], []
    for side in ("then", "otherwise"):
        decided = [
            block.set(end=getattr(block.end, side)) if fixed_test(block, loop) == chosen else block
            for block in loop.blocks
        ]
        copies, labels = copy_blocks(decided)
        blocks += copies
        entries.append(b.Jump(labels[loop.header.label], loop.starts))
    return [loop.entered(b.Branch(*chosen, *entries)), *blocks]


def fixed_test(block: b.Block, loop: CountedLoop) -> tuple[b.Test, b.Atom, b.Atom] | None:
    end = block.end
    if type(end) is not b.Branch or not (loop.is_outside(end.left) and loop.is_outside(end.right)):
        return None
    # A local that the loop would not have looked at may be unset.
    sources = [definition(operand, loop.function) for operand in (end.left, end.right)]
    is_local = any(type(each) is b.Load and type(each.address.base) is b.Slot for each in sources)
    if is_local and not loop.runs_every_round(block.label):
        return None
    return end.test, end.left, end.right
