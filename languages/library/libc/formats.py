"""All of `printf`'s formats."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

from languages.blocks.arithmetic import signed, unsigned
from languages.blocks.types import SIZE
from languages.execution.faults import Fault, Unsupported
from languages.execution.world import World
from languages.targets import data_model

More = Callable[[str], Any]  # Fetches the next argument, given its type.
CONVERSION = rb"%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?(hh|ll|[hlzjtL]?)(.?)"
KINDS = {"hh": "i8", "h": "i16", "": "i32", "ll": "i64", "j": "i64"}
FRACTION_DIGITS = 13  # Of a double, in hexadecimal.


def integer_kind(size: str) -> str:
    return KINDS.get(size, data_model().word)


def formatted(world: World, format: bytes, more: More) -> bytes:
    def convert(match: re.Match[bytes]) -> bytes:
        flags, wide, size, letter = [match[n].decode("latin-1") for n in (1, 2, 4, 5)]
        width = int(more("i32") if wide == "*" else wide or 0)
        precision = (
            -1 if match[3] is None else int(more("i32") if match[3] == b"*" else match[3] or 0)
        )
        prefix, body, pads_with_zeros = field(world, flags, precision, size, letter, more)
        if "-" in flags or width < 0:
            text = (prefix + body).ljust(abs(width))
        elif "0" in flags and pads_with_zeros:
            text = prefix + body.rjust(width - len(prefix), "0")
        else:
            text = (prefix + body).rjust(width)
        return text.encode("latin-1")

    return re.sub(CONVERSION, convert, format)


def field(
    world: World, flags: str, precision: int, size: str, letter: str, more: More
) -> tuple[str, str, bool]:
    """What comes before any zeros that pad it, the rest, and whether zeros may pad it."""
    if letter in ("p", "n") or size == "L":
        raise Unsupported(f"the interpreters' printf lacks %{size}{letter}")
    if letter == "%":
        return "", "%", False
    if letter == "c":
        return "", chr(more("i32") & 0xFF), False
    if letter == "s":
        return "", bounded_string(world, more("word"), precision).decode("latin-1"), False
    plus = "+" if "+" in flags else " " if " " in flags else ""
    if letter and letter in "diuoxX":
        kind = integer_kind(size)
        bits = more("i64" if kind == "i64" else "i32")
        number = (signed if letter in "di" else unsigned)(bits, 8 * SIZE[kind])
        digits = format(abs(number), letter if letter in "oxX" else "d")
        digits = "" if precision == number == 0 else digits.zfill(precision)
        if letter in "di":
            return "-" if number < 0 else plus, digits, precision < 0
        if "#" in flags and letter == "o":
            return "", digits if digits.startswith("0") else f"0{digits}", precision < 0
        return (
            f"0{letter}" * ("#" in flags and letter != "u" and number != 0),
            digits,
            precision < 0,
        )
    if letter and letter in "aefgAEFG":
        value = float(more("f64"))
        sign, case = (
            "-" if math.copysign(1, value) < 0 else plus,
            str.upper if letter.isupper() else str,
        )
        if math.isnan(value):
            raise Unsupported("a NaN is printed, and its sign depends on the machine")
        if letter in "aA" and math.isfinite(value):
            return sign + case("0x"), case(hexadecimal(abs(value), precision, "#" in flags)), True
        style = f"%{'#' * ('#' in flags)}.{6 if precision < 0 else precision}{letter}"
        return (
            sign,
            style % abs(value) if math.isfinite(value) else case("inf"),
            math.isfinite(value),
        )
    raise Fault(f"%{letter} is not a conversion of printf's")


def hexadecimal(value: float, precision: int, always_point: bool) -> str:
    fraction, exponent = math.frexp(value)
    places = FRACTION_DIGITS if precision < 0 else min(precision, FRACTION_DIGITS)
    digits = format(round(math.ldexp(fraction, 1 + 4 * places)), "x").zfill(places + 1)
    rest = digits[1:].rstrip("0").ljust(precision, "0")
    return f"{digits[0]}{'.' * bool(rest or always_point)}{rest}p{exponent - bool(value):+d}"


def bounded_string(world: World, address: int, most: int) -> bytes:
    """A string, of which no more than `most` bytes are read unless that is negative."""
    text, load = bytearray(), world.memory.load["u8"]
    while len(text) != most and (byte := load(address + len(text))):
        text.append(byte)
    return bytes(text)
