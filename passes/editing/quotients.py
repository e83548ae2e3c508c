"""Integer division by a constant, as a multiplication and shifts (Granlund and Montgomery)."""

from __future__ import annotations

from languages.blocks.arithmetic import unsigned
from languages.blocks.forms import Atom, Int, Select
from languages.blocks.types import SIZE, type_of
from languages.targets import data_model
from passes.analysis.numbers.intervals import WHOLE, Interval
from passes.editing.emitting import Code, integer
from passes.editing.selecting import has_conditional_move


def divided(
    code: Code,
    op: str,
    x: Atom,
    divisor: Int,
    *,
    widen: bool = True,
    known: Interval | None = None,
    bits: int = 0,
) -> Atom | None:
    """Append a division or a remainder that does not divide; None if there is none to be had.

    With `widen`, a 64-bit target multiplies an i32 at 64 bits. The less that x is `known` to
    range over, the smaller the factor, and the fewer the corrections. The steps may be meant for
    lanes that have fewer `bits` than x's type.
    """
    bits, word_bits = bits or 8 * SIZE[divisor.type], 8 * data_model().word_bytes
    magnitude = unsigned(divisor.value, bits) if op[0] == "u" else abs(divisor.value)
    if magnitude < 2 or (magnitude.bit_count() > 1 and bits > word_bits):
        return None
    low, high = known or WHOLE[divisor.type]
    division = Division(code, x, magnitude, bits, widen)
    if op == "rem" and magnitude.bit_count() == 1:
        if low >= 0:
            return code.op("and", x, magnitude - 1)
        return code.op("sub", x, code.op("and", division.biased(), -magnitude))
    if low >= 0:
        result = division.unsigned(high.bit_length())
    else:
        result = division.unsigned(bits) if op[0] == "u" else division.signed()
    if op.endswith("rem"):
        return code.op("sub", x, code.op("mul", result, magnitude))
    return code.op("mul", result, -1) if op == "div" and divisor.value < 0 else result


class Division:
    def __init__(self, code: Code, x: Atom, divisor: int, bits: int, is_scalar: bool) -> None:
        self.code, self.x, self.divisor = code, x, divisor
        self.bits, self.is_scalar = bits, is_scalar
        self.is_widened = is_scalar and bits < 8 * data_model().word_bytes

    def reciprocal(self, significant: int) -> tuple[int, int]:
        """The least m and s with `x * m >> s == x // divisor` for all x up to `2**significant`."""
        shift = 0 if self.is_widened else self.bits
        while (-(1 << shift) % self.divisor) << significant >= 1 << shift:
            shift += 1
        return -(-(1 << shift) // self.divisor), shift

    def biased(self) -> Atom:
        """x, raised if it is negative so that shifting it rounds toward zero."""
        code, x, shift = self.code, self.x, self.divisor.bit_length() - 1
        if shift > 1 and self.is_scalar and has_conditional_move():
            raised = code.op("add", x, self.divisor - 1)
            return code.let(Select("lt", x, integer(0, type_of(x)), raised, x))
        sign = code.op("sar", x, self.bits - 1) if shift > 1 else x
        return code.op("add", x, code.op("shr", sign, self.bits - shift))

    def signed(self) -> Atom:
        code, x, bits = self.code, self.x, self.bits
        if self.divisor.bit_count() == 1:
            return code.op("sar", self.biased(), self.divisor.bit_length() - 1)
        factor, shift = self.reciprocal(bits - 1)
        if self.is_widened:
            product = code.op("mul", code.convert("sext", "i64", x), factor)
            floor = code.convert("trunc", "i32", code.op("sar", product, shift))
        else:
            high = code.op("mulh", x, factor)
            if factor >> (bits - 1):  # The multiplication took the factor for a negative number.
                high = code.op("add", high, x)
            floor = code.op("sar", high, shift - bits)
        return code.op("sub", floor, code.op("sar", x, bits - 1))

    def unsigned(self, significant: int) -> Atom:
        code, x, bits = self.code, self.x, self.bits
        if self.divisor.bit_count() == 1:
            return code.op("shr", x, self.divisor.bit_length() - 1)
        factor, shift = self.reciprocal(significant)
        if not factor >> bits:
            return self.high_bits(factor, shift)
        if self.divisor % 2 == 0:  # Dividing by its twos first leaves room for the factor.
            twos = (self.divisor & -self.divisor).bit_length() - 1
            rest = code.op("shr", x, twos), self.divisor >> twos
            return Division(code, *rest, bits, self.is_scalar).unsigned(significant - twos)
        # The factor has one bit too many: add x for it, halving first so that nothing overflows.
        high = self.high_bits(factor - (1 << bits), bits)
        mean = code.op("add", code.op("shr", code.op("sub", x, high), 1), high)
        return code.op("shr", mean, shift - bits - 1)

    def high_bits(self, factor: int, shift: int) -> Atom:
        """`x * factor >> shift`, unsigned and at twice the width."""
        code = self.code
        if self.is_widened:
            product = code.op("mul", code.convert("zext", "i64", self.x), factor)
            return code.convert("trunc", "i32", code.op("shr", product, shift))
        return code.op("shr", code.op("umulh", self.x, factor), shift - self.bits)
