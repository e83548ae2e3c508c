"""x86's vector instructions: SSE4.2's on 16 bytes, and AVX2's on 16 or 32.

A shorter vector lies at the bottom of its register, and the lanes above it are worked on too. So no
meaning here is ever unset. Instructions that only move bits are declared on integer lanes.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

from languages.blocks.arithmetic import lanewise, operation
from languages.blocks.forms import Conversion, Kind
from languages.blocks.types import SIZE, VECTOR_OF, VECTORS
from languages.machine.forms import Reg
from languages.machine.opcodes import Opcode, Rule, same
from languages.machine.target import Moves
from languages.targets.common import (
    FLOAT_ELEMENTS,
    INTEGER_ELEMENTS,
    Lanes,
    bits_of,
    filling,
    in_turn,
    with_lane,
    within,
)
from languages.targets.x86.lane_meanings import (
    aligned,
    blend_by_bits,
    by_low_lane,
    converted,
    extracted,
    inserted,
    on_bits,
    rounded,
    shifted,
    shifted_lane,
    shuffle,
    shuffle_bytes,
    shuffle_two,
    shuffled_bits,
    subtracted_and_added,
)
from languages.targets.x86.operands import SUFFIX, TWO, Operands

VECTOR_MOVES = {vector: Moves(*[f"movups.{SIZE[vector]}"] * 3) for vector in VECTORS}
LETTER = {"i8": "b", "i16": "w", "i32": "d", "i64": "q", "f32": "ps", "f64": "pd"}


def rows(elements: Sequence[Kind], **stems: str) -> dict[tuple[str, Kind], str]:
    return {(op, each): stem + LETTER[each] for op, stem in stems.items() for each in elements}


# The mnemonic for each of Blocks' operations and each element that has one.
BINARY: dict[tuple[str, Kind], str] = {
    **rows(INTEGER_ELEMENTS, add="padd", sub="psub"),
    **rows(["i8", "i16", "i32"], min="pmins", max="pmaxs", umin="pminu", umax="pmaxu"),
    **rows(["i16", "i32"], mul="pmull"),
    **rows(["i16"], mulh="pmulh", umulh="pmulhu"),
    **rows(FLOAT_ELEMENTS, add="add", sub="sub", mul="mul", div="div"),
    **{(op, "i32"): f"p{op}" for op in ("and", "or", "xor")},
    ("dot", "i32"): "pmaddwd",
    ("distance", "i64"): "psadbw",
    ("lowmul", "i64"): "pmuldq",
    ("ulowmul", "i64"): "pmuludq",
}
SHIFT = rows(["i16", "i32", "i64"], shl="psll", shr="psrl") | rows(["i16", "i32"], sar="psra")
SHIFT_EACH = rows(["i32", "i64"], shl="psllv", shr="psrlv") | rows(["i32"], sar="psrav")  # AVX2's.
TEST = {
    **rows(INTEGER_ELEMENTS, eq="pcmpeq", gt="pcmpgt"),
    **rows(FLOAT_ELEMENTS, eq="cmpeq", ne="cmpneq", lt="cmplt", le="cmple"),
}
CONVERSION: dict[tuple[Conversion, Kind, Kind], str] = {
    ("itof", "i32", "f32"): "cvtdq2ps", ("ftoi", "f32", "i32"): "cvttps2dq",
    ("itof", "i32", "f64"): "cvtdq2pd", ("ftoi", "f64", "i32"): "cvttpd2dq",
    ("fconv", "f32", "f64"): "cvtps2pd", ("fconv", "f64", "f32"): "cvtpd2ps",
}  # fmt: skip
for narrow in INTEGER_ELEMENTS:
    for wide in INTEGER_ELEMENTS[SIZE[narrow].bit_length() :]:
        CONVERSION["sext", narrow, wide] = f"pmovsx{LETTER[narrow]}{LETTER[wide]}"
        CONVERSION["zext", narrow, wide] = f"pmovzx{LETTER[narrow]}{LETTER[wide]}"
UNPACKED: dict[Kind, str] = {"i8": "bw", "i16": "wd", "i32": "dq", "i64": "qdq"}
BY_SIGN = {1: "pblendvb", 4: "blendvps", 8: "blendvpd"}  # By the size of a lane.
ON_SCALARS = ("add", "sub", "mul", "div")
BYTE, HALF, FIRST_LANE = (within(range(count)) for count in (256, 2, 1))
INTO_LANE = within(range(0, 64, 16))  # The other bits clear lanes.


def vector_instructions(x: Operands) -> list[Opcode]:
    sse, avx, wide = (Encoding(x, *each) for each in [("", 16), ("v", 16), ("v", 32)])
    return [
        *(moves := [move(x, size) for size in (4, 8, 16, 32)]),
        *avx_twins(moves[:-1]),
        *(opcode for each in (sse, avx, wide) for opcode in each.on_lanes()),
        *(opcode for each in (sse, avx) for opcode in each.to_and_from_scalars()),
        *(opcode for each in (avx, wide) for opcode in each.only_in_avx()),
        *wide.between_halves(),
        *(on_scalars(x, op, type) for op in ON_SCALARS for type in FLOAT_ELEMENTS),
    ]


def on_scalars(x: Operands, op: str, type: Any) -> Opcode:
    """AVX's arithmetic on single floats, which leaves its operands."""
    name, register = f"v{op}{SUFFIX[type]}", x.register(type)
    operands = [register.written, register, x.place(type)]
    return Opcode(name, f"{name} {{2}}, {TWO}", operands, operation(op, type))


def move(x: Operands, size: int) -> Opcode:
    to_or_from_memory = {4: "movd", 8: "movq"}.get(size, "movups")

    def text(args: Sequence[Any], texts: list[str]) -> str:
        name = "movaps" if all(type(arg) is Reg for arg in args) else to_or_from_memory
        return f"{'v' * (size == 32)}{name} {texts[1]}, {texts[0]}"

    place = x.place(filling("i16" if size == 4 else "i32", size)).copied
    return Opcode(f"movups.{size}", text, [place.written, place], same, move=True)


class Encoding:
    """SSE's instructions overwrite their left operand, and would need memory to be aligned.

    AVX's, which have the `prefix` "v", take a third operand and any memory.
    """

    def __init__(self, x: Operands, prefix: str, size: int) -> None:
        self.x, self.prefix, self.size = x, prefix, size
        self.register = {element: x.register(filling(element, size)) for element in LETTER}  # type: ignore[arg-type]
        self.result = {element: rule.written for element, rule in self.register.items()}
        self.source = {
            element: rule.or_memory(x.reaches) if prefix else rule
            for element, rule in self.register.items()
        }

    def instruction(self, name: str, operands: Sequence[Rule], meaning: Any) -> Opcode:
        """What follows a dot in its name is not printed."""
        holes = ("{0}", "{1}, {0}", "{2}, {1}, {0}", "{3}, {2}, {1}, {0}")[len(operands) - 1]
        text = f"{self.prefix}{name.partition('.')[0]} {holes}"
        return Opcode(f"{self.prefix}{name}.{self.size}", text, operands, meaning)

    def unary(self, name: str, element: str, meaning: Any, *more: Rule) -> Opcode:
        return self.instruction(name, [self.result[element], self.source[element], *more], meaning)

    def binary(self, name: str, element: str, meaning: Any, *rest: Rule) -> Opcode:
        left = self.register[element]
        first = [self.result[element], left] if self.prefix else [left.updated]
        return self.instruction(name, [*first, *(rest or [self.source[element]])], meaning)

    def on_lanes(self) -> list[Opcode]:
        opcodes = [*self.rearranging(), *self.converting()]
        for (op, element), name in BINARY.items():
            opcodes.append(self.binary(name, element, lanewise(operation(op, element))))
        for (op, element), name in SHIFT.items():
            meaning, count = partial(shifted, op, element), self.x.register("i64x2")
            opcodes.append(self.binary(name, element, meaning, BYTE))
            opcodes.append(self.binary(f"{name}.by", element, by_low_lane(meaning), count))
        for (test, element), name in TEST.items():
            opcodes.append(self.binary(name, bits_of(element), on_bits(test, element)))
        for element in FLOAT_ELEMENTS:
            s, modes = LETTER[element], within(range(9, 11))
            opcodes += [
                self.binary(f"min{s}", element, lanewise(lambda a, b: a if a < b else b)),
                self.binary(f"max{s}", element, lanewise(lambda a, b: a if a > b else b)),
                self.binary(f"addsub{s}", element, partial(subtracted_and_added, element)),
                self.unary(f"sqrt{s}", element, lanewise(operation("sqrt", element))),
                self.unary(f"round{s}", element, partial(rounded, element), modes),
            ]
        return [*opcodes, self.binary("pandn", "i32", lanewise(lambda a, b: ~a & b))]

    def rearranging(self) -> list[Opcode]:
        blend = lanewise(lambda old, new, chosen: new if chosen < 0 else old)
        opcodes = [
            self.binary("blendps", "i32", blend_by_bits, self.source["i32"], BYTE),
            self.binary("pshufb", "i8", shuffle_bytes),
            self.binary("palignr", "i8", aligned, self.source["i8"], within(range(16))),
            self.unary("pshufd", "i32", shuffle, BYTE),
            self.binary("shufps", "i32", shuffle_two, self.source["i32"], BYTE),
            self.instruction("movaps.low", [self.result["i32"], self.register["i32"]], same),
            self.zero(),
        ]
        for (element, sizes), half in product(UNPACKED.items(), (0, 1)):
            meaning = partial(in_turn, half, 16 // SIZE[element])
            opcodes.append(self.binary(f"punpck{'lh'[half]}{sizes}", element, meaning))
        for size, name in BY_SIGN.items():
            element = INTEGER_ELEMENTS[size.bit_length() - 1]
            new = self.register[element]
            mask = new if self.prefix else Rule(new.kind, ["xmm0"])
            opcodes.append(self.binary(name, element, blend, new, mask))
        return opcodes

    def zero(self) -> Opcode:
        text = "vpxor {0}, {0}, {0}" if self.prefix else "pxor {0}, {0}"
        return self.instruction("pxor.zero", [self.result["i32"]], lambda: [0])._replace(text=text)

    def converting(self) -> list[Opcode]:
        """The wider of the two vectors fills a register. An extension may read any memory."""
        opcodes = []
        for (op, old, new), name in CONVERSION.items():
            lanes = self.size // max(SIZE[old], SIZE[new])
            if source := VECTOR_OF.get((old, lanes)):
                rule = self.x.place(source) if SIZE[old] < SIZE[new] else self.x.register(source)
                operands = [self.x.register(VECTOR_OF[new, lanes]).written, rule]
                opcodes.append(self.instruction(name, operands, converted(op, old, new)))
        return opcodes

    def to_and_from_scalars(self) -> list[Opcode]:
        x, opcodes = self.x, []
        for element in INTEGER_ELEMENTS[: 4 if x.wide else 3]:
            s, lane = LETTER[element], within(range(16 // SIZE[element]))
            scalar = x.register("i64" if element == "i64" else "i32")
            given = scalar if SIZE[element] < 4 else x.place(element)
            taken = [scalar.written, self.register[element], lane]
            opcodes += [
                self.binary(f"pinsr{s}", element, with_lane, given, lane),
                self.instruction(f"pextr{s}", taken, partial(extracted, bits=8 * SIZE[element])),
            ]
            if SIZE[element] >= 4:
                operands = [self.result[element], given]
                opcodes.append(self.instruction(f"mov{s}", operands, lambda value: [value]))
                first = operator.itemgetter(0)
                opcodes.append(self.instruction(f"mov{s}.first", taken[:2], first))
        single, double = x.register("f32").copied, x.register("f64").copied
        for real in (single, double):
            taken = [real.written, self.register["i32"], BYTE]
            opcodes.append(self.instruction(f"pshufd.{real.kind}", taken, shuffled_bits))
        filled = [self.result["i32"], single, FIRST_LANE]
        return [
            *opcodes,
            self.binary("insertps", "i32", inserted, single, INTO_LANE),
            self.binary("unpcklpd", "i64", partial(with_lane, index=1), double),
            self.instruction("pshufd.fill", filled, lambda bits, _: [bits] * 4),
            self.broadcast("movddup", "i64", x.place("f64").copied),
        ]

    def broadcast(self, name: str, element: Kind, source: Rule) -> Opcode:
        lanes = self.size // SIZE[element]

        def meaning(given: Any) -> Lanes:
            return [given[0] if source.kind in VECTORS else given] * lanes

        return self.instruction(name, [self.result[element], source], meaning)

    def only_in_avx(self) -> list[Opcode]:
        x, opcodes = self.x, [self.broadcast("broadcastss", "i32", self.x.place("f32").copied)]
        for (op, element), name in SHIFT_EACH.items():
            opcodes.append(self.binary(name, element, lanewise(partial(shifted_lane, op, element))))
        for element in INTEGER_ELEMENTS:
            name, lanes = f"pbroadcast{LETTER[element]}", x.register(filling(element, 16))
            opcodes.append(self.broadcast(name, element, lanes))
            opcodes.append(self.broadcast(f"{name}.load", element, x.memory(element)))
        return opcodes

    def between_halves(self) -> list[Opcode]:
        half, whole = self.x.register("i32x4"), self.register["i32"]

        def join(args: Sequence[Any], texts: list[str]) -> str:
            return f"vinserti128 $1, {texts[2]}, {texts[1].replace('x', 'y')}, {texts[0]}"

        return [
            Opcode("vinserti128.32", join, [whole.written, half, half], operator.add),
            self.instruction(
                "extracti128", [half.written, whole, HALF], lambda x, at: x[4 * at :][:4]
            ),
            self.unary("permq", "i64", shuffle, BYTE),
            self.binary("permd", "i32", lambda order, lanes: [lanes[at & 7] for at in order]),
            self.broadcast("broadcastsd", "i64", self.x.place("f64").copied),
            Opcode("vzeroupper", "vzeroupper"),
        ]


# These have no third operand in AVX: they write all of their destination, or none of it.
TWO_IN_AVX = re.compile(r"mov|ucomi|cvtt")


def avx_twins(opcodes: Sequence[Opcode]) -> list[Opcode]:
    """AVX's spelling of the moves, and of the instructions on single floats."""

    def respelled(line: str) -> str:
        is_move = TWO_IN_AVX.match(line)
        return f"v{line}" if is_move else f"v{line}, {line.rpartition(' ')[2]}"

    def twin(opcode: Opcode) -> Opcode:
        def text(args: Sequence[Any], texts: list[str]) -> str:
            old = opcode.text
            lines = old.format(*texts) if isinstance(old, str) else old(args, texts)
            return "\n".join(map(respelled, lines.split("\n")))

        return opcode._replace(name=f"vex.{opcode.name}", text=text)

    return [twin(each) for each in opcodes if any("xmm0" in r.registers for r in each.operands)]
