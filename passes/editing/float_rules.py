"""The few identities of floats that hold to the last bit, zeros and infinities included."""

from __future__ import annotations

import math
from collections.abc import Mapping

from languages.blocks import forms as b
from languages.blocks.arithmetic import single
from languages.blocks.types import type_of

MOST_EXPONENT = 126  # Within this, a power of two and its reciprocal are both normal singles.


def simplified_float(expr: b.Expr, definitions: Mapping[str, b.Expr]) -> b.Expr:
    def definition(atom: b.Atom) -> b.Expr | None:
        return definitions.get(atom.name) if type(atom) is b.Var else None

    def as_single(atom: b.Atom) -> b.Atom | None:
        """The single that a double is exactly equal to."""
        if type(atom) is b.Float and atom.type == "f64":
            return b.Float(atom.value, "f32") if single(atom.value) == atom.value else None
        made = definition(atom)
        is_widened = type(made) is b.Convert and (made.op, made.type) == ("fconv", "f64")
        return made.operand if type(made) is b.Convert and is_widened else None

    def absorbs(zero: b.Atom, other: b.Atom) -> bool:
        """Adding 0 changes -0, which a square never is, nor a converted integer."""
        made = definition(other)
        is_square = type(made) is b.Binary and made.op == "mul" and made.left == made.right
        is_whole = type(made) is b.Convert and made.op in ("itof", "utof")
        return type(zero) is b.Float and zero.value == 0 and (is_square or is_whole)

    match expr:
        case b.Binary("add", left, right) if absorbs(left, right) or absorbs(right, left):
            return right if type(left) is b.Float else left
        case b.Binary("div", number, b.Float(divisor, own)) if has_exact_reciprocal(divisor):
            return b.Binary("mul", number, b.Float(1 / divisor, own))
        case b.Binary("mul", number, b.Float(1.0)) | b.Binary("mul", b.Float(1.0), number):
            return number
        case b.Binary("mul", number, b.Float(2.0)) | b.Binary("mul", b.Float(2.0), number):
            return b.Binary("add", number, number)
        case b.Compare(test, left, right) if (x := as_single(left)) and (y := as_single(right)):
            return b.Compare(test, x, y)
        case b.Convert("bits", own, number) if type(made := definition(number)) is b.Convert:
            return made.operand if made.op == "bits" and type_of(made.operand) == own else expr
        case b.Convert("fconv", "f32", double):
            # A double has over twice a single's digits, so rounding one operation's result to a
            # double first changes nothing (Figueroa, "When is Double Rounding Innocuous?", 1995).
            match definition(double):
                case b.Unary(op, operand) if x := as_single(operand):
                    return b.Unary(op, x)
                case b.Binary(op, left, right) if (x := as_single(left)) and (
                    y := as_single(right)
                ):
                    return b.Binary(op, x, y)
            return as_single(double) or expr
    return expr


def has_exact_reciprocal(number: float) -> bool:
    fraction, exponent = math.frexp(number)
    return abs(fraction) == 0.5 and abs(exponent - 1) <= MOST_EXPONENT
