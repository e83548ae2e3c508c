"""Reading floating-point numerals exactly, for the parser and for the library's `scanf`."""

from __future__ import annotations

import math

from languages.blocks.arithmetic import single

DECIMAL = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
HEXADECIMAL = r"0[xX](?:[\da-fA-F]+\.?[\da-fA-F]*|\.[\da-fA-F]+)(?:[pP][-+]?\d+)?"


def read_double(text: str) -> float:
    try:
        return float.fromhex(text) if "x" in text.lower() else float(text)
    except OverflowError:
        return -math.inf if text.startswith("-") else math.inf


def read_single(text: str) -> float:
    double = read_double(text)
    near = single(double)
    far = 2 * double - near
    if far == near or not math.isfinite(far) or single(far) != far:
        return near
    # The double lies half-way between two floats, but the numeral itself may not.
    from decimal import Decimal
    from fractions import Fraction

    if "x" in text.lower():
        digits, _, exponent = text.lower().partition("p")
        whole, _, fraction = digits.partition(".")
        exact = int(whole + fraction, 16) * Fraction(2) ** (int(exponent or 0) - 4 * len(fraction))
    else:
        exact = Fraction(Decimal(text))
    return near if exact == double or (exact > double) == (near > double) else far
