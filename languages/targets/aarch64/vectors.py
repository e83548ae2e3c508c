"""NEON's instructions on four 32-bit lanes. Those that only move bits are declared on integers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from languages.blocks.arithmetic import (
    comparison,
    conversion,
    lanewise,
    operation,
    signed,
    unsigned,
)
from languages.machine.opcodes import Opcode, Rule, same
from languages.machine.target import Moves
from languages.targets.arm import ArmTable
from languages.targets.common import products, with_lane, within

VECTOR_MOVES = dict.fromkeys(("i32x4", "f32x4"), Moves("mov.lanes", "ldr.i32x4", "str.i32x4"))
INTEGER = {"add": "add", "sub": "sub", "mul": "mul", "min": "smin", "max": "smax"}
BITWISE = {"and": "and", "or": "orr", "xor": "eor"}
SHIFT = {"shl": "shl", "shr": "ushr", "sar": "sshr"}
FLOAT = {op: f"f{op}" for op in ("add", "sub", "mul", "div")}
TEST = {"eq": "cmeq", "gt": "cmgt", "ge": "cmge", "ugt": "cmhi", "uge": "cmhs", "any": "cmtst"}
FLOAT_TEST = {test: f"fcm{test}" for test in ("eq", "gt", "ge")}


def arranged(rule: Rule, arrangement: str) -> Rule:
    """The register, spelled as `v0.4s`."""
    return rule._replace(show=lambda operand, show: f"{show(operand, None)}.{arrangement}")


def instruction(name: str, result: Rule, operands: Sequence[Rule], meaning: Any) -> Opcode:
    """What follows a dot in its name is not printed."""
    text = ", ".join(f"{{{index}}}" for index in range(len(operands) + 1))
    rules = [result if result.writes else result.written, *operands]
    return Opcode(f"{name}.lanes", f"{name.partition('.')[0]} {text}", rules, meaning)


def vector_instructions(table: ArmTable) -> list[Opcode]:
    plain = table.register("i32x4")
    whole, real = arranged(plain, "4s"), arranged(table.register("f32x4"), "4s")
    bits, pairs, low = (arranged(plain, each) for each in ("16b", "2d", "2s"))
    count = within(range(1, 32))

    def binaries(names: dict[str, str], rule: Rule, result: Rule, meaning: Any) -> list[Opcode]:
        return [instruction(n, result, [rule, rule], meaning(op)) for op, n in names.items()]

    def mask(element: str) -> Callable[[str], Any]:
        return lambda test: lanewise(lambda a, b: -comparison(test, element)(a, b))

    opcodes = [
        *table.access("i32x4"),
        instruction("mov", bits.copied, [bits.copied], same)._replace(move=True),
        *binaries(INTEGER, whole, whole, lambda op: operation(op, "i32x4")),
        *binaries(BITWISE, bits, bits, lambda op: operation(op, "i32x4")),
        *binaries(FLOAT, real, real, lambda op: operation(op, "f32x4")),
        *binaries(TEST, whole, whole, mask("i32")),
        *binaries(FLOAT_TEST, real, whole, mask("f32")),
        *(instruction(n, whole, [whole, count], operation(op, "i32x4")) for op, n in SHIFT.items()),
        instruction("fneg", real, [real], operation("neg", "f32x4")),
        instruction("scvtf", real, [whole], conversion("itof", "i32x4", "f32x4")),
        instruction("fcvtzs", whole, [real], conversion("ftoi", "f32x4", "i32x4")),
        instruction("bsl", bits.updated, [bits, bits], lanewise(lambda m, a, b: m & a | ~m & b)),
        instruction("uzp2", whole, [whole, whole], lambda a, b: (*a[1::2], *b[1::2])),
    ]
    for sign, extend in (("s", signed), ("u", unsigned)):
        opcodes += [
            instruction(f"{sign}mull", pairs, [low, low], products(extend, slice(2))),
            instruction(f"{sign}mull2", pairs, [whole, whole], products(extend, slice(2, 4))),
        ]
    return [*opcodes, *to_and_from_scalars(table)]


def to_and_from_scalars(table: ArmTable) -> list[Opcode]:
    vector = table.register("i32x4")
    integer, real = table.register("i32"), table.register("f32").copied

    def fill(value: int) -> list[int]:
        return [signed(value, 32)] * 4

    opcodes = []
    for element, given, taken in (("i32", integer, integer), ("f32", arranged(real, "s[0]"), real)):
        opcodes.append(instruction(f"dup.{element}", arranged(vector, "4s"), [given], fill))
        for at in range(4):
            lane, insert = arranged(vector, f"s[{at}]"), partial(with_lane, index=at)
            opcodes += [
                instruction(f"ins.{element}.{at}", lane.updated, [given], insert),
                instruction(f"mov.{element}.{at}", taken, [lane], operator.itemgetter(at)),
            ]
    return opcodes
