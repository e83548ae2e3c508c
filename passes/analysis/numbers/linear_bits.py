"""Integers each of whose bits is the exclusive or of some bits of others, and perhaps of 1.

    low = x & 1            x0     0      0   ...      (from the low end)
    mask = neg low         x0     x0     x0  ...
    half = x shr 1         x1     x2     x3  ...
    y = half ^ mask        x1^x0  x2^x0  x3^x0  ...

Such a function is affine over GF(2). A variable that cannot be followed further is a root.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from languages.blocks import forms as b
from languages.blocks.arithmetic import NEGATED
from languages.blocks.operands import atoms
from languages.blocks.types import SIZE, type_of
from passes.analysis.numbers.ranges import ranges

# A set of terms, as a mask. The lowest term is the constant 1, and the others are bits of roots.
Bit = int
Bits = Sequence[Bit]


class NotAffine(Exception):
    pass


def majority(x: Bit, y: Bit, z: Bit) -> Bit:
    """The carry of a sum. With a 0 it is the `and` of the others, and with a 1 their `or`."""
    for one, other, third in (x, y, z), (x, z, y), (y, z, x):
        if one ^ other <= 1:
            return one if one == other else third
    raise NotAffine


def added(left: Bits, right: Bits, carry: Bit = 0) -> Bits:
    total = []
    for x, y in zip(left, right, strict=True):
        total.append(x ^ y ^ carry)
        carry = majority(x, y, carry) if len(total) < len(left) else 0
    return total


def inverted(bits: Bits) -> Bits:
    return [bit ^ 1 for bit in bits]


def any_of(bits: Bits) -> Bit:
    found = 0
    for bit in [1] if 1 in bits else bits:
        found = majority(found, bit, 1)
    return found


def resized(bits: Bits, width: int, filler: Bit = 0) -> Bits:
    return [*bits, *[filler] * width][:width]


def outcome(test: b.Test, left: Bits, right: Bits) -> Bit:
    if test in ("eq", "clear", "ge"):
        return outcome(NEGATED[test], left, right) ^ 1
    if test == "ne" or test == "any":
        return any_of(combined("xor" if test == "ne" else "and", left, right))
    if test == "lt" and not any(right):
        return left[-1]
    raise NotAffine


def combined(op: str, left: Bits, right: Bits) -> Bits:
    pairs = zip(left, right, strict=True)
    if op == "xor":
        return [x ^ y for x, y in pairs]
    if op in ("and", "or"):
        return [majority(x, y, op == "or") for x, y in pairs]
    if op == "add":
        return added(left, right)
    if op == "sub":
        return added(left, inverted(right), carry=1)
    if op == "mul" and not any(left[1:]):
        return [majority(left[0], y, 0) for y in right]
    raise NotAffine


def shifted(op: str, bits: Bits, count: int) -> Bits:
    if op == "shl":
        return resized([*[0] * count, *bits], len(bits))
    if op == "rotr":
        return [*bits[count:], *bits[:count]]
    return resized(bits[count:], len(bits), bits[-1] if op == "sar" else 0)


class BitTracer:
    """It must `learn` of each variable before any that is made from it.

    `roots` has the term of each root's lowest bit. Those of its other bits follow.
    """

    def __init__(self, function: b.Function) -> None:
        self.function, self.terms = function, 1
        self.known: dict[b.Atom, Bits] = {}
        self.roots: dict[b.Var, int] = {}

    def learn(self, stmt: b.Assign) -> Bits | None:
        operands = (stmt.dest, *atoms(stmt.value))
        if all(isinstance(x, b.Var | b.Int) and x.type in ("i32", "i64") for x in operands):
            with suppress(NotAffine):
                self.known[stmt.dest] = self.trace(stmt.value)
        return self.known.get(stmt.dest)

    def make_root(self, var: b.Var) -> None:
        """Forget what it is made of, but for the bits that are constants."""
        width, (low, high) = 8 * SIZE[var.type], ranges(self.function).of(var)
        old = self.known.get(var) or resized(
            [2] * (high.bit_length() if low >= 0 else width), width
        )
        self.known[var] = [bit if bit <= 1 else 1 << self.terms + at for at, bit in enumerate(old)]
        self.roots[var] = self.terms
        self.terms += width

    def bits_of(self, atom: b.Atom) -> Bits:
        if type(atom) is b.Int:
            return [atom.value >> at & 1 for at in range(8 * SIZE[atom.type])]
        if type(atom) is b.Var and atom not in self.known:
            self.make_root(atom)
        return self.known[atom]

    def trace(self, value: b.Expr) -> Bits:
        bits_of, width = self.bits_of, 8 * SIZE[type_of(value)]
        match value:
            case b.Binary("shl" | "shr" | "sar" | "rotr" as op, left, b.Int(count)):
                if 0 <= count < width:
                    return shifted(op, bits_of(left), count)
            case b.Binary("mul", left, b.Int(factor)) if factor > 0 and factor.bit_count() == 1:
                return shifted("shl", bits_of(left), factor.bit_length() - 1)
            case b.Binary(op, left, right):
                return combined(op, bits_of(left), bits_of(right))
            case b.Unary("not", operand):
                return inverted(bits_of(operand))
            case b.Unary("neg", operand):
                return combined("sub", [0] * width, bits_of(operand))
            case b.Unary("sext8" | "sext16" as op, operand):
                low = bits_of(operand)[: 8 if op == "sext8" else 16]
                return resized(low, width, low[-1])
            case b.Convert("sext" | "zext" | "trunc" as op, _, operand):
                return resized(bits_of(operand), width, bits_of(operand)[-1] * (op == "sext"))
            case b.Compare(test, left, right):
                return resized([outcome(test, bits_of(left), bits_of(right))], width)
            case b.Select(test, left, right, then, otherwise):
                holds = outcome(test, bits_of(left), bits_of(right))
                pairs = zip(bits_of(then), bits_of(otherwise), strict=True)
                return [no ^ majority(holds, yes ^ no, 0) for yes, no in pairs]
        raise NotAffine
