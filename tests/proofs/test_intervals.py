"""Interval arithmetic never leaves out a value that can occur."""

from typing import get_args

import pytest

from languages.blocks.arithmetic import comparison, integer_operations
from languages.blocks.forms import Operator, Test
from languages.execution.faults import UNSET, Fault
from passes.analysis.numbers import intervals

# No solver follows a product or a quotient of unknowns at full width. Shifts have too many paths.
NARROW = dict.fromkeys(["mul", "div", "udiv", "rem", "urem"], 4)
NARROW |= dict.fromkeys(["shl", "shr", "sar"], 8)


def a_member(unknown, name, bits):
    """Any interval, any number, and whether the one holds the other."""
    low, number, high = (unknown(f"{name} {part}", bits) for part in ("from", "is", "to"))
    return (low, high), number, (low <= number) & (number <= high)


@pytest.mark.parametrize("op", get_args(Operator))
def test_an_interval_holds_every_result(op, prove):
    bits = NARROW.get(op, 32)
    whole, operate = (-(1 << bits - 1), (1 << bits - 1) - 1), integer_operations(bits)[op]

    def claim(unknown):
        (x, left, in_x), (y, right, in_y) = (a_member(unknown, name, bits) for name in "xy")
        if not in_x & in_y:
            return None
        bounds = intervals.exact(op, x, y, whole)
        if not bounds or not intervals.within(bounds, whole):
            return True
        try:
            result = operate(left, right)
        except Fault:
            return None
        return None if result is UNSET else (bounds[0] <= result) & (result <= bounds[1])

    prove(claim, op)


@pytest.mark.parametrize("test", get_args(Test))
def test_a_test_rules_out_only_what_fails_it(test, prove):
    def claim(unknown):
        (x, left, in_x), (y, right, in_y) = (a_member(unknown, name, 32) for name in "xy")
        if not in_x & in_y:
            return None
        holds = bool(comparison(test, "i32")(left, right))
        low, high = intervals.given(x, test, y)
        return (not holds or low <= left <= high) and intervals.outcome(x, test, y) in (None, holds)

    prove(claim, test)
