"""The expressions that C has and SysY lacks."""

from __future__ import annotations

from driver.fuzz.generators.c_family.expressions import (
    FLOATING,
    INTEGERS,
    condition,
    filled,
    inner,
    operand,
)
from driver.fuzz.generators.c_family.model import FLOAT, Array, Record, Scalar, is_floating
from driver.fuzz.generators.c_family.writer import Writer
from driver.fuzz.generators.dice import Productions

INTEGER_TYPES = [
    Scalar(name)
    for name in (
        "int", "unsigned", "long long", "unsigned long long", "char", "unsigned char", "short",
        "unsigned short", "long", "unsigned long", "signed char", "_Bool",
    )
]  # fmt: skip
FLOAT_TYPES = [FLOAT, Scalar("double", floating=True)]
# A float between these bounds fits the type on every target.
FITS = {
    "int": ("-2e9", "2e9"),
    "unsigned": ("-1", "4e9"),
    "long long": ("-9e18", "9e18"),
    "unsigned long long": ("-1", "18e18"),
    "short": ("-32769", "32768"),
    "unsigned char": ("-1", "256"),
}
BIT_IDENTITIES = (
    "{x} & {x}", "{x} ^ {x}", "{x} | ~{x}", "{x} & 0", "{x} | (-1)", "{x} ^ (-1)", "~{x} + 1",
    "{x} & {c} & {d}", "({x} | {c}) & {d}", "{x} ^ {y} ^ {x}", "({x} & {c}) == 0", "{x} & 255",
    "{x} << 3 >> 3", "{x} >> 4 << 4", "{x} << 20 << 20", "{x} >> 17 >> 18", "{x} << 24 >> 24",
    "{x} & ({x} - 1)", "(unsigned) {x} << 5 | (unsigned) {x} >> 27", "(unsigned) {x} < {c}",
    "(long long) {x} * {y} >> 32", "(long long) {x} * {y} % {n}", "(unsigned) {x} / {n}",
    "(unsigned long long) {x} % {n}", "({x} & 1023) / {n}", "({x} & 1023) % {n}",
)  # fmt: skip


def wide_literal(w: Writer, depth: int) -> str | None:
    dice = w.dice
    if depth > 0:
        return None
    number = abs(dice.edge(64)) if dice.chance(0.6) else dice.between(0, (1 << 64) - 1)
    number = dice.pick([number, number, number >> 32, (1 << 32) - 1, 1 << 31, 1])
    suffix = dice.pick(["", "", "u", "l", "ul", "ll", "ull"])
    in_decimal = number < 1 << 63 and dice.chance(0.5)
    text = f"{number}{suffix}" if in_decimal else f"{number:#x}{suffix}"
    return dice.pick([text, text, text, f"(-{text})", "'a'", r"'\n'", r"'\377'", '"text"[2]'])


@inner
def cast(w: Writer, depth: int) -> str:
    return f"({w.dice.pick(INTEGER_TYPES).name}) {w.integer(depth)}"


@inner
def complement(w: Writer, depth: int) -> str:
    return f"~{w.integer(depth)}"


@inner
def shift(w: Writer, depth: int) -> str:
    dice = w.dice
    widening, most = dice.pick(
        [("", 31), ("", 31), ("(long long) ", 63), ("(unsigned long long) ", 63)]
    )
    constant = dice.pick([0, 1, most // 2, most // 2 + 1, most, dice.between(0, most)])
    count = constant if dice.chance(0.6) else f"({w.integer(0)} & {most})"
    return f"{widening}{w.integer(depth)} {dice.pick(['<<', '>>'])} {count}"


@inner
def wide_division(w: Writer, depth: int) -> str:
    divisor = w.dice.pick([f"{abs(w.dice.edge(64)) + 1}u", f"(({operand(w)} | 2) & ~1ll)"])
    return f"{w.integer(depth)} {w.dice.pick('/%')} {divisor}"


@inner
def bit_identity(w: Writer, depth: int) -> str:
    return filled(w, w.dice.pick(BIT_IDENTITIES))


@inner
def conditional(w: Writer, depth: int) -> str:
    return f"{condition(w, 0)} ? {w.integer(depth)} : {w.integer(depth)}"


@inner
def size(w: Writer, depth: int) -> str:
    found = w.place(lambda type: isinstance(type, Record))
    return f"sizeof {found[0] if found else f'({w.integer(depth)})'}"


@inner
def float_to_integer(w: Writer, depth: int) -> str | None:
    if not (found := w.place(is_floating, depth=0)):
        return None
    x, (type, (low, high)) = found[0], w.dice.pick(list(FITS.items()))
    return f"{x} > {low} && {x} < {high} ? ({type}) {x} : 0"


@inner
def pointer_arithmetic(w: Writer, depth: int) -> str | None:
    found = w.place(lambda type: isinstance(type, Array), "address", 0)
    if not found or not isinstance(found[1], Array):
        return None
    left, right = [w.within(range(found[1].length + 1), depth) for _ in range(2)]
    return f"&{found[0]}[{left}] {w.dice.pick(['-', '-', '<', '>=', '=='])} &{found[0]}[{right}]"


@inner
def float_cast(w: Writer, depth: int) -> str:
    source = w.integer(depth) if w.dice.chance(0.6) else w.floating(depth)
    return f"({w.dice.pick(FLOAT_TYPES).name}) {source}"


@inner
def float_conditional(w: Writer, depth: int) -> str:
    return f"{condition(w, 0)} ? {w.floating(depth)} : {w.dice.pick(['0.1f', w.integer(0)])}"


C_INTEGERS: Productions[str] = {
    **INTEGERS,
    wide_literal: 1,
    cast: 3,
    complement: 0.5,
    shift: 3,
    wide_division: 1,
    bit_identity: 2,
    conditional: 1.5,
    size: 0.3,
    float_to_integer: 1,
    pointer_arithmetic: 1.5,
}
C_FLOATING: Productions[str] = {**FLOATING, float_cast: 3, float_conditional: 1}
