"""NEON's instructions, on all 16 bytes of a register.

A shorter vector lies at the bottom of its register, and the lanes above it are worked on too. So no
meaning here is ever unset. Instructions that only move bits are declared on integer lanes.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

from languages.blocks.arithmetic import Operation, conversion, lanewise, operation, signed, unsigned
from languages.blocks.forms import Conversion, Kind
from languages.blocks.types import SIZE, VECTORS, loaded
from languages.execution.faults import UNSET
from languages.machine.opcodes import Opcode, Rule, same
from languages.machine.target import Moves
from languages.targets.arm import ArmTable
from languages.targets.common import (
    FLOAT_ELEMENTS,
    INTEGER_ELEMENTS,
    Lanes,
    bits_of,
    filling,
    in_turn,
    lane_masks,
    with_lane,
    within,
)

ACCESSED: dict[int, Kind] = {4: "i16x2", 8: "i32x2", 16: "i32x4"}  # By size.
VECTOR_MOVES = {
    vector: Moves("mov.lanes.i8", f"ldr.{kind}", f"str.{kind}")
    for vector in VECTORS
    if (kind := ACCESSED.get(SIZE[vector]))
}
LETTER = {1: "b", 2: "h", 4: "s", 8: "d"}


def rows(elements: Sequence[Kind], **names: str) -> dict[tuple[str, Kind], str]:
    return {(op, each): name for op, name in names.items() for each in elements}


# The mnemonic for each of Blocks' operations and each element that has one.
BINARY: dict[tuple[str, Kind], str] = {
    **rows(INTEGER_ELEMENTS, add="add", sub="sub"),
    **rows(["i8", "i16", "i32"], mul="mul", min="smin", max="smax", umin="umin", umax="umax"),
    **rows(FLOAT_ELEMENTS, add="fadd", sub="fsub", mul="fmul", div="fdiv"),
    ("and", "i8"): "and",
    ("or", "i8"): "orr",
    ("xor", "i8"): "eor",
}
UNARY = rows(FLOAT_ELEMENTS, neg="fneg", abs="fabs", sqrt="fsqrt", floor="frintm", ceil="frintp")
SHIFT = {"shl": "shl", "shr": "ushr", "sar": "sshr"}
TEST = {
    **rows(INTEGER_ELEMENTS, eq="cmeq", gt="cmgt", ge="cmge", ugt="cmhi", uge="cmhs", any="cmtst"),
    **rows(FLOAT_ELEMENTS, eq="fcmeq", gt="fcmgt", ge="fcmge"),
}
CONVERSION: dict[tuple[Conversion, Kind, Kind], str] = {
    ("itof", "i32", "f32"): "scvtf", ("ftoi", "f32", "i32"): "fcvtzs",
    ("itof", "i64", "f64"): "scvtf", ("ftoi", "f64", "i64"): "fcvtzs",
    ("fconv", "f32", "f64"): "fcvtl", ("fconv", "f64", "f32"): "fcvtn",
    ("sext", "i8", "i16"): "sxtl", ("sext", "i16", "i32"): "sxtl", ("sext", "i32", "i64"): "sxtl",
    ("zext", "i8", "i16"): "uxtl", ("zext", "i16", "i32"): "uxtl", ("zext", "i32", "i64"): "uxtl",
}  # fmt: skip


def arranged(rule: Rule, arrangement: str) -> Rule:
    """The register, spelled as `v0.4s`."""
    return rule._replace(show=lambda operand, show: f"{show(operand, None)}.{arrangement}")


def instruction(
    name: str, element: Kind, result: Rule, operands: Sequence[Rule], meaning: Any
) -> Opcode:
    """It is known by its operands' element. What follows a dot in its name is not printed."""
    text = ", ".join([f"{{{index}}}" for index in range(len(operands) + 1)])
    rules = [result if result.writes else result.written, *operands]
    return Opcode(f"{name}.lanes.{element}", f"{name.partition('.')[0]} {text}", rules, meaning)


def vector_instructions(table: ArmTable) -> list[Opcode]:
    def lanes(element: Kind, size: int = 16) -> Rule:
        arrangement = f"{size // SIZE[element]}{LETTER[SIZE[element]]}"
        return arranged(table.register(filling(element, size)), arrangement)

    whole = {element: lanes(element) for element in (*INTEGER_ELEMENTS, *FLOAT_ELEMENTS)}

    def alike(name: str, element: Kind, count: int, meaning: Any) -> Opcode:
        return instruction(name, element, whole[element], [whole[element]] * count, meaning)

    bits, blend = whole["i8"], lanewise(lambda mask, a, b: mask & a | ~mask & b)
    listed = bits._replace(show=lambda operand, show: f"{{{show(operand, None)}.16b}}")
    opcodes = [
        *(opcode for kind in ACCESSED.values() for opcode in table.access(kind)),
        instruction("mov", "i8", bits.copied, [bits.copied], same)._replace(move=True),
        alike("mov.low", "i8", 1, same),
        instruction("bsl", "i8", bits.updated, [bits, bits], blend),
        instruction("tbl", "i8", bits, [listed, bits], looked_up),
        alike("addp", "i32", 2, lambda a, b: map(operator.add, (a + b)[::2], (a + b)[1::2])),
        *(alike(name, e, 2, lanewise(operation(op, e))) for (op, e), name in BINARY.items()),
        *(alike(name, e, 1, lanewise(operation(op, e))) for (op, e), name in UNARY.items()),
    ]
    for (test, e), name in TEST.items():
        opcodes.append(instruction(name, e, whole[bits_of(e)], [whole[e]] * 2, lane_masks(test, e)))
    for (op, old, new), name in CONVERSION.items():
        count = 16 // max(SIZE[old], SIZE[new])
        source, result = lanes(old, count * SIZE[old]), lanes(new, count * SIZE[new])
        opcodes.append(instruction(name, old, result, [source], converted(op, old, new)))
    for e in INTEGER_ELEMENTS:
        operands = [whole[e], within(range(1, 8 * SIZE[e]))]
        opcodes += [
            *(instruction(name, e, whole[e], operands, operation(op, filling(e, 16)))
              for op, name in SHIFT.items()),
            alike("neg", e, 1, lanewise(operation("neg", e))),
            alike("uzp1", e, 2, lambda a, b: (a + b)[::2]),
            alike("uzp2", e, 2, lambda a, b: (a + b)[1::2]),
            alike("zip1", e, 2, partial(in_turn, 0, 16 // SIZE[e])),
            alike("zip2", e, 2, partial(in_turn, 1, 16 // SIZE[e])),
        ]  # fmt: skip
        for sign, extend in (("s", signed), ("u", unsigned)):
            opcodes.append(alike(f"{sign}shl", e, 2, lanewise(partial(shifted, extend, e))))
    narrow_and_wide: list[tuple[Kind, Kind]] = [("i16", "i32"), ("i32", "i64")]
    for e, wide in narrow_and_wide:
        half = 8 // SIZE[e]
        for sign, extend in (("s", signed), ("u", unsigned)):
            low, high = (products(extend, e, first) for first in (0, half))
            opcodes.append(instruction(f"{sign}mull", e, whole[wide], [lanes(e, 8)] * 2, low))
            opcodes.append(instruction(f"{sign}mull2", e, whole[wide], [whole[e]] * 2, high))
    return [*opcodes, *(opcode for e in whole for opcode in to_and_from_scalars(table, e))]


def to_and_from_scalars(table: ArmTable, element: Kind) -> list[Opcode]:
    letter, count = LETTER[SIZE[element]], 16 // SIZE[element]
    vector = table.register(filling(bits_of(element), 16))
    given = taken = table.register(loaded(element))
    if element in FLOAT_ELEMENTS:
        given, taken = arranged(taken.copied, f"{letter}[0]"), taken.copied
    whole, move = arranged(vector, f"{count}{letter}"), "smov" if SIZE[element] < 4 else "mov"
    opcodes = [instruction("dup", element, whole, [given], lambda value: [value] * count)]
    for at in range(count):
        lane, insert = arranged(vector, f"{letter}[{at}]"), partial(with_lane, index=at)
        opcodes += [
            instruction(f"ins.{at}", element, lane.updated, [given], insert),
            instruction(f"{move}.{at}", element, taken, [lane], operator.itemgetter(at)),
        ]
    return opcodes


def looked_up(table: Lanes, places: Lanes) -> Lanes:
    return [table[at] if 0 <= at < len(table) else 0 for at in places]


def shifted(extend: Operation, element: Kind, lane: int, count: int) -> Any:
    """To the left by the count's low byte; or if that is negative, to the right."""
    lane, count = extend(lane, 8 * SIZE[element]), signed(count, 8)
    return lane << count if count >= 0 else lane >> -count


def products(extend: Operation, element: Kind, first: int) -> Operation:
    """The meaning of multiplying the lanes from `first` on, into lanes of twice the width."""
    bits = 8 * SIZE[element]
    multiply = lanewise(lambda a, b: extend(a, bits) * extend(b, bits))
    return lambda left, right: multiply(left[first:], right[first:])


def converted(op: str, old: Kind, new: Kind) -> Operation:
    """A float that does not fit gives the nearest integer, and a NaN gives 0."""
    convert, limit = conversion(op, old, new), 1 << 8 * SIZE[new] - 1

    def saturated(lane: Any) -> Any:
        if (result := convert(lane)) is not UNSET:
            return result
        return 0 if lane != lane else -limit if lane < 0 else limit - 1

    return lanewise(saturated)
