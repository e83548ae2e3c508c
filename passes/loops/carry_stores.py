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
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.types import SIZE, loaded
from passes.analysis.flow.effects import is_removable_or_store
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.walks import Walk, can_be_checked, exact_walk, may_conflict
from passes.analysis.memory.addresses import are_apart, may_overlap
from passes.analysis.memory.speculation import harmless_address
from passes.editing.edits import with_body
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
    for stmt, load in unspoiled_loads(loop):
        if not (walk := exact_walk(loop, load)) or not (feed := feeding(walk, loop)):
            continue
        if first_values := loaded_ahead(stmt, walk, feed.delay, loop, setup):
            queue = [temporary(stmt.dest.type, "queue") for _ in range(feed.delay)]
            nexts.update(zip(queue, [*queue[1:], feed.value], strict=True))
            firsts += first_values
            replaced[stmt] = stmt.set(value=as_loaded(queue[0], load.kind))
    if not replaced:
        return None
    blocks = [with_body(x, [replaced.get(s, s) for s in x.body]) for x in carrying(loop, nexts)]
    return restarted(loop, setup, [*loop.starts.values(), *firsts], blocks)


def unspoiled_loads(loop: CountedLoop) -> Iterator[tuple[b.Assign, b.Load]]:
    """Those that come before any call of their iteration, and any store that may concern them."""
    stores: list[b.Store] = []
    for stmt in takewhile(is_removable_or_store, loop.statements if loop.is_acyclic else ()):
        if type(stmt) is b.Store:
            stores.append(stmt)
        elif type(stmt) is b.Assign and type(load := stmt.value) is b.Load:
            is_spoiled = any(may_conflict(load, store, loop.memory) for store in stores)
            yield from [] if is_spoiled else [(stmt, load)]


def loaded_ahead(
    stmt: b.Assign, walk: Walk, count: int, loop: CountedLoop, setup: Expander
) -> list[b.Atom]:
    """What so many first iterations would load. Nothing, if they might not and it could fault."""
    assert type(load := walk.access) is b.Load
    is_sure, values = stmt in loop.header.body, list[b.Atom]()
    if not is_sure and (walk.stride.number == 0 or not can_be_checked(loop, load)):
        return []  # A fixed cell that is seldom read is not worth a register.
    for ahead in range(count):
        wanted = b.Address(setup.value(walk.first), ahead * walk.stride.constant)
        if address := wanted if is_sure else harmless_address(load, loop.memory, setup, wanted):
            values.append(setup.let(load.set(address=address)))
    return values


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
