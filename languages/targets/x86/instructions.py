"""x86's instruction table.

Only a comparison sets flags that may be read: they are (equal, below, less, unordered). Checked
arithmetic sets "overflow". Everything else that touches the real flags leaves both unset.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

from languages.blocks.arithmetic import conversion, operation, quotient, signed, unsigned
from languages.blocks.forms import Kind, Type
from languages.blocks.types import SIZE
from languages.execution.faults import UNSET, Fault
from languages.machine.forms import Instr, Mem, Reg
from languages.machine.opcodes import DESTINATION, Opcode, Rule, same
from languages.targets.x86.operands import Operands, fits_32_bits

FLAGS = ("flags", "overflow")
READS_FLAGS, SETS_FLAGS = [(Reg("flags"), Rule(None))], [(Reg("flags"), Rule(None).written)]
SUFFIX = {"i32": "l", "i64": "q", "f32": "ss", "f64": "sd"}
TWO = "{1}, {0}"  # AT&T syntax puts the destination last.

Flags = tuple[bool, bool, bool, bool]
# When each condition holds. They come in opposite pairs.
CONDITIONS: dict[str, Callable[[Flags], bool]] = {
    "e": lambda flags: flags[0],
    "ne": lambda flags: not flags[0],
    "b": lambda flags: flags[1],
    "ae": lambda flags: not flags[1],
    "be": lambda flags: flags[0] or flags[1],
    "a": lambda flags: not (flags[0] or flags[1]),
    "l": lambda flags: flags[2],
    "ge": lambda flags: not flags[2],
    "le": lambda flags: flags[0] or flags[2],
    "g": lambda flags: not (flags[0] or flags[2]),
    "p": lambda flags: flags[3],
    "np": lambda flags: not flags[3],
}


def instructions(x: Operands) -> list[Opcode]:
    integers: list[Type] = ["i32", "i64"] if x.wide else ["i32"]
    opcodes = [*widening(x), *stack(x), *control(x), *(only_64_bit(x) if x.wide else x87(x))]
    for type in integers:
        opcodes += [*arithmetic(x, type), *multiplication(x, type)]
    for float_type in ("f32", "f64"):
        opcodes += floating_point(x, float_type, integers)
    for number, (name, holds) in enumerate(CONDITIONS.items()):
        opcodes += conditional(x, name, list(CONDITIONS)[number ^ 1], holds, integers)
    return opcodes


def two(name: str, dest: Rule, source: Rule, meaning: Callable[..., Any], **more: Any) -> Opcode:
    """An instruction of two operands. What follows a dot in its name is not printed."""
    return Opcode(name, f"{name.partition('.')[0]} {TWO}", [dest, source], meaning, **more)


def arithmetic(x: Operands, type: Type) -> list[Opcode]:
    s, bits = SUFFIX[type], 8 * SIZE[type]
    register, place, source = x.register(type), x.place(type), x.source(type)
    count = Rule("u8", [x.cx.name], immediate=range(bits).__contains__)
    address = x.memory(x.word)._replace(address=True)

    def shift(op: str) -> Callable[[int, int], int]:
        by_less_than_width = operation(op, type)
        return lambda value, count: by_less_than_width(value, count % bits)

    def compare(a: int, b: int) -> Flags:
        return a == b, a < b if (a < 0) == (b < 0) else b < 0, a < b, UNSET

    def test(a: int, b: int) -> Flags:
        return a & b == 0, False, a & b < 0, UNSET

    return [
        two(f"mov{s}", place.written, source.copied, same, move=True),
        two(f"lea{s}", register.written, address, same),
        *(
            two(f"{op}{s}", place.updated, source, operation(op, type), clobbers=FLAGS)
            for op in ("add", "sub", "and", "or", "xor")
        ),
        *(
            two(f"{op}{s}", place.updated, count, shift(op), clobbers=FLAGS)
            for op in ("shl", "shr", "sar")
        ),
        Opcode(f"neg{s}", f"neg{s} {{0}}", [place.updated], operation("neg", type), clobbers=FLAGS),
        Opcode(f"not{s}", f"not{s} {{0}}", [place.updated], operation("not", type)),
        two(f"cmp{s}", place, source, compare, implicit=SETS_FLAGS, clobbers=FLAGS[1:]),
        two(
            f"test{s}",
            place,
            register.or_immediate(fits_32_bits),
            test,
            implicit=SETS_FLAGS,
            clobbers=FLAGS[1:],
        ),
    ]


def multiplication(x: Operands, type: Type) -> list[Opcode]:
    s, bits = SUFFIX[type], 8 * SIZE[type]
    register, place, multiply = x.register(type), x.place(type), operation("mul", type)
    product = [(x.ax, register.updated), (x.dx, register.written)]
    dividend = [(x.ax, register.updated), (x.dx, register.updated)]

    def widely(name: str, extend: Callable[[int, int], int]) -> Opcode:
        def meaning(a: int, b: int) -> tuple[int, int]:
            return a * b, extend(a, bits) * extend(b, bits) >> bits

        return Opcode(f"{name}{s}.wide", f"{name}{s} {{0}}", [place], meaning, product, FLAGS)

    def division(name: str, extend: Callable[[int, int], int]) -> Opcode:
        def meaning(divisor: int, low: int, high: int) -> tuple[int, int]:
            whole, divisor = extend(high, bits) << bits | unsigned(low, bits), extend(divisor, bits)
            result = quotient(whole, divisor)
            if extend(result, bits) != result:
                raise Fault("a quotient does not fit in a register")
            return result, whole - result * divisor

        operands = [place._replace(strict=True)]
        return Opcode(f"{name}{s}", f"{name}{s} {{0}}", operands, meaning, dividend, FLAGS)

    spread = "cltd" if type == "i32" else "cqto"
    by_constant = [register.written, place, Rule(type, immediate=fits_32_bits)]
    return [
        two(f"imul{s}", register.updated, x.source(type), multiply, clobbers=FLAGS),
        Opcode(f"imul{s}.3", f"imul{s} {{2}}, {TWO}", by_constant, multiply, clobbers=FLAGS),
        Opcode(
            spread, spread, [], lambda a: a >> bits, [(x.ax, register), (x.dx, register.written)]
        ),
        *(widely("imul", signed), widely("mul", unsigned)),
        *(division("idiv", signed), division("div", unsigned)),
    ]


def widening(x: Operands) -> list[Opcode]:
    """Narrow loads and stores, and the other instructions that exist only for an i32."""
    word = x.register("i32")
    narrow: dict[str, Kind] = {"movsbl": "i8", "movzbl": "u8", "movswl": "i16", "movzwl": "u16"}

    def checked(name: str, dest: Rule, exact: Callable[[int, int], int]) -> Opcode:
        def meaning(a: int, b: int) -> tuple[int, bool]:
            return exact(a, b), not fits_32_bits(exact(a, b))

        overflow = [(Reg("overflow"), Rule(None).written)]
        return two(
            f"{name}.checked", dest, x.source("i32"), meaning, implicit=overflow, clobbers=FLAGS[:1]
        )

    return [
        *(two(name, word.written, x.place(kind), same) for name, kind in narrow.items()),
        two(
            "movb",
            x.memory("u8").written,
            x.register("u8").or_immediate(range(256).__contains__),
            same,
        ),
        two(
            "movw",
            x.memory("u16").written,
            x.register("u16").or_immediate(range(65536).__contains__),
            same,
        ),
        Opcode("xorl.zero", "xorl {0}, {0}", [word.written], lambda: 0, clobbers=FLAGS),
        checked("addl", x.place("i32").updated, operator.add),
        checked("subl", x.place("i32").updated, operator.sub),
        checked("imull", word.updated, operator.mul),
    ]


def only_64_bit(x: Operands) -> list[Opcode]:
    wide = x.register("i64").written

    def load_constant(args: Sequence[Any], texts: list[str]) -> str:
        return f"{'movq' if fits_32_bits(args[1].value) else 'movabsq'} {TWO}".format(*texts)

    # Every write to a 32-bit register clears the upper half, so a plain movl zero-extends.
    low_half = wide._replace(show=lambda operand, show: show(operand, "i32"))
    return [
        Opcode("movabsq", load_constant, [wide, Rule("i64", immediate=lambda number: True)], same),
        two("movslq", wide, x.place("i32"), same),
        two("movl.zext", low_half, x.place("i32"), conversion("zext", "i32", "i64")),
        two("movl.trunc", x.register("i32").written, x.place("i32"), same),
        Opcode("movq.got", "movq {1}@GOTPCREL(%rip), {0}", [wide, Rule("i64", symbol=True)], same),
    ]


def x87(x: Operands) -> list[Opcode]:
    """The 32-bit ABI returns a float on the x87 stack. Nothing else goes there."""
    opcodes = [Opcode("ffree", "ffree %st(0)", clobbers=["st0"])]
    kinds: dict[str, Kind] = {"s": "f32", "l": "f64"}
    for s, kind in kinds.items():
        top, memory = Rule(kind).copied, x.memory(kind).copied
        opcodes += [
            Opcode(f"fld{s}", f"fld{s} {{0}}", [memory], same, [(Reg("st0"), top.written)]),
            Opcode(f"fstp{s}", f"fstp{s} {{0}}", [memory.written], same, [(Reg("st0"), top)]),
        ]
    return opcodes


def floating_point(x: Operands, type: Type, integers: list[Type]) -> list[Opcode]:
    s, register, place = SUFFIX[type], x.register(type), x.place(type)
    other: Type = "f64" if type == "f32" else "f32"
    bits: Type = "i32" if type == "f32" else "i64"

    def move(args: Sequence[Any], texts: list[str]) -> str:
        # Between registers, movss and movsd would wait for the destination's old value.
        whole = all(isinstance(arg, Reg) for arg in args)
        return f"{'movaps' if whole else 'mov' + s} {TWO}".format(*texts)

    def compare(a: float, b: float) -> Flags:
        unordered = a != a or b != b
        return unordered or a == b, unordered or a < b, UNSET, unordered

    def from_integer(integer: Type) -> Opcode:
        name = f"cvtsi2{s}{SUFFIX[integer]}"
        text = f"xorps {{0}}, {{0}}\n{name} {TWO}"  # Or it, too, would wait.
        return Opcode(
            name, text, [register.written, x.place(integer)], conversion("itof", integer, type)
        )

    def to_integer(integer: Type) -> Opcode:
        meaning = conversion("ftoi", type, integer)
        return two(f"cvtt{s}2si.{SUFFIX[integer]}", x.register(integer).written, place, meaning)

    opcodes = [
        Opcode(f"mov{s}", move, [place.copied.written, place.copied], same, move=True),
        Opcode(f"xorps.zero{s}", "xorps {0}, {0}", [register.written], lambda: 0.0),
        two(f"xorps.{s}", register.copied.updated, register.copied, operator.xor),
        *(
            two(f"{op}{s}", register.updated, place, operation(op, type))
            for op in ("add", "sub", "mul", "div")
        ),
        two(f"min{s}", register.updated, place, lambda a, b: a if a < b else b),
        two(f"max{s}", register.updated, place, lambda a, b: a if a > b else b),
        two(f"ucomi{s}", register, place, compare, implicit=SETS_FLAGS, clobbers=FLAGS[1:]),
        two(
            f"cvt{SUFFIX[other]}2{s}",
            register.written,
            x.place(other),
            conversion("fconv", other, type),
        ),
        *map(from_integer, integers),
        *map(to_integer, integers),
    ]
    if bits in integers:
        name, general = "movd" if bits == "i32" else "movq", x.register(bits).copied
        opcodes += [
            two(f"{name}.to_float", register.copied.written, general, same),
            two(f"{name}.to_integer", general.written, register.copied, same),
        ]
    return opcodes


def conditional(
    x: Operands, name: str, opposite: str, holds: Callable[[Any], bool], integers: list[Type]
) -> list[Opcode]:
    def choose(old: int, new: int, flags: Any) -> int:
        return new if holds(flags) else old

    def set_and_widen(args: Sequence[Any], texts: list[str]) -> str:
        byte, whole = texts[0].split()
        return f"set{name} {byte}\nmovzbl {byte}, {whole}"

    both_names = x.register("u8").written._replace(
        kind="i32", show=lambda operand, show: f"{show(operand, 'u8')} {show(operand, 'i32')}"
    )
    return [
        Opcode(
            f"j{name}",
            f"j{name} {{0}}",
            [DESTINATION],
            holds,
            READS_FLAGS,
            flow="branch",
            opposite=f"j{opposite}",
        ),
        Opcode(f"set{name}", set_and_widen, [both_names], holds, READS_FLAGS),
        *(
            two(
                f"cmov{name}.{SUFFIX[t]}",
                x.register(t).copied.updated,
                x.place(t).copied,
                choose,
                implicit=READS_FLAGS,
            )
            for t in integers
        ),
    ]


def stack(x: Operands) -> list[Opcode]:
    s, size, register = SUFFIX[x.word], SIZE[x.word], x.register(x.word)

    def push(source: Reg) -> list[Instr]:
        return [Instr(f"lea{s}", [x.sp, Mem(x.sp, -size)]), Instr(f"mov{s}", [Mem(x.sp), source])]

    def pop(dest: Reg) -> list[Instr]:
        return [Instr(f"mov{s}", [dest, Mem(x.sp)]), Instr(f"lea{s}", [x.sp, Mem(x.sp, size)])]

    moves_sp = [(x.sp, register.updated)]
    return [
        Opcode(f"push{s}", f"push{s} {{0}}", [register], implicit=moves_sp, expansion=push),
        Opcode(f"pop{s}", f"pop{s} {{0}}", [register.written], implicit=moves_sp, expansion=pop),
    ]


def control(x: Operands) -> list[Opcode]:
    overflow = [(Reg("overflow"), Rule(None))]
    return [
        Opcode("jmp", "jmp {0}", [DESTINATION], flow="jump"),
        Opcode("jo", "jo {0}", [DESTINATION], same, overflow, flow="branch"),
        Opcode("call", "call {0}", [DESTINATION], flow="call"),
        Opcode("call*", "call *{0}", [x.place(x.word)], flow="call"),
        Opcode("jmp.tail", "jmp {0}", [DESTINATION], flow="tail call"),
        Opcode("ret", "ret", flow="return"),
    ]
