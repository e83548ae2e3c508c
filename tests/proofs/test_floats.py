"""The float rules that a solver can follow keep every bit of the result, for all operands."""

import pytest

from languages.blocks.parsing import parse
from languages.blocks.types import FLOATS, SIZE
from languages.execution.numbers import bits_to_float, float_to_bits
from passes.editing.float_rules import simplified_float

WIDENED = "u: f64 = fconv x; v: f64 = fconv y"
CASES = [
    "r = x * 1.0:f32",
    "r = 1.0 * w",
    "t = x * x; r = 0.0:f32 + t",
    "r = x / -4.0:f32",
    "n: i32 = bits x; r: f32 = bits n",
    f"{WIDENED}; r = u < 0.5",
    *[f"{WIDENED}; t = {op} u; r: f32 = fconv t" for op in ("neg", "abs")],
    *[f"{WIDENED}; r = u {test} v" for test in ("==", "!=", "<", "<=", ">", ">=")],
]


def rule_holds(text, evaluate, rule=simplified_float):
    (function,) = parse(f"function f(x: f32, y: f32, w: f64): {text}").functions
    *before, last = function.blocks[0].body
    simpler = rule(last.value, {x.dest.name: x.value for x in before})
    assert simpler != last.value

    def claim(unknown):
        values = {}
        for param in function.params:
            bits = unknown(param.name, 8 * SIZE[param.type])
            values[param.name] = bits_to_float(bits, 8 * SIZE[param.type])
        old, new = (evaluate(before, each, values) for each in (last.value, simpler))
        if last.dest.type not in FLOATS:
            return old == new
        if old != old:  # All NaNs are one.
            return new != new
        width = 8 * SIZE[last.dest.type]
        return float_to_bits(old, width) == float_to_bits(new, width)

    return claim


@pytest.mark.parametrize("text", CASES)
def test_a_float_rule_keeps_the_result(text, prove, evaluate):
    prove(rule_holds(text, evaluate), text)


def test_adding_zero_is_no_identity(prove, evaluate):
    with pytest.raises(AssertionError, match="fails for"):
        prove(rule_holds("r = x + 0.0:f32", evaluate, lambda total, _: total.left))
