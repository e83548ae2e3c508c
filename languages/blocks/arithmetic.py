"""What Blocks' operations mean. The interpreters, constant folding and the solver all ask here.

An integer is a signed number, a float a Python float, and a vector a tuple of its lanes. Each
operation is given over all the integers, or in double precision, and then fitted to its type.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, get_args

from languages.blocks.forms import Test, UnaryOperator
from languages.blocks.types import FLOATS, SIZE, VECTORS
from languages.execution.faults import UNSET, Fault
from languages.execution.numbers import (
    SMALL,
    bits_to_float,
    divide_toward_zero,
    double,
    float_to_bits,
    ones,
    round_down,
    square_root,
)
from languages.execution.numbers import signed as signed
from languages.execution.numbers import single as single
from languages.execution.numbers import unsigned as unsigned

Operation = Callable[..., Any]

# The test that holds exactly when this one does not. For integers only: NaNs fail both.
NEGATED: dict[str, Test] = {
    "eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt",
    "ult": "uge", "uge": "ult", "ugt": "ule", "ule": "ugt", "clear": "any", "any": "clear",
}  # fmt: skip
# The test that says the same with its operands exchanged.
SWAPPED: dict[str, Test] = {
    "eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le",
    "ult": "ugt", "ugt": "ult", "ule": "uge", "uge": "ule", "clear": "clear", "any": "any",
}  # fmt: skip
# Each of these gives its left operand if the test holds, and else its right one.
ORDERS = frozenset({"lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge"})
EXTREMES: dict[str, Test] = {"min": "lt", "max": "gt", "umin": "ult", "umax": "ugt"}
ONLY_ON_VECTORS = frozenset({*EXTREMES, "lowmul", "ulowmul", "dot", "distance"})
COMMUTATIVE = frozenset({"add", "mul", "mulh", "umulh", "and", "or", "xor"}) | ONLY_ON_VECTORS
DIVISIONS = frozenset({"div", "udiv", "rem", "urem"})
# What a 32-bit machine calls to divide i64s, in libgcc and compiler-rt alike.
WIDE_DIVISIONS = {"div": "__divdi3", "udiv": "__udivdi3", "rem": "__moddi3", "urem": "__umoddi3"}
SHIFTS = frozenset({"shl", "shr", "sar"})


def integer_meanings(bits: int) -> dict[str, Operation]:
    """The exact results, before they wrap."""
    least, half = -(1 << bits - 1), bits // 2

    def u(a: int) -> int:
        return a if a is UNSET else unsigned(a, bits)

    def rotated(a: int, count: int) -> int:
        return (unsigned(a, bits) << bits | unsigned(a, bits)) >> (count & bits - 1)

    def bytes_reversed(a: int) -> int:
        return sum([(a >> at & 0xFF) << bits - 8 - at for at in range(0, bits, 8)])

    def distance(a: int, b: int) -> int:
        return sum([abs((a >> at & 0xFF) - (b >> at & 0xFF)) for at in range(0, bits, 8)])

    return {
        "add": operator.add,
        "sub": operator.sub,
        "mul": operator.mul,
        "div": lambda a, b: quotient(a, b, least),
        "rem": lambda a, b: a - quotient(a, b, least) * b,
        "udiv": lambda a, b: quotient(u(a), u(b)),
        "urem": lambda a, b: a - quotient(u(a), u(b)) * b,
        "mulh": lambda a, b: a * b >> bits,
        "umulh": lambda a, b: u(a) * u(b) >> bits,
        "and": operator.and_,
        "or": operator.or_,
        "xor": operator.xor,
        "shl": lambda a, b: a << b if 0 <= b < bits else UNSET,
        "shr": lambda a, b: u(a) >> b if 0 <= b < bits else UNSET,
        "sar": lambda a, b: a >> b if 0 <= b < bits else UNSET,
        "rotr": rotated,
        "min": min,
        "max": max,
        "umin": lambda a, b: min(u(a), u(b)),
        "umax": lambda a, b: max(u(a), u(b)),
        "lowmul": lambda a, b: signed(a, half) * signed(b, half),
        "ulowmul": lambda a, b: unsigned(a, half) * unsigned(b, half),
        "dot": lambda a, b: signed(a, half) * signed(b, half) + (a >> half) * (b >> half),
        "distance": distance,
        "neg": operator.neg,
        "not": operator.invert,
        "sext8": lambda a: signed(a, 8),
        "sext16": lambda a: signed(a, 16),
        "bswap": bytes_reversed,
        "popcount": lambda a: ones(unsigned(a, bits), bits),
        "clz": lambda a: bits - unsigned(a, bits).bit_length(),
        "ctz": lambda a: unsigned(~a & a - 1, bits).bit_length(),
    }


def quotient(left: int, right: int, least: int = 1) -> int:
    """Division that rounds toward zero, of numbers whose type has that `least`."""
    if right is UNSET:
        raise Fault("a divisor is unset")
    if right == 0:
        raise Fault("division by zero")
    if least < 0 and right == -1 and left == least:
        raise Fault("the least integer is divided by -1")
    return divide_toward_zero(left, right)


def divide_floats(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


FLOAT_MEANINGS: dict[str, Operation] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": divide_floats,
    "neg": operator.neg,
    "abs": abs,
    "sqrt": square_root,
    "floor": round_down,
    "ceil": lambda a: -round_down(-a),
}
UNARY = frozenset(get_args(UnaryOperator))


def wrap(number: int, type: str) -> int:
    """The integer of that type with the same low bits."""
    is_small = number.__class__ is int and -128 <= number < 128  # As nearly all are.
    return number if is_small else signed(number, 8 * SIZE[type])


def wrapping(op: str, exact: Operation, bits: int) -> Operation:
    small = min(SMALL, 1 << bits - 1)

    def binary(a: int, b: int) -> int:
        result: int = exact(a, b)
        if (type(result) is int and -small < result < small) or result is UNSET:
            return result  # The usual case, with nothing to wrap.
        return signed(result, bits)

    return (lambda a: signed(exact(a), bits)) if op in UNARY else binary


def rounding(op: str, precise: Operation) -> Operation:
    if op == "sqrt":
        return lambda a: single(precise(a))
    return precise if op in UNARY else lambda a, b: single(precise(a, b))


def integer_operations(bits: int) -> dict[str, Operation]:
    return {op: wrapping(op, exact, bits) for op, exact in integer_meanings(bits).items()}


OPERATIONS: dict[str, dict[str, Operation]] = {
    "i8": integer_operations(8),
    "i16": integer_operations(16),
    "i32": integer_operations(32),
    "i64": integer_operations(64),
    "f32": {op: rounding(op, precise) for op, precise in FLOAT_MEANINGS.items()},
    "f64": FLOAT_MEANINGS,
}
OPERATIONS["value"] = OPERATIONS["i32"]


def lanewise(scalar: Operation) -> Operation:
    return lambda *vectors: tuple(map(scalar, *vectors))


def shuffled(places: Iterable[int], left: Any, right: Any) -> Any:
    """The meaning of a `Shuffle`."""
    lanes = (*left, *right)
    return tuple([lanes[at] for at in places])


def operation(op: str, type: str) -> Operation:
    """The meaning of a `Unary` or `Binary` on operands of that type."""
    if type in VECTORS and op in SHIFTS:
        shift, count = lanewise(operation(op, VECTORS[type][0])), VECTORS[type][1]
        return lambda lanes, by: shift(lanes, by if isinstance(by, tuple) else [by] * count)
    if type in VECTORS:
        return lanewise(operation(op, VECTORS[type][0]))
    return OPERATIONS[type][op]


def checked_operation(op: str, overflow: Callable[[], Any]) -> Operation:
    """The meaning of a `Checked`: the exact result if it is an i32, else what `overflow` gives."""
    exact = getattr(operator, op)
    return lambda a, b: c if -(1 << 31) <= (c := exact(a, b)) < 1 << 31 else overflow()


@cache
def comparison(test: str, type: str) -> Callable[[Any, Any], bool]:
    """The meaning of the test in a `Compare`, `Select`, `Branch` or `Guard`."""
    mask = (1 << 8 * SIZE[type]) - 1
    if test == "clear":
        return lambda a, b: a & b == 0
    if test == "any":
        return lambda a, b: a & b != 0
    holds: Callable[[Any, Any], bool] = getattr(operator, test.removeprefix("u"))
    return (lambda a, b: holds(a & mask, b & mask)) if test.startswith("u") else holds


def selection(test: str, type: str) -> Operation:
    """The meaning of a `Select` whose test is on that type."""
    if type in VECTORS:
        return lanewise(selection(test, VECTORS[type][0]))
    holds = comparison(test, type)
    return lambda left, right, then, otherwise: then if holds(left, right) else otherwise


@cache
def conversion(op: str, source: str, result: str) -> Operation:
    """The meaning of a `Convert` from type `source` to type `result`."""
    if op == "splat":
        pack, count = packing(result), VECTORS[result][1]
        return lambda lane: pack(*[lane] * count)
    if source in VECTORS:
        return vector_conversion(op, source, result)
    source_bits, bits = 8 * SIZE[source], 8 * SIZE[result]
    rounded = single if result == "f32" else double

    def whole_part(a: float, least: int) -> int:
        fits = least - 1 < a < least + (1 << bits)
        return signed(math.trunc(a), bits) if fits else UNSET

    def same_bits(a: Any) -> Any:
        if a is UNSET:
            return a
        encoded = float_to_bits(a, bits) if source in FLOATS else a
        return bits_to_float(encoded, bits) if result in FLOATS else signed(encoded, bits)

    conversions: dict[str, Operation] = {
        "sext": lambda a: a,
        "zext": lambda a: unsigned(a, source_bits),
        "trunc": lambda a: signed(a, bits),
        "high": lambda a: a >> 32,
        "itof": rounded,
        "utof": lambda a: rounded(unsigned(a, source_bits)),
        "ftoi": lambda a: whole_part(a, least=-(1 << bits - 1)),
        "ftou": lambda a: whole_part(a, least=0),
        "fconv": rounded,
        "bits": same_bits,
    }
    return conversions[op]


def packing(type: str) -> Operation:
    """The meaning of a `Pack`."""
    element = VECTORS[type][0]

    def pack(*lanes: Any) -> Any:
        if any(lane is UNSET for lane in lanes):
            return UNSET
        return lanes if SIZE[element] >= 4 else tuple([wrap(lane, element) for lane in lanes])

    return pack


def vector_conversion(op: str, source: str, result: str) -> Operation:
    (old, _), (new, _) = VECTORS[source], VECTORS[result]
    old_bits, new_bits = 8 * SIZE[old], 8 * SIZE[new]

    def same_bits(lanes: Any) -> Any:
        whole = sum([unsigned(lane, old_bits) << old_bits * n for n, lane in enumerate(lanes)])
        return tuple([signed(whole >> at, new_bits) for at in range(0, 8 * SIZE[result], new_bits)])

    return same_bits if op == "bits" else lanewise(conversion(op, old, new))
