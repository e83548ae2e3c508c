"""Divide by a constant with a multiplication and shifts (Granlund and Montgomery).

                        wide = sext x
    q = x / 10    =>    product = wide * 1717986919        # 2**34 / 10, rounded up
                        low = trunc (product >> 34)
                        q = low - (x >> 31)                # Toward zero, not downward.

A remainder is what the quotient leaves. A float is multiplied by the reciprocal only if that is
exact, as it is for a power of two.
"""

from __future__ import annotations

import math

from languages.blocks.arithmetic import DIVISIONS, unsigned
from languages.blocks.forms import Assign, Atom, Binary, Float, Function, Int, Stmt
from languages.blocks.types import SIZE, type_of
from languages.targets import data_model
from passes.analysis.editing import map_statements
from passes.analysis.emitting import Code
from passes.analysis.optimization import optimization


@optimization
def divide_by_constants(function: Function) -> Function:
    def lower(stmt: Stmt) -> list[Stmt] | None:
        if type(stmt) is not Assign or type(stmt.value) is not Binary:
            return None
        op, x, divisor = stmt.value.op, stmt.value.left, stmt.value.right
        if op == "div" and type(divisor) is Float:
            fraction, exponent = math.frexp(divisor.value)
            if abs(fraction) != 0.5 or abs(exponent) > 100:
                return None
            return [stmt.set(value=Binary("mul", x, divisor.set(value=1 / divisor.value)))]
        if op not in DIVISIONS or type(divisor) is not Int or abs(divisor.value) < 2:
            return None
        code, bits = Code(), 8 * SIZE[divisor.type]
        magnitude = unsigned(divisor.value, bits) if op[0] == "u" else abs(divisor.value)
        if magnitude.bit_count() > 1 and bits > 8 * data_model().word_bytes:
            return None
        divide = unsigned_quotient if op[0] == "u" else signed_quotient
        result = divide(code, x, magnitude, bits)
        if op.endswith("rem"):
            result = code.op("sub", x, code.op("mul", result, magnitude))
        elif op == "div" and divisor.value < 0:
            result = code.op("mul", result, -1)
        return code.finish(stmt.dest, result)

    return map_statements(function, lower)


def reciprocal(divisor: int, bits: int, least_shift: int) -> tuple[int, int]:
    """The least m and s for which `x * m >> s` is `x // divisor` for every x up to `2**bits`."""
    shift = least_shift
    while (-(1 << shift) % divisor) << bits >= 1 << shift:
        shift += 1
    return -(-(1 << shift) // divisor), shift


def signed_quotient(code: Code, x: Atom, divisor: int, bits: int) -> Atom:
    if divisor.bit_count() == 1:
        shift = divisor.bit_length() - 1
        sign = code.op("sar", x, bits - 1) if shift > 1 else x
        return code.op("sar", code.op("add", x, code.op("shr", sign, bits - shift)), shift)
    factor, shift = reciprocal(divisor, bits - 1, bits)
    if bits < 8 * data_model().word_bytes:
        product = code.op("mul", code.convert("sext", "i64", x), factor)
        floor = code.convert("trunc", "i32", code.op("sar", product, shift))
    else:
        high = code.op("mulh", x, factor)
        if factor >> (bits - 1):  # The multiplication took the factor for a negative number.
            high = code.op("add", high, x)
        floor = code.op("sar", high, shift - bits)
    return code.op("sub", floor, code.op("sar", x, bits - 1))


def unsigned_quotient(code: Code, x: Atom, divisor: int, bits: int) -> Atom:
    if divisor.bit_count() == 1:
        return code.op("shr", x, divisor.bit_length() - 1)
    factor, shift = reciprocal(divisor, bits, bits)
    if not factor >> bits:
        return high_bits(code, x, factor, shift)
    # The factor has one bit too many: add x for it, halving first so that nothing overflows.
    high = high_bits(code, x, factor - (1 << bits), bits)
    mean = code.op("add", code.op("shr", code.op("sub", x, high), 1), high)
    return code.op("shr", mean, shift - bits - 1)


def high_bits(code: Code, x: Atom, factor: int, shift: int) -> Atom:
    """`x * factor >> shift`, unsigned and at twice the width."""
    bits = 8 * SIZE[type_of(x)]
    if bits < 8 * data_model().word_bytes:
        product = code.op("mul", code.convert("zext", "i64", x), factor)
        return code.convert("trunc", "i32", code.op("shr", product, shift))
    return code.op("shr", code.op("umulh", x, factor), shift - bits)
