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
    cursors, deciding = Cursors(loop), deciding_stride(loop, walks)
    for stride, walk in walks.items():
        cursors.add(stride, walk, is_deciding=stride == deciding)
    blocks = loop.carrying(list(cursors.starts), cursors.nexts)
    blocks = [readdressed(block, cursors.bases) for block in blocks]
    at = loop.blocks.index(loop.latch)
    end = blocks[at].end
    if cursors.ending:
        back = loop.back.set(args=[*loop.back.args, *cursors.nexts])
        end = b.Branch("ne", *cursors.ending, back, loop.onward)
    blocks[at] = blocks[at].set(body=[*blocks[at].body, *cursors.stepping], end=end)
    return loop.restarted([*loop.starts, *cursors.starts.values()], blocks)


class Cursors:
    """The loop's new parameters."""

    def __init__(self, loop: CountedLoop) -> None:
        self.loop, self.stepping = loop, Code()
        self.starts: dict[b.Var, b.Atom] = {}
        self.nexts: list[b.Atom] = []
        self.bases: dict[int, tuple[b.Atom, b.Var | None]] = {}  # With an index, by access.
        self.ending: tuple[b.Atom, b.Atom] | None = None  # The loop is over when these are equal.

    def add(self, stride: b.Atom, walk: Walk, is_deciding: bool) -> None:
        setup, zero = self.loop.setup, integer(0, type_of(stride))
        total: b.Atom = zero
        if is_deciding:
            rounds = setup.op("add", resized(self.loop.repeats, stride, setup), 1)
            total = setup.op("mul", rounds, stride)
        firsts = list(dict.fromkeys(walk.firsts.values()))
        if len(firsts) > 1 and all(map(takes_index, walk.accesses)):
            # A shared offset that ends at zero needs no register for its bound.
            offset = self.new("offset", setup.op("mul", total, -1), stride)
            for key, first in walk.firsts.items():
                self.bases[key] = setup.op("add", first, total), offset
            if is_deciding:
                self.ending = self.nexts[-1], zero
            return
        own = {first: self.new("cursor", first, stride) for first in firsts}
        self.bases.update({key: (own[first], None) for key, first in walk.firsts.items()})
        if is_deciding:
            self.ending = self.nexts[-len(firsts)], setup.op("add", firsts[0], total)

    def new(self, hint: str, start: b.Atom, stride: b.Atom) -> b.Var:
        cursor = temporary(type_of(stride), hint)
        self.starts[cursor] = start
        self.nexts.append(self.stepping.let(b.Binary("add", cursor, stride), hint))
        return cursor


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
    return {} if is_branchy or loop.has_calls else walks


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


def readdressed(block: b.Block, bases: dict[int, tuple[b.Atom, b.Var | None]]) -> b.Block:
    code = Code()
    for stmt in block.body:
        if id(stmt) in bases and (reached := access(stmt)):
            base, index = bases[id(stmt)]
            stmt = with_address(stmt, reached.address.set(base=base, index=index))
        code.append(stmt)
    return block.set(body=code)
