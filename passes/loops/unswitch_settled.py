"""Once a test has gone the way that leaves its operands alone, go on in a loop without it.

loop(j):  if j < n: ...; j = n            loop(j):  if j >= n goto settled
          rest                     =>               ...; j = n; rest; goto loop(j)
          goto loop(j)                    settled:  rest; goto settled
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.operands import jumps
from languages.kit import fresh
from passes.analysis.loops.counting import CountedLoop
from passes.editing.cloning import copy_blocks
from passes.editing.loop_optimization import loop_optimization

LARGEST_COPY = 40


@loop_optimization(height=2)
def unswitch_settled(loop: CountedLoop) -> list[b.Block] | None:
    header, end = loop.header, loop.header.end
    if type(end) is not b.Branch or not {end.then.label, end.otherwise.label} <= loop.loop.blocks:
        return None
    tested = [operand for operand in (end.left, end.right) if not loop.is_outside(operand)]
    if not tested or not all(operand in loop.params for operand in tested):
        return None
    for side, other in (("then", end.otherwise), ("otherwise", end.then)):
        blocks, same = follow(loop, header.set(end=getattr(end, side)))
        passed = zip(loop.params, loop.back.args, strict=True)
        kept = [param for param, arg in passed if same.get(arg, arg) == param]
        is_small = sum(len(block.body) + 1 for block in blocks) <= LARGEST_COPY
        if is_small and all(operand in kept for operand in tested):
            copies, labels = copy_blocks(blocks)
            unsettled = b.Block(fresh("unsettled"), header.body, other)
            choice = end.set(then=b.Jump(unsettled.label), otherwise=b.Jump(unsettled.label))
            choice = choice.set(**{side: b.Jump(labels[header.label], loop.params)})
            return [header.set(body=[], end=choice), unsettled, *copies]
    return None


def follow(loop: CountedLoop, header: b.Block) -> tuple[list[b.Block], dict[b.Atom, b.Atom]]:
    """The blocks that a round can reach from this header, and the parameters that are copies."""
    arriving: dict[str, list[b.Jump]] = {}
    reached, same = [], dict[b.Atom, b.Atom]()
    for block in [header, *loop.blocks[1:]]:
        if block is header or block.label in arriving:
            reached.append(block)
            is_join = not loop.flow.is_reentered(block.label)
            for index, param in enumerate(block.params if is_join else ()):
                args = [jump.args[index] for jump in arriving[block.label]]
                first, *others = [same.get(arg, arg) for arg in args]
                if all(other == first for other in others):
                    same[param] = first
            for jump in jumps(block.end):
                arriving.setdefault(jump.label, []).append(jump)
    return reached, same
