"""Dividing by a constant without dividing gives the same result, for every dividend."""

import pytest

from languages.blocks.arithmetic import operation
from languages.blocks.forms import Int, Var
from languages.blocks.types import SIZE
from languages.kit import here
from passes.editing.emitting import Code
from passes.editing.quotients import divided

# Between them they need each shape of the code: powers of two, short and long factors, signs.
DIVISORS = [2, 16, -8, 3, 7, -7, 10, 14, 641, 10**9, 998244353, 2**31 - 1, -(2**31)]


@pytest.mark.parametrize("op", ["div", "rem", "udiv", "urem"])
@pytest.mark.parametrize("target, type", [("x86-32", "i32"), ("riscv64", "i32"), ("x86-64", "i64")])
def test_for_every_dividend(op, target, type, prove, evaluate):
    here.target = target
    for divisor in DIVISORS:
        for known in None, (0, 1 << 30):
            code = Code()
            result = divided(code, op, Var("x", type), Int(divisor, type), known=known)

            def claim(unknown, code=code, result=result, divisor=divisor, known=known):
                x = unknown("x", 8 * SIZE[type])
                if known and not (known[0] <= x) & (x <= known[1]):
                    return None
                return evaluate(code, result, {"x": x}) == operation(op, type)(x, divisor)

            prove(claim, f"x {op} {divisor}")
