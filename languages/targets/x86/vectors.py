"""x86's vector instructions: SSE4.2's on four lanes, and AVX2's on eight.

A register holds bits, so most instructions serve integers and floats alike, and are declared on
integer lanes. Only a move may touch memory: SSE's other instructions would need it aligned.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from languages.blocks.arithmetic import (
    comparison,
    conversion,
    lanewise,
    operation,
    signed,
    unsigned,
)
from languages.blocks.forms import Type
from languages.blocks.types import VECTORS
from languages.machine.forms import Reg
from languages.machine.opcodes import Opcode, Rule, same
from languages.machine.target import Moves
from languages.targets.common import Lanes, products, with_lane, within
from languages.targets.x86.operands import Operands

VECTOR_MOVES = {vector: Moves(*[f"movups.{lanes}"] * 3) for vector, (_, lanes) in VECTORS.items()}
INTEGER = {
    "add": "paddd", "sub": "psubd", "mul": "pmulld", "min": "pminsd", "max": "pmaxsd",
    "and": "pand", "or": "por", "xor": "pxor",
}  # fmt: skip
SHIFT = {"shl": "pslld", "shr": "psrld", "sar": "psrad"}
FLOAT = {op: f"{op}ps" for op in ("add", "sub", "mul", "div")}
FLOAT_TEST = {"eq": "cmpeqps", "ne": "cmpneqps", "lt": "cmpltps", "le": "cmpleps"}
BYTE, HALF, LANE, FIRST_LANE = (within(range(count)) for count in (256, 2, 4, 1))
INTO_LANE = within(range(0, 64, 16))  # The other bits clear lanes.
EVEN_LANES = slice(0, None, 2)


def vector_instructions(x: Operands) -> list[Opcode]:
    return [*on_lanes(x, "i32x4", "f32x4"), *on_lanes(x, "i32x8", "f32x8"), *halves(x)]


def instruction(name: str, operands: Sequence[Rule], meaning: Any) -> Opcode:
    """What follows a dot in its name is not printed. With eight lanes, it has AVX's "v"."""
    text = ", ".join(f"{{{index}}}" for index in reversed(range(len(operands))))
    mnemonic = "v" * name.endswith(".8") + name.partition(".")[0]
    return Opcode(name, f"{mnemonic} {text}", operands, meaning)


def on_lanes(x: Operands, integers: Type, floats: Type) -> list[Opcode]:
    count, whole, real = VECTORS[integers][1], x.register(integers), x.register(floats)

    def binary(name: str, meaning: Any, left: Rule, *rest: Rule, result: Rule = whole) -> Opcode:
        """SSE overwrites the left operand, and AVX has a third."""
        first = [left.updated] if count == 4 else [result.written, left]
        return instruction(f"{name}.{count}", [*first, *rest], meaning)

    def unary(name: str, meaning: Any, result: Rule, *operands: Rule) -> Opcode:
        return instruction(f"{name}.{count}", [result.written, *operands], meaning)

    def mask(test: str, element: str) -> Any:
        decode = conversion("bits", "i32", "f32") if element == "f32" else same
        return lanewise(lambda a, b: -comparison(test, element)(decode(a), decode(b)))

    def move(args: Sequence[Any], texts: list[str]) -> str:
        name = "movaps" if all(type(arg) is Reg for arg in args) else "movups"
        return f"{'v' * (count == 8)}{name} {texts[1]}, {texts[0]}"

    place, below = x.place(integers).copied, comparison("ult", "i32")
    blend = lanewise(lambda old, new, chosen: new if chosen < 0 else old)
    return [
        Opcode(f"movups.{count}", move, [place.written, place], same, move=True),
        *to_and_from_scalars(x, count),
        *(binary(name, operation(op, integers), whole, whole) for op, name in INTEGER.items()),
        *(binary(n, operation(op, floats), real, real, result=real) for op, n in FLOAT.items()),
        *(binary(name, operation(op, integers), whole, BYTE) for op, name in SHIFT.items()),
        *(binary(name, mask(test, "f32"), whole, whole) for test, name in FLOAT_TEST.items()),
        binary("pcmpeqd", mask("eq", "i32"), whole, whole),
        binary("pcmpgtd", mask("gt", "i32"), whole, whole),
        binary("pminud", lanewise(lambda a, b: a if below(a, b) else b), whole, whole),
        binary("pmaxud", lanewise(lambda a, b: b if below(a, b) else a), whole, whole),
        binary("pandn", lanewise(lambda a, b: ~a & b), whole, whole),
        binary("pmuldq", products(signed, EVEN_LANES), whole, whole),
        binary("pmuludq", products(unsigned, EVEN_LANES), whole, whole),
        binary("blendps", blend_by_bits, whole, whole, BYTE),
        binary("blendvps", blend, whole, whole, whole if count == 8 else Rule(integers, ["xmm0"])),
        unary("pshufd", shuffle, whole, whole, BYTE),
        unary("cvtdq2ps", conversion("itof", integers, floats), real, whole),
        unary("cvttps2dq", conversion("ftoi", floats, integers), whole, real),
    ]


def blend_by_bits(old: Lanes, new: Lanes, bits: int) -> Lanes:
    return [(new if bits >> index & 1 else old)[index] for index in range(len(old))]


def shuffle(lanes: Lanes, order: int) -> Lanes:
    """Within each four lanes, two bits of `order` say where each comes from."""
    return [lanes[index & 4 | order >> 2 * (index & 3) & 3] for index in range(len(lanes))]


def to_and_from_scalars(x: Operands, count: int) -> list[Opcode]:
    """They work on four lanes, in AVX's spelling too: some processors stall on a mixture."""
    vector, integer, real = x.register("i32x4"), x.place("i32"), x.register("f32").copied
    changed = [vector.updated] if count == 4 else [vector.written, vector]

    declared = {
        "movd": ([vector.written, integer], lambda value: (value, 0, 0, 0)),
        "pinsrd": ([*changed, integer, LANE], with_lane),
        "insertps": ([*changed, real, INTO_LANE], lambda old, x, at: with_lane(old, x, at >> 4)),
        "pextrd": ([x.register("i32").written, vector, LANE], operator.getitem),
        "pshufd.fill": ([vector.written, real, FIRST_LANE], lambda bits, _: [signed(bits, 32)] * 4),
        "pshufd.lane": ([real.written, vector, LANE], operator.getitem),
    }
    return [instruction(f"{name}.{count}", *rest) for name, rest in declared.items()]


def halves(x: Operands) -> list[Opcode]:
    """Between four lanes and eight."""
    half, whole = x.register("i32x4"), x.register("i32x8")

    def join(args: Sequence[Any], texts: list[str]) -> str:
        return f"vinserti128 $1, {texts[2]}, {texts[1].replace('x', 'y')}, {texts[0]}"

    return [
        Opcode("vinserti128", join, [whole.written, half, half], operator.add),
        instruction("vextracti128", [half.written, whole, HALF], lambda x, at: x[4 * at :][:4]),
        instruction("vpbroadcastd", [whole.written, half], lambda lanes: [lanes[0]] * 8),
        Opcode("vzeroupper", "vzeroupper"),
    ]
