"""Writing out a loop of one block several times, as the body of a fast loop.

Each copy's addresses and induction variables are worked out from the first copy's, so that no copy
waits for the one before.
"""

from __future__ import annotations

from collections.abc import Sequence

from languages.blocks import forms as b
from languages.blocks.operands import substitute
from passes.analysis.flow.effects import access, is_speculable, with_address
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.walks import exact_walk
from passes.editing.cloning import rename_statements
from passes.editing.fast_loops import FastLoop

LONGEST_STRIDE = 64  # In bytes. A longer one may not fit in an access's offset.


def is_plain_loop(loop: CountedLoop) -> bool:
    """It is one block of arithmetic and accesses, and no pass has made it as it is."""
    body = loop.header.body
    if len(loop.blocks) > 1 or loop.header.role:
        return False
    return all(access(stmt) or is_speculable(stmt) for stmt in body) and any(map(access, body))


def write_copies(fast: FastLoop, bodies: Sequence[Sequence[b.Stmt]]) -> dict[str, b.Atom]:
    """A body is the loop's, perhaps with other arithmetic. Returns the last copy's names."""
    loop = fast.loop
    own = {param: fast.carry(start, param.name, param.type) for param, start in loop.starts.items()}
    copies: list[dict[str, b.Atom]] = []  # Each copy's names for the loop's variables.
    args = dict[b.Var, b.Atom](own)
    for number, body in enumerate(bodies):
        copies.append({param.name: arg for param, arg in args.items()})
        for original, stmt in zip(body, rename_statements(body, copies[-1]), strict=True):
            reached = access(original)
            if reached and (stride := short_stride(loop, reached)) is not None:
                first_base = substitute(reached.address.base, copies[0])
                offset = reached.address.offset + number * stride
                stmt = with_address(stmt, b.Address(first_base, offset))
            fast.body.append(stmt)
        for param, following in loop.nexts.items():
            values = loop.recurrence(param)
            if values and values.step.number is not None:
                args[param] = fast.body.op("add", own[param], (number + 1) * values.step.number)
            else:
                args[param] = substitute(following, copies[-1])
    fast.nexts.update({own[param]: arg for param, arg in args.items()})
    return copies[-1]


def short_stride(loop: CountedLoop, reached: b.Load | b.Store) -> int | None:
    walk = exact_walk(loop, reached)
    stride = walk.stride.number if walk else None
    return stride if stride is not None and abs(stride) <= LONGEST_STRIDE else None
