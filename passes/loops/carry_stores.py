"""Predictive commoning: pass on what an iteration stores, instead of loading it back in the next.

    goto loop(@a)                                first = i32[@a]
    loop(p):                                     goto again(@a, first)
      x = i32[p]                                 again(p, x):
      y = x * 3                                    y = x * 3
      i32[p + 4] = y                       =>*     i32[p + 4] = y
      q = p + 4                                    q = p + 4
      if q != end goto loop(q) else done           if q != end goto again(q, y) else done
    done: return                                 done: return

A value that is loaded two or three iterations later waits in a queue of parameters, which loads
before the loop fill at first. A total at a fixed address is passed on too, where other loads may
read it and so the store has to stay. It is also called scalar replacement (Callahan, Carr and
Kennedy, "Improving Register Allocation for Subscripted Variables", 1990).
"""

from __future__ import annotations

from collections import defaultdict
from itertools import takewhile
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.types import SIZE, loaded
from passes.analysis.flow.effects import access, is_removable_or_store
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.walks import Walk, exact_walk, may_conflict
from passes.analysis.memory.addresses import are_apart, may_overlap
from passes.editing.emitting import as_loaded
from passes.editing.expander import Expander
from passes.editing.loop_edits import carrying, restarted
from passes.editing.loop_optimization import loop_optimization

LONGEST_QUEUE = 3  # Each place takes a register.


class Feed(NamedTuple):
    """A load gets this value, which was stored so many iterations before."""

    value: b.Atom
    delay: int


@loop_optimization()
def carry_stores(loop: CountedLoop) -> list[b.Block] | None:
    if b.Store not in map(type, loop.statements):
        return None
    setup, replaced = Expander(), dict[b.Stmt, b.Stmt]()
    firsts: list[b.Atom] = []
    nexts: dict[b.Var, b.Atom] = {}
    stores: list[b.Store] = []
    for stmt in takewhile(is_removable_or_store, loop.header.body):
        stores += [stmt] if type(stmt) is b.Store else []
        load = access(stmt)
        if type(stmt) is not b.Assign or type(load) is not b.Load:
            continue
        if any(may_conflict(load, store, loop.memory) for store in stores):
            continue
        if (walk := exact_walk(loop, load)) and (feed := feeding(walk, loop)):
            queue = [temporary(stmt.dest.type, "queue") for _ in range(feed.delay)]
            nexts.update(zip(queue, [*queue[1:], feed.value], strict=True))
            for ahead in range(feed.delay):
                address = b.Address(setup.value(walk.first), ahead * walk.stride.constant)
                firsts.append(setup.let(load.set(address=address)))
            replaced[stmt] = stmt.set(value=as_loaded(queue[0], load.kind))
    if not replaced:
        return None
    header, *rest = carrying(loop, nexts)
    header = header.set(body=[replaced.get(stmt, stmt) for stmt in header.body])
    return restarted(loop, setup, [*loop.starts.values(), *firsts], [header, *rest])


def feeding(walk: Walk, loop: CountedLoop) -> Feed | None:
    """What was last stored in the cell that a load is about to read."""
    load, stride = walk.access, walk.stride.number
    if load.kind == "value":
        return None
    if stride == 0:
        return last_stored(walk, loop)
    if stride is None or abs(stride) < walk.size:
        return None
    objects, read = loop.memory.objects(load.address), loop.place(load)
    ahead: dict[int, list[tuple[str, b.Store]]] = defaultdict(list)  # The stores, by their delay.
    for block in loop.blocks:
        for stmt in block.body:
            if not loop.memory.writes(stmt) & objects:
                continue
            if type(stmt) is b.Store and are_apart(stmt.address.zone, read.zone):
                continue
            if type(stmt) is not b.Store or stmt.volatile or not are_alike(stmt, load):
                return None
            written = loop.place(stmt)
            delay, excess = divmod(written.start - read.start, stride)
            if written.terms != read.terms or excess:
                return None
            if delay > 0:
                ahead[delay].append((block.label, stmt))
    # The cells that fill a queue exist if the first iteration gets to the store beyond them.
    if not ahead or (delay := min(ahead)) > (LONGEST_QUEUE if loop.runs_to_its_count else 1):
        return None
    (label, store), *rivals = ahead[delay]
    return Feed(store.value, delay) if loop.runs_every_iteration(label) and not rivals else None


def last_stored(walk: Walk, loop: CountedLoop) -> Feed | None:
    """What every iteration leaves in a fixed cell, if nothing may overwrite it after that."""
    load = walk.access
    objects, read = loop.memory.objects(load.address), loop.place(load)
    stmts = [(stmt, block.label) for block in loop.blocks for stmt in block.body]
    for stmt, label in reversed(stmts) if loop.is_acyclic else ():
        if not loop.memory.writes(stmt) & objects:
            continue
        if type(stmt) is not b.Store or stmt.volatile:
            return None
        if may_overlap(loop.place(stmt), read):
            is_same = are_alike(stmt, load) and loop.place(stmt) == read
            return Feed(stmt.value, 1) if is_same and loop.runs_every_iteration(label) else None
    return None


def are_alike(store: b.Store, load: b.Load | b.Store) -> bool:
    """They differ at most in the sign of a narrow cell."""
    return SIZE[store.kind] == SIZE[load.kind] and loaded(store.kind) == loaded(load.kind)
