"""Run-time tests on the memory that an access sweeps as a loop goes round."""

from __future__ import annotations

from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.types import SIZE, type_of
from passes.analysis.counting import CountedLoop
from passes.analysis.emitting import Code, integer
from passes.analysis.fast_loops import Check
from passes.analysis.induction import resized

MOST_OBJECTS = 4


class Span(NamedTuple):
    low: b.Atom
    length: b.Atom

    def swept(self, stride: b.Atom, times: b.Atom, code: Code) -> Span:
        """All that the span covers if it moves by `stride` so many times."""
        reach = code.op("mul", resized(times, stride, code), stride)
        none = integer(0, type_of(stride))
        downward = code.atom(b.Select("lt", stride, none, reach, none))
        upward = code.atom(b.Select("lt", stride, none, code.op("mul", reach, -1), reach))
        return Span(code.op("add", self.low, downward), code.op("add", self.length, upward))


def first_span(loop: CountedLoop, reached: b.Load | b.Store) -> Span:
    start = loop.first_address(reached.address)
    return Span(start, integer(SIZE[reached.kind], type_of(start)))


def whole_span(loop: CountedLoop, reached: b.Load | b.Store) -> Span:
    stride = loop.stride(reached.address)
    assert stride
    return first_span(loop, reached).swept(stride, loop.repeats, loop.setup)


def apart(one: Span, other: Span, code: Code) -> Check:
    """They overlap if `other` ends after `one` starts, by less than their two lengths."""
    last = code.op("add", other.low, code.op("add", other.length, -1))
    both = code.op("add", one.length, code.op("add", other.length, -1))
    return Check("uge", code.op("sub", last, one.low), both)


def possible_data(loop: CountedLoop, address: b.Address) -> list[b.Data] | None:
    """The static data that an address may point into, if it points nowhere else."""
    objects, bits = loop.memory.objects(address), loop.memory.whole.bits
    if not 0 < objects.bit_count() <= MOST_OBJECTS or objects < 0:
        return None
    found = [each for each in loop.unit.data if bits.get(("", f"@{each.name}"), 0) & objects]
    return found if len(found) == objects.bit_count() else None


def inside(span: Span, data: list[b.Data], code: Code) -> Check:
    room: b.Atom = integer(0, type_of(span.low))
    for each in data:
        size = integer(each.size, type_of(span.low))
        offset = code.op("sub", span.low, b.Symbol(each.name))
        room = code.atom(b.Select("ult", offset, size, code.op("sub", size, offset), room))
    return Check("ule", span.length, room)
