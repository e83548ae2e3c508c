"""Step addresses along with the loop instead of working them out, and let one replace the counter.

    loop(i):  p = @a + sext(i) * 400                 loop(p):  x = i32[p]
              x = i32[p]                      =>               q = p + 400
              j = i + 1                                        if q != end goto loop(q) ...
              if j < n goto loop(j) ...

Addresses with the same stride share one offset if the target can add two registers in an access.
"""

from __future__ import annotations

from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.operands import reads, written
from languages.blocks.types import type_of
from languages.targets import data_model, target_record
from passes.analysis.flow.effects import access, is_check, is_removable, with_address
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.numbers.folding import is_constant
from passes.editing.emitting import Code, integer, resized
from passes.editing.loop_optimization import loop_optimization


class Walk(NamedTuple):
    """The addresses that move by one stride: the base that each starts from, by the access's id."""

    firsts: dict[int, b.Atom]
    accesses: list[b.Load | b.Store]


@loop_optimization()
def reduce_strength(loop: CountedLoop) -> list[b.Block] | None:
    if loop.header.label.startswith("rest.") or not (walks := find_walks(loop)):
        return None
    setup, stepping = loop.setup, Code()
    deciding = deciding_stride(loop, walks)
    cursors: list[tuple[b.Var, b.Atom, b.Atom]] = []  # Each with its start and its next value.
    bases: dict[int, tuple[b.Atom | None, b.Var]] = {}
    ending: tuple[b.Atom, b.Atom] | None = None
    for stride, walk in walks.items():
        firsts = list(dict.fromkeys(walk.firsts.values()))
        total: b.Atom = integer(0, type_of(stride))
        if stride == deciding:
            total = setup.op(
                "mul", setup.op("add", resized(loop.repeats, stride, setup), 1), stride
            )
        is_shared = len(firsts) > 1 and all(map(takes_index, walk.accesses))
        # A shared offset that ends at zero needs no register for its bound.
        for start in [setup.op("mul", total, -1)] if is_shared else firsts:
            cursor = temporary(type_of(stride), "offset" if is_shared else "cursor")
            cursors.append(
                (cursor, start, stepping.let(b.Binary("add", cursor, stride), cursor.name))
            )
            for key, first in walk.firsts.items():
                if is_shared or first == start:
                    bases[key] = setup.op("add", first, total) if is_shared else None, cursor
            if stride == deciding and not ending:
                stop = integer(0, cursor.type) if is_shared else setup.op("add", start, total)
                ending = cursors[-1][2], stop
    blocks = [readdressed(block, bases) for block in loop.blocks]
    back = loop.back.set(args=[*loop.back.args, *[following for _, _, following in cursors]])
    end = loop.latch.end
    if type(end) is not b.Branch:
        end = back
    elif ending:
        end = b.Branch("ne", *ending, back, end.otherwise if end.then is loop.back else end.then)
    else:
        end = end.set(then=back) if end.then is loop.back else end.set(otherwise=back)
    at = loop.blocks.index(loop.latch)
    blocks[at] = blocks[at].set(body=[*blocks[at].body, *stepping], end=end)
    blocks[0] = blocks[0].set(params=[*loop.params, *[cursor for cursor, _, _ in cursors]])
    return loop.restarted([*loop.starts, *[start for _, start, _ in cursors]], blocks)


def find_walks(loop: CountedLoop) -> dict[b.Atom, Walk]:
    walks: dict[b.Atom, Walk] = {}
    is_crowded = len(target_record().allocatable["general"]) < 8
    for block in loop.blocks:
        for stmt in block.body:
            reached = access(stmt)
            if not reached or reached.address.index is not None:
                continue
            base, is_regular = reached.address.base, loop.runs_every_round(block.label)
            stride = loop.step(base, is_address=is_regular)
            if stride and not is_constant(stride, 0) and base not in loop.params:
                walk = walks.setdefault(stride, Walk({}, []))
                walk.firsts[id(stmt)] = loop.first(base)
                walk.accesses.append(reached)
    # A cursor that seldom serves is not worth its register and its addition.
    is_branchy = len(loop.blocks) > (4 if is_crowded else 12)
    return {} if is_branchy or any(type(s) is b.Call for s in loop.statements) else walks


def takes_index(reached: b.Load | b.Store) -> bool:
    return target_record().addresses(reached.kind, True, 1, reached.address.offset)


def deciding_stride(loop: CountedLoop, walks: dict[b.Atom, Walk]) -> b.Atom | None:
    """The stride whose cursor can end the loop, if that leaves the counter with nothing to do."""
    strides = [s for s in walks if type(s) is b.Int and abs(s.value) < 1 << 30]
    if not strides or not loop.limit or not loop.is_exact_or_endless:
        return None
    regular = {
        id(s) for each in loop.blocks if loop.runs_every_round(each.label) for s in each.body
    }
    if type_of(loop.limit.counter) == data_model().word or not loop.is_exact:
        # The cursor might come full circle, unless an access at it is sure to be made each round.
        strides = [stride for stride in strides if not regular.isdisjoint(walks[stride].firsts)]
        if not strides or not loop.exit or any(map(is_check, loop.statements)):
            return None
    return strides[0] if only_counts(loop, walks) else None


def only_counts(loop: CountedLoop, walks: dict[b.Atom, Walk]) -> bool:
    """Is the counter used for nothing but the test and the addresses that we replace?"""
    assert loop.limit
    replaced = {key for walk in walks.values() for key in walk.firsts}
    needed = {var.name for var in loop.escaping}
    needed.update([n for block in loop.blocks if block is not loop.latch for n in reads(block.end)])
    for param, arg in zip(loop.params, loop.back.args, strict=True):
        if not loop.step(param):
            needed.update(reads(arg))
    for stmt in reversed(loop.statements):
        dest = written(stmt)
        if id(stmt) in replaced:
            needed.update(reads(stmt.value) if type(stmt) is b.Store else ())
        elif not is_removable(stmt) or (dest and dest.name in needed):
            needed.update(reads(stmt))
    counters = zip(loop.params, loop.back.args, strict=True)
    return not any(p.name in needed for p, arg in counters if loop.limit.counter in (p, arg))


def readdressed(block: b.Block, bases: dict[int, tuple[b.Atom | None, b.Var]]) -> b.Block:
    code = Code()
    for stmt in block.body:
        if id(stmt) in bases and (reached := access(stmt)):
            base, cursor = bases[id(stmt)]
            address = reached.address.set(base=base or cursor, index=cursor if base else None)
            stmt = with_address(stmt, address)
        code.append(stmt)
    return block.set(body=code)
