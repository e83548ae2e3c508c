"""Pass on to the next few rounds what this one stores, instead of loading it back.

loop(i):  x = a[i - 1]                 loop(i, x):  y = f(x)
          y = f(x)             =>                   a[i] = y
          a[i] = y                                  ... goto loop(i + 1, y)
"""

from __future__ import annotations

from itertools import takewhile

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.types import SIZE, loaded
from passes.analysis.flow.effects import access, is_removable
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
    """What the only store to the load's array stores, how many rounds before, and the stride."""
    stride = loop.stride(load.address)
    if type(stride) is not b.Int or abs(stride.value) < SIZE[load.kind]:
        return None
    stores = [(x.label, s) for x in loop.blocks for s in x.body if type(s) is b.Store]
    read = loop.place(load)
    for label, store in stores:
        filled = loop.place(store)
        rounds, excess = divmod(filled.start - read.start, stride.value)
        if (
            read.terms != filled.terms
            or excess
            or store.volatile
            or not loop.runs_every_round(label)
        ):
            continue
        # The cells in between exist if the first round is sure to get to its store.
        is_sure = loop.exit and all(is_removable(s) or type(s) is b.Store for s in loop.statements)
        is_whole = store.kind == load.kind == loaded(load.kind) != "value"
        if is_whole and 0 < rounds <= (FURTHEST if is_sure else 1):
            objects = loop.memory.objects(load.address)
            writers = [s for s in loop.statements if loop.memory.writes(s) & objects]
            return (store.value, rounds, stride.value) if writers == [store] else None
    return None
