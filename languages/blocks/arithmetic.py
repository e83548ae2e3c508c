"""What Blocks' operations mean. Every interpreter and every constant folder asks here.

An integer is a signed Python int, a float a Python float, and a vector a tuple of its lanes.
"""

from __future__ import annotations

import math
import operator
import struct
from array import array
from collections.abc import Callable
from functools import cache
from typing import Any

from languages.blocks.forms import Test
from languages.blocks.types import FLOATS, SIZE, VECTORS
from languages.execution.faults import UNSET, Fault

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
COMMUTATIVE = frozenset({"add", "mul", "mulh", "umulh", "and", "or", "xor", "min", "max"})
SMALL = 2**30 - 1  # Python is much quicker with integers up to this.
DIVISIONS = frozenset({"div", "udiv", "rem", "urem"})
# What a 32-bit machine calls to divide i64s, in libgcc and compiler-rt alike.
WIDE_DIVISIONS = {"div": "__divdi3", "udiv": "__udivdi3", "rem": "__moddi3", "urem": "__umoddi3"}
SHIFTS = frozenset({"shl", "shr", "sar"})
FORMATS = {
    "i8": "b", "u8": "B", "i16": "h", "u16": "H", "i32": "i", "value": "i", "i64": "q",
    "f32": "f", "f64": "d", "i32x4": "4i", "f32x4": "4f", "i32x8": "8i", "f32x8": "8f",
}  # fmt: skip


def signed(number: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return ((number + half) & (2 * half - 1)) - half


def unsigned(number: int, bits: int) -> int:
    return number & ((1 << bits) - 1)


def wrap(number: int, type: str) -> int:
    return signed(number, 8 * SIZE[type])


ROUNDER = array("f", [0.0])


def single(number: float) -> float:
    """Round to single precision. After one +, -, * or / in double, this is exact."""
    ROUNDER[0] = number
    return ROUNDER[0]


def integer_to_single(number: int) -> float:
    # Going through a double would round twice; a sticky low bit makes the first rounding harmless.
    excess = max(0, abs(number).bit_length() - 53)
    kept = abs(number) >> excess | bool(abs(number) & ((1 << excess) - 1))
    return single(math.copysign(kept << excess, number))


def divide_floats(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def quotient(left: int, right: int, least: int = 1) -> int:
    """Division that rounds toward zero."""
    if right is UNSET:
        raise Fault("a divisor is unset")
    if right == 0:
        raise Fault("division by zero")
    if right == -1 and left == least < 0:
        raise Fault("the least integer is divided by -1")
    return left // right if (left < 0) == (right < 0) else -(-left // right)


def integer_operations(bits: int) -> dict[str, Operation]:
    half, mask = 1 << (bits - 1), (1 << bits) - 1

    def unsigned_quotient(a: int, b: int) -> int:
        return quotient(a & mask, b if b is UNSET else b & mask)

    return {
        "add": lambda a, b: c if -SMALL < (c := a + b) < SMALL else ((c + half) & mask) - half,
        "sub": lambda a, b: c if -SMALL < (c := a - b) < SMALL else ((c + half) & mask) - half,
        "mul": lambda a, b: c if -SMALL < (c := a * b) < SMALL else ((c + half) & mask) - half,
        "div": lambda a, b: quotient(a, b, -half),
        "rem": lambda a, b: -quotient(a, b, -half) * b + a,
        "udiv": lambda a, b: signed(unsigned_quotient(a, b), bits),
        "urem": lambda a, b: signed(-unsigned_quotient(a, b) * b + a, bits),
        "mulh": lambda a, b: a * b >> bits,
        "umulh": lambda a, b: signed((a & mask) * (b & mask) >> bits, bits),
        "and": operator.and_,
        "or": operator.or_,
        "xor": operator.xor,
        "shl": lambda a, b: (((a << b) + half) & mask) - half if 0 <= b < bits else UNSET,
        "shr": lambda a, b: signed((a & mask) >> b, bits) if 0 <= b < bits else UNSET,
        "sar": lambda a, b: a >> b if 0 <= b < bits else UNSET,
        "min": min,
        "max": max,
        "neg": lambda a: ((half - a) & mask) - half,
        "not": operator.invert,
        "sext8": lambda a: signed(a, 8),
        "sext16": lambda a: signed(a, 16),
    }


OPERATIONS: dict[str, dict[str, Operation]] = {
    "i32": integer_operations(32),
    "value": integer_operations(32),
    "i64": integer_operations(64),
    "f64": {
        "add": operator.add,
        "sub": operator.sub,
        "mul": operator.mul,
        "div": divide_floats,
        "neg": operator.neg,
    },
    "f32": {
        "add": lambda a, b: single(a + b),
        "sub": lambda a, b: single(a - b),
        "mul": lambda a, b: single(a * b),
        "div": lambda a, b: single(divide_floats(a, b)),
        "neg": operator.neg,
    },
}


def lanewise(scalar: Operation) -> Operation:
    return lambda *vectors: tuple(map(scalar, *vectors))


def operation(op: str, type: str) -> Operation:
    """The meaning of a `Unary` or `Binary` on operands of that type."""
    if type in VECTORS and op in SHIFTS:
        return lambda lanes, by: tuple([OPERATIONS["i32"][op](lane, by) for lane in lanes])
    if type in VECTORS:
        return lanewise(operation(op, VECTORS[type][0]))
    return OPERATIONS[type][op]


@cache
def comparison(test: str, type: str) -> Callable[[Any, Any], bool]:
    mask = (1 << 8 * SIZE[type]) - 1
    if test == "clear":
        return lambda a, b: a & b == 0
    if test == "any":
        return lambda a, b: a & b != 0
    holds: Callable[[Any, Any], bool] = getattr(operator, test.removeprefix("u"))
    return (lambda a, b: holds(a & mask, b & mask)) if test.startswith("u") else holds


@cache
def conversion(op: str, source: str, result: str) -> Operation:
    """The meaning of a `Convert` from type `source` to type `result`."""
    if op == "splat":
        return lambda lane: UNSET if lane is UNSET else (lane,) * VECTORS[result][1]
    if op == "bits":
        before, after = (struct.Struct("<" + FORMATS[type]) for type in (source, result))
        return lambda a: a if a is UNSET else after.unpack(before.pack(a))[0]
    if source in VECTORS:
        return lanewise(conversion(op, VECTORS[source][0], VECTORS[result][0]))
    source_bits, bits = 8 * SIZE[source], 8 * SIZE[result]
    if source in FLOATS and result not in FLOATS:
        low, high = (0, 1 << bits) if op == "ftou" else (-(1 << bits - 1), 1 << bits - 1)
        return lambda a: signed(int(a), bits) if low - 1 < a < high else UNSET
    to_float: Operation = integer_to_single if result == "f32" else float
    conversions: dict[str, Operation] = {
        "sext": lambda a: a,
        "zext": lambda a: unsigned(a, source_bits),
        "trunc": lambda a: signed(a, bits),
        "high": lambda a: a >> 32,
        "itof": to_float,
        "utof": lambda a: to_float(unsigned(a, source_bits)),
        "fconv": single if result == "f32" else float,
    }
    return conversions[op]
