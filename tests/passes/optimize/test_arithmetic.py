"""The optimizer's arithmetic agrees with the interpreter's, on the values where it might not."""

import itertools
import random
import re

import pytest

from languages.blocks.arithmetic import comparison, operation, wrap
from languages.blocks.forms import Int, Var
from languages.blocks.operands import substitute
from languages.blocks.types import type_of
from languages.execution.faults import UNSET, Fault
from languages.kit import here
from passes.analysis.numbers import intervals
from passes.analysis.numbers.folding import fold
from passes.editing import patterns
from passes.editing.emitting import Code
from passes.editing.quotients import divided
from passes.optimize.simplify_algebra import RULES

SMALL = [0, 1, -1, 2, -2, 3, 4, -4, 5, 7, 8, 16, 31, 32, 63, 64, 255, 256]


def edges(type):
    half = 1 << (31 if type == "i32" else 63)
    return [*SMALL, half - 1, half - 2, -half, 1 - half, half // 2, half // 3, -half // 2]


def evaluate(code, result, values):
    """What `result` comes to after the code; None if that is undefined."""
    values = dict(values)
    for stmt in code:
        values[stmt.dest.name] = fold(substitute(stmt.value, values))
        if values[stmt.dest.name] is None:
            return None
    result = substitute(result, values)
    return getattr(fold(result) or result, "value", None)


@pytest.mark.parametrize("type", ["i32", "i64"])
def test_every_rule_fires_and_keeps_the_result(type):
    here.target, choose = "x86-64", random.Random(1).choice
    for rule in RULES.rules:
        text = str(rule.pattern)
        own = "i32" if "ext" in text else type
        alone, fired = patterns.Rules("", **RULES.helpers), 0
        alone.rules = [rule]
        is_count_widened = re.search(r"'x', \('[sz]ext'", text)
        variables = {"x": Var("x", "i64" if is_count_widened else own), "y": Var("y", own)}
        for _ in range(2000):
            code = Code()
            bound = variables | {letter: choose(edges(own)) for letter in "ABC"}
            before = patterns.build(rule.pattern, own, bound, code.atom)
            definitions = {stmt.dest.name: stmt.value for stmt in code}
            after = alone.apply(before, definitions, code.atom)
            if after is before:
                continue
            assert type_of(after) == type_of(before), text
            for _ in range(4):
                values = {x.name: Int(choose(edges(x.type)), x.type) for x in variables.values()}
                expected = evaluate(code, before, values)
                assert expected in (None, evaluate(code, after, values)), (text, bound, values)
            if (fired := fired + 1) == 12:
                break
        assert fired, text


@pytest.mark.parametrize("target", ["x86-32", "x86-64", "riscv64"])
@pytest.mark.parametrize("op", ["div", "rem", "udiv", "urem"])
def test_division_by_constants(target, op):
    here.target = target
    for type in ("i32", "i64"):
        x, numbers = Var("x", type), edges(type)
        for divisor, most in itertools.product(
            [*numbers, 10, -7, 641, 998244353], [None, 99, 1 << 30]
        ):
            code = Code()
            result = divided(code, op, x, Int(divisor, type), known=most and (0, most))
            if result is None:
                assert abs(divisor) < 2 or (target, type) == ("x86-32", "i64")
                continue
            near = [
                wrap(divisor * n + d, type)
                for n in (1, -3, numbers[-7] // divisor)
                for d in (-1, 0)
            ]
            for number in [n for n in [*numbers, *near, 99] if not most or 0 <= n <= most]:
                expected = operation(op, type)(number, divisor)
                assert evaluate(code, result, {"x": Int(number, type)}) == expected, (
                    number,
                    divisor,
                )


def random_intervals(count):
    choose = random.Random(2).choice
    for _ in range(count):
        x, y = (sorted(choose(edges("i32")) for _ in range(3)) for _ in range(2))
        yield (x[0], x[2]), (y[0], y[2]), choose(x), choose(y)


@pytest.mark.parametrize(
    "op",
    ["add", "sub", "mul", "div", "udiv", "rem", "urem", "and", "or", "xor", "shl", "shr", "sar"],
)
def test_an_interval_holds_every_result(op):
    for x, y, left, right in random_intervals(2000):
        bounds = intervals.exact(op, x, y, intervals.INT32)
        try:
            result = operation(op, "i32")(left, right)
        except Fault:
            continue
        if bounds and intervals.within(bounds, intervals.INT32) and result is not UNSET:
            assert bounds[0] <= result <= bounds[1], (x, y, left, right)


@pytest.mark.parametrize("test", ["eq", "ne", "lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge"])
def test_a_test_rules_out_only_what_fails_it(test):
    for x, y, left, right in random_intervals(1000):
        holds = comparison(test, "i32")(left, right)
        low, high = intervals.given(x, test, y)
        assert not holds or low <= left <= high
        assert intervals.outcome(x, test, y) in (None, holds)
