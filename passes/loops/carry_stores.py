"""Pass on to the next few rounds what this one stores, instead of loading it back.

loop(i):  x = a[i - 1]                 loop(i, x):  y = f(x)
          y = f(x)             =>                   a[i] = y
          a[i] = y                                  ... goto loop(i + 1, y)
"""

from __future__ import annotations

from collections import defaultdict
from itertools import takewhile

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.types import SIZE, loaded
from passes.analysis.flow.effects import access, is_removable, is_removable_or_store
from passes.analysis.loops.counting import CountedLoop
from passes.editing.loop_optimization import loop_optimization

FURTHEST = 3  # In rounds. Each takes a register.


@loop_optimization()
def carry_stores(loop: CountedLoop) -> list[b.Block] | None:
    opening = takewhile(is_removable, loop.header.body)
    replaced, params, firsts, nexts = [], [], [], list[b.Atom]()
    for stmt in opening:
        load = access(stmt)
        if type(stmt) is b.Assign and type(load) is b.Load and (fed := feeding(load, loop)):
            value, rounds, stride = fed
            queue = [stmt.dest, *[temporary(stmt.dest.type, "ahead") for _ in range(rounds - 1)]]
            start = loop.first_address(load.address)
            for ahead in range(rounds):
                firsts.append(loop.setup.let(load.set(address=b.Address(start, ahead * stride))))
            replaced.append(stmt)
            params += queue
            nexts += [*queue[1:], value]
    if not replaced:
        return None
    blocks = loop.carrying(params, nexts)
    blocks[0] = blocks[0].set(body=[stmt for stmt in blocks[0].body if stmt not in replaced])
    return loop.restarted([*loop.starts, *firsts], blocks)


def feeding(load: b.Load, loop: CountedLoop) -> tuple[b.Atom, int, int] | None:
    """What was last stored in the load's cell, how many rounds before, and the stride."""
    stride = loop.stride(load.address)
    if type(stride) is not b.Int or abs(stride.value) < SIZE[load.kind]:
        return None
    if load.kind != loaded(load.kind) or load.kind == "value":
        return None
    objects, read = loop.memory.objects(load.address), loop.place(load)
    earlier: dict[int, list[tuple[str, b.Store]]] = defaultdict(list)  # By the rounds in between.
    for label, stmt in [(block.label, stmt) for block in loop.blocks for stmt in block.body]:
        if not loop.memory.writes(stmt) & objects:
            continue
        if type(stmt) is not b.Store or stmt.volatile or stmt.kind != load.kind:
            return None
        filled = loop.place(stmt)
        rounds, excess = divmod(filled.start - read.start, stride.value)
        if filled.terms != read.terms or excess:
            return None
        if rounds > 0:
            earlier[rounds].append((label, stmt))
    # The cells in between exist if the first round is sure to get to its store.
    is_sure = loop.exit and all(map(is_removable_or_store, loop.statements))
    if not earlier or (rounds := min(earlier)) > (FURTHEST if is_sure else 1):
        return None
    (label, store), *rivals = earlier[rounds]
    is_known = not rivals and loop.runs_every_round(label)
    return (store.value, rounds, stride.value) if is_known else None
