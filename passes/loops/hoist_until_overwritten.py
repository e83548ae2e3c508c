"""Take out of a loop a load that one of its rounds may overwrite, and start again after that round.

for j in 0 .. n:                        while j < n:
    x = row[k]                 =>           x = row[k]
    row[j] = f(x)                           for j up to k, or if k is behind to n:
                                                row[j] = f(x)
"""

from __future__ import annotations

from itertools import takewhile

from languages.blocks import forms as b
from languages.blocks.types import SIZE, type_of
from languages.kit import fresh
from passes.analysis.flow.effects import access
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.flattening import can_flatten
from passes.editing.emitting import Code, integer, resized
from passes.editing.loop_optimization import loop_optimization

LONGEST_RUN = 1 << 20  # In so few rounds, an index that wraps cannot come back into its array.


@loop_optimization()
def hoist_until_overwritten(loop: CountedLoop) -> list[b.Block] | None:
    opening = takewhile(lambda stmt: type(stmt) is not b.Store, loop.header.body)
    fixed = [
        (s, load) for s in opening if (load := access(s)) and loop.is_outside(load.address.base)
    ]
    if not fixed or not loop.limit or not can_flatten(loop):
        return None
    now = loop.from_this_round()
    code, hoisted = now.setup, []
    repeats = least(resized(now.repeats, "i32", code), b.Int(LONGEST_RUN, "i32"), code)
    for stmt, load in fixed:
        if safe := safe_repeats(load, now):
            repeats = code.convert("trunc", "i32", least(safe, resized(repeats, safe, code), code))
            hoisted.append(stmt)
    if not hoisted:
        return None
    run, between = fresh("run"), fresh("between")
    header, *rest = loop.relabelled(run, loop.counting_down("i32", b.Jump(between)))
    return [
        loop.header.set(body=[*code, *hoisted], end=b.Jump(run, [*loop.params, repeats])),
        header.set(body=[stmt for stmt in header.body if stmt not in hoisted]),
        *rest,
        b.Block(between, [], loop.latch.end),
    ]


def least(one: b.Atom, other: b.Atom, code: Code) -> b.Atom:
    return code.atom(b.Select("ult", one, other, one, other))


def safe_repeats(load: b.Load | b.Store, now: CountedLoop) -> b.Atom | None:
    """The rounds before the one that stores to a cell, if the loop stores along just one row."""
    objects, size, code = now.memory.objects(load.address), SIZE[load.kind], now.setup
    stores = [s for s in now.statements if type(s) is b.Store and now.memory.writes(s) & objects]
    if len(set(map(now.place, stores))) != 1:
        return None
    stride = now.stride(stores[0].address)
    if SIZE[stores[0].kind] != size or type(stride) is not b.Int or abs(stride.value) != size:
        return None
    cell, cursor = now.first_address(load.address), now.first_address(stores[0].address)
    gap = code.op("sub", cell, cursor) if stride.value > 0 else code.op("sub", cursor, cell)
    return code.op("shr", gap, integer(size.bit_length() - 1, type_of(gap)))
