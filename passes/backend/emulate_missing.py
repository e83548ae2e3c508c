"""Replace what the target has no instruction for, by a library call or by what it does have.

    unit {target=x86-32}
    q: i64 = a / b            =>    ... q: i64 = call @__divdi3(a, b) ...

    unit {target=x86-32}            lowered = n ^ -2147483648
    x: f64 = utof n           =>    signed: f64 = itof lowered
                                    raised = signed + 2147483648.0
                                    x = raised

LLVM calls this legalizing operations: by a "libcall", or by expansion.
"""

from __future__ import annotations

from languages.blocks import Blocks
from languages.blocks.arithmetic import WIDE_DIVISIONS
from languages.blocks.builder import Statements
from languages.blocks.forms import (
    Assign,
    Atom,
    Binary,
    Call,
    Conversion,
    Convert,
    Float,
    Int,
    Select,
    Stmt,
    Symbol,
    Type,
    Unary,
)
from languages.blocks.types import SIZE, type_of
from languages.kit import rewrite
from languages.placed import Supported, is_missing
from languages.targets import data_model
from passes.backend.emulation import Emulation

TWO_TO_THE_32 = Float(2.0**32, "f64")


@rewrite(Blocks, Supported)
def emulate_missing(assign: Assign) -> Stmt | list[Stmt]:
    if not is_missing(assign.value):
        return assign
    code = Emulation()
    match assign.value:
        case Binary("rotr", number, count):
            result = code.rotr(number, count)
        case Binary(op, left, right):
            return Call(assign.dest, Symbol(WIDE_DIVISIONS[op]), [left, right])
        case Unary(op, operand):
            result = code.unary(op, operand)
        case Convert(op, type, operand):
            result = convert(code, op, type, operand)
    return [*code, assign.set(value=result)]


def convert(code: Statements, op: Conversion, type: Type, operand: Atom) -> Atom:
    if op == "fconv" and type_of(operand) == type:
        return operand
    if not is_missing(Convert(op, type, operand)):
        return code.let(Convert(op, type, operand))
    if op == "utof" and type_of(operand) == "i32" and data_model().word == "i64":
        return convert(code, "itof", type, code.let(Convert("zext", "i64", operand)))
    if op == "ftou" and type == "i32" and data_model().word == "i64":
        return code.let(Convert("trunc", "i32", convert(code, "ftoi", "i64", operand)))
    if op in ("itof", "utof"):
        if type == "f32" and type_of(operand) == "i64":
            operand = rounded_to_odd(code, op, operand)
        return convert(code, "fconv", type, to_double(code, op, operand))
    double = convert(code, "fconv", "f64", operand)
    return to_unsigned(code, type, double) if op == "ftou" else to_signed(code, double)


def to_double(code: Statements, op: Conversion, number: Atom) -> Atom:
    if type_of(number) == "i32":
        # A test of the top bit would be a branch, which random numbers make slow.
        lowered = code.let(Binary("xor", number, Int(-(2**31), "i32")))
        signed = code.let(Convert("itof", "f64", lowered))
        return code.let(Binary("add", signed, Float(2.0**31, "f64")))
    # Each half converts exactly, so only the sum rounds.
    if op == "utof" and data_model().word == "i64":
        high = convert(code, "itof", "f64", code.let(Binary("shr", number, Int(32, "i64"))))
    else:
        high = convert(code, op, "f64", code.let(Convert("high", "i32", number)))
    low = convert(code, "utof", "f64", code.let(Convert("trunc", "i32", number)))
    return code.let(Binary("add", code.let(Binary("mul", high, TWO_TO_THE_32)), low))


def rounded_to_odd(code: Statements, op: Conversion, number: Atom) -> Atom:
    """Fold the bits that a double cannot hold into one that it can, lest we round twice."""
    low_bits, bias = Int(0x7FF, "i64"), 2**53 if op == "itof" else 0
    carried = code.let(Binary("add", code.let(Binary("and", number, low_bits)), low_bits))
    odd = code.let(Binary("and", code.let(Binary("or", number, carried)), Int(~0x7FF, "i64")))
    biased = code.let(Binary("add", number, Int(bias, "i64")))
    return code.let(Select("ult", biased, Int(2**53 + bias, "i64"), number, odd))


def to_unsigned(code: Statements, type: Type, double: Atom) -> Atom:
    if not is_missing(Convert("ftoi", type, double)):
        half = 2 ** (8 * SIZE[type] - 1)
        small = code.let(Convert("ftoi", type, double))
        excess = code.let(Binary("sub", double, Float(float(half), "f64")))
        large = code.let(Binary("xor", code.let(Convert("ftoi", type, excess)), Int(-half, type)))
        return code.let(Select("lt", double, Float(float(half), "f64"), small, large))
    high = convert(code, "ftou", "i32", code.let(Binary("div", double, TWO_TO_THE_32)))
    taken = code.let(Binary("mul", convert(code, "utof", "f64", high), TWO_TO_THE_32))
    low = convert(code, "ftou", "i32", code.let(Binary("sub", double, taken)))
    shifted = code.let(Binary("shl", code.let(Convert("zext", "i64", high)), Int(32, "i64")))
    return code.let(Binary("or", shifted, code.let(Convert("zext", "i64", low))))


def to_signed(code: Statements, double: Atom) -> Atom:
    zero = Float(0.0, "f64")
    size = code.let(Select("lt", double, zero, code.let(Unary("neg", double)), double))
    whole = to_unsigned(code, "i64", size)
    return code.let(Select("lt", double, zero, code.let(Unary("neg", whole)), whole))
