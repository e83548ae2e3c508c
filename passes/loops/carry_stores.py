"""Pass to the next round what this one stores, instead of loading it back.

loop(i):  x = a[i - 1]                 loop(i, x):  y = f(x)
          y = f(x)             =>                   a[i] = y
          a[i] = y                                  ... goto loop(i + 1, y)
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.types import SIZE, loaded
from passes.analysis.counting import CountedLoop, loop_optimization
from passes.analysis.effects import access, is_removable


@loop_optimization()
def carry_stores(loop: CountedLoop) -> list[b.Block] | None:
    carried: dict[b.Assign, b.Store] = {}
    firsts = []
    for stmt in loop.header.body:
        if not is_removable(stmt):
            break
        load = access(stmt)
        if type(stmt) is b.Assign and type(load) is b.Load and (store := feeding_store(load, loop)):
            carried[stmt], first = store, b.Address(loop.first_address(load.address))
            firsts.append(loop.setup.let(load.set(address=first)))
    if not carried:
        return None
    blocks = loop.carrying([stmt.dest for stmt in carried], [s.value for s in carried.values()])
    blocks[0] = blocks[0].set(body=[stmt for stmt in blocks[0].body if stmt not in carried])
    return loop.restarted([*loop.starts, *firsts], blocks)


def feeding_store(load: b.Load, loop: CountedLoop) -> b.Store | None:
    """The loop's only store to the load's array, if it always fills the cell that is read next."""
    stride = loop.stride(load.address)
    if type(stride) is not b.Int or abs(stride.value) < SIZE[load.kind]:
        return None
    objects = loop.memory.objects(load.address)
    writers = [(x, s) for x in loop.blocks for s in x.body if loop.memory.writes(s) & objects]
    if len(writers) != 1:
        return None
    ((block, store),) = writers
    if type(store) is not b.Store or store.volatile or not loop.runs_every_round(block.label):
        return None
    read, filled = loop.place(load), loop.place(store)
    is_next = read.terms == filled.terms and filled.start - read.start == stride.value
    return store if is_next and store.kind == load.kind == loaded(load.kind) != "value" else None
