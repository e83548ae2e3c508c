"""Do four rounds of a very short loop for each test of its counter.

    loop(i):  f(i)                            fast(i, left):  f(i); f(i + 1); f(i + 2); f(i + 3)
              ... goto loop(i + 1)     =>                     ... goto fast(i + 4, left - 1)
                                              rest(i):        the loop, for up to three rounds

Each copy's counters are worked out from the group's, so that they fold into its addresses.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.operands import substitute
from passes.analysis.flow.effects import access, is_speculable, with_address
from passes.analysis.loops.counting import CountedLoop
from passes.editing.cloning import rename_statements
from passes.editing.fast_loops import FastLoop, is_finished
from passes.editing.loop_optimization import loop_optimization

COPIES = 4
LEAST_ROUNDS = 80
LONGEST_BODY = 16
LONGEST_STRIDE = 64  # In bytes. A longer one may not fit in an access's offset.


@loop_optimization()
def unroll(loop: CountedLoop) -> list[b.Block] | None:
    body = loop.header.body
    if len(loop.blocks) > 1 or len(body) > LONGEST_BODY or is_finished(loop) or not loop.limit:
        return None
    if not all(access(stmt) or is_speculable(stmt) for stmt in body) or not any(map(access, body)):
        return None
    if loop.is_shorter_than(LEAST_ROUNDS):
        return None
    fast = FastLoop(loop, COPIES)
    own = [fast.carry(loop.first(param), param.name, param.type) for param in loop.params]
    args: list[b.Atom] = list(own)
    shared: dict[b.Atom, b.Atom] = {}  # The first copy's addresses.
    for copy in range(COPIES):
        values = {param.name: arg for param, arg in zip(loop.params, args, strict=True)}
        for original, stmt in zip(body, rename_statements(body, values), strict=True):
            reached = access(original)
            stride = loop.stride(reached.address) if reached else None
            if reached and type(stride) is b.Int and abs(stride.value) <= LONGEST_STRIDE:
                base, offset = reached.address.base, reached.address.offset + copy * stride.value
                base = shared.setdefault(base, substitute(base, values))
                stmt = with_address(stmt, b.Address(base, offset))
            fast.body.append(stmt)
        args = list(substitute(loop.back, values).args)
        for index, param in enumerate(loop.params):
            if type(step := loop.step(param)) is b.Int:
                args[index] = fast.body.op("add", own[index], (copy + 1) * step.value)
    fast.nexts.update(zip(own, args, strict=True))
    return fast.finish(values)
