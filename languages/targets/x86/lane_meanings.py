"""What x86's vector instructions do to their lanes, where no operation of Blocks says it."""

from __future__ import annotations

from itertools import cycle
from typing import Any

from languages.blocks.arithmetic import Operation, conversion, lanewise, operation, unsigned
from languages.blocks.forms import Kind
from languages.blocks.types import SIZE
from languages.execution.faults import UNSET
from languages.machine.bits import encoder
from languages.targets.common import FLOAT_ELEMENTS, Lanes, bits_of, lane_masks, with_lane

ROUNDING = {"floor": 9, "ceil": 10}


def shifted_lane(op: str, element: Kind, lane: int, count: int) -> Any:
    """A count that is too long shifts every bit out."""
    bits = 8 * SIZE[element]
    if 0 <= count < bits:
        return operation(op, element)(lane, count)
    return lane >> bits if op == "sar" else 0


def shifted(op: str, element: Kind, lanes: Lanes, count: int) -> Lanes:
    return [shifted_lane(op, element, lane, count) for lane in lanes]


def by_low_lane(shift: Operation) -> Operation:
    return lambda lanes, counts: shift(lanes, counts[0])


def on_bits(test: str, element: Kind) -> Operation:
    """A comparison's masks are integers, so it reads floats from integer lanes too."""
    masks = lane_masks(test, element)
    if element not in FLOAT_ELEMENTS:
        return masks
    decode = lanewise(conversion("bits", bits_of(element), element))
    return lambda left, right: masks(decode(left), decode(right))


def converted(op: str, old: Kind, new: Kind) -> Operation:
    """A float that does not fit gives the least integer."""
    convert = conversion(op, old, new)
    return lanewise(lambda lane: -(1 << 31) if (result := convert(lane)) is UNSET else result)


def subtracted_and_added(element: Kind, left: Lanes, right: Lanes) -> Lanes:
    ops = cycle([operation("sub", element), operation("add", element)])
    return [op(x, y) for op, x, y in zip(ops, left, right, strict=False)]


def rounded(element: Kind, lanes: Lanes, mode: int) -> Lanes:
    return list(map(operation("floor" if mode == ROUNDING["floor"] else "ceil", element), lanes))


def extracted(lanes: Lanes, index: int, bits: int) -> int:
    return unsigned(lanes[index], bits)


def inserted(lanes: Lanes, bits: int, at: int) -> Lanes:
    return with_lane(lanes, bits, at >> 4)


def blend_by_bits(old: Lanes, new: Lanes, bits: int) -> Lanes:
    return [(new if bits >> index & 1 else old)[index] for index in range(len(old))]


def shuffle(lanes: Lanes, order: int) -> Lanes:
    """Within each four lanes, two bits of `order` say where each comes from."""
    return [lanes[index & 4 | order >> 2 * (index & 3) & 3] for index in range(len(lanes))]


def shuffle_two(left: Lanes, right: Lanes, order: int) -> Lanes:
    """The same, with the first two of each four from `left`, and the others from `right`."""
    return blend_by_bits(shuffle(left, order), shuffle(right, order), 0b1100_1100)


def shuffled_bits(lanes: Lanes, order: int) -> int:
    return encoder("i32x4")(shuffle(lanes, order))


def shuffle_bytes(lanes: Lanes, order: Lanes) -> Lanes:
    """Within each sixteen bytes, each comes from where `order` says. A negative place gives 0."""
    return [0 if at < 0 else lanes[index & 16 | at & 15] for index, at in enumerate(order)]


def aligned(high: Lanes, low: Lanes, skipped: int) -> Lanes:
    """Within each sixteen bytes, those of `low` but for its first few, and then those of `high`."""
    halves = [[*low[at : at + 16], *high[at : at + 16]] for at in range(0, len(low), 16)]
    return [byte for half in halves for byte in half[skipped : skipped + 16]]
