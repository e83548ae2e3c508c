"""Every operation of Blocks, on edge values: the interpreters and each real machine agree."""

import math
import random
from typing import get_args

import pytest

from driver.checker import check
from driver.checker.report import conclusion
from languages.blocks import Blocks
from languages.blocks import forms as b
from languages.blocks.arithmetic import (
    ONLY_ON_VECTORS,
    OPERATIONS,
    UNARY,
    conversion,
    operation,
    single,
)
from languages.blocks.builder import Statements
from languages.blocks.type_rules import CONVERSIONS, FLOAT_TESTS
from languages.blocks.types import FLOATS, SIZE, VECTORS, type_of
from languages.execution.faults import UNSET, Fault
from languages.kit import fresh, here
from languages.targets import TARGETS

REALS = [0.0, -0.0, 1.5, -2.75, 2.0**31, 2.0**32 - 256, -(2.0**40), 2.0**63, 3e18, math.inf]
EDGES = {
    "i32": [0, 1, -1, 5, 31, 4096, -70000, 0x12345678, 2**31 - 1, -(2**31)],
    # The last but two is a float's halfway case, unless it is first rounded to a double.
    "i64": [0, 1, -1, 9, 32, 37, 2**31, -(2**32) - 5, 2**60 + 2**36 + 1, 2**63 - 1, -(2**63)],
    "f32": [single(each) for each in REALS],
    "f64": [*REALS, 0.1, 2.0**53 + 2],
}


def constant(value, type):
    return b.Float(value, type) if type in FLOATS else b.Int(value, type)


def is_defined(meaning, values):
    try:
        result = meaning(*values)
    except Fault:
        return False
    return result is not UNSET and result == result  # A new NaN's sign is the machine's choice.


def cases():
    """How to make an expression of some operands, their types, and its meaning."""
    for type in EDGES:
        for op in OPERATIONS[type]:
            if op in UNARY and (type == "i32" or not op.startswith("sext")):
                yield (lambda x, op=op: b.Unary(op, x)), [type], operation(op, type)
            elif op not in (*ONLY_ON_VECTORS, "sext8", "sext16"):
                yield (lambda x, y, op=op: b.Binary(op, x, y)), [type] * 2, operation(op, type)
        for test in FLOAT_TESTS if type in FLOATS else get_args(b.Test):
            yield (lambda x, y, t=test: b.Compare(t, x, y)), [type] * 2, None
            yield (lambda x, y, t=test: b.Select(t, x, y, x, y)), [type] * 2, None
            if type in FLOATS:  # Neither a minimum nor a maximum.
                other = constant(7.0, type)
                yield (lambda x, y, t=test, z=other: b.Select(t, x, y, z, y)), [type] * 2, None
    for op, pairs in CONVERSIONS.items():
        for source, result in sorted(pairs):
            if result not in VECTORS:
                meaning = conversion(op, source, result)
                yield (lambda x, op=op, to=result: b.Convert(op, to, x)), [source], meaning


def print_bits(code, value):
    type = type_of(value)
    if type in FLOATS:
        value = code.let(b.Convert("bits", f"i{8 * SIZE[type]}", value))
    halves = [b.Convert(op, "i32", value) for op in ("trunc", "high")]
    for word in map(code.let, halves) if SIZE[type] == 8 else [value]:
        code.append(b.Call(None, b.Symbol("putint"), [word]))
    code.append(b.Call(None, b.Symbol("putch"), [b.Int(10, "i32")]))


def function(name, params, code):
    block = b.Block(fresh("start"), code, b.Return(b.Int(0, "i32")))
    return b.Function(name, params, "i32", [block], exported=name == "main")


def all_operations(target):
    here.target, here.counter = target, 0
    dice, main, functions = random.Random(1), Statements(), []
    for make, types, meaning in cases():
        pool = EDGES[types[0]] + [math.nan] * (meaning is None and types[0] in FLOATS)
        rows = [[x] for x in pool] if len(types) == 1 else [[x, y] for x in pool for y in pool]
        rows = [row for row in rows if meaning is None or is_defined(meaning, row)]
        rows = dice.sample(rows, min(len(rows), 12 if len(types) == 1 else 5))
        params, body = [b.Var(fresh("x"), type) for type in types], Statements()
        print_bits(body, body.let(make(*params)))
        functions.append(function(fresh("case"), params, body))
        for row in rows:
            args = [constant(value, types[0]) for value in row]
            main.append(b.Call(None, b.Symbol(functions[-1].name), args))
        print_bits(main, main.let(make(*[main.let(arg) for arg in args[:-1]], args[-1])))
    functions.append(function("main", [], main))
    return b.Unit(functions, runtime="sysy", target=target, counter=here.counter)


def checked_operations(target):
    """Each with a small constant on either side, which may become a shift or a mere copy."""
    here.target, here.counter = target, 0
    x, body = b.Var(fresh("x"), "i32"), Statements()
    for op in ("add", "sub", "mul"):
        for known in [b.Int(number, "i32") for number in (0, 1, -1, 2, -2, 3, 4)]:
            for operands in ((known, x), (x, known)):
                print_bits(body, body.let(b.Checked(op, *operands, "abort")))
    main = [b.Call(None, b.Symbol("case"), [b.Int(-21, "i32")])]
    functions = [function("case", [x], body), function("main", [], main)]
    return b.Unit(functions, runtime="sysy", target=target, counter=here.counter)


@pytest.mark.parametrize("target", [name for name in TARGETS if name != "rars"])
@pytest.mark.parametrize("program, lines", [(all_operations, 900), (checked_operations, 42)])
def test_every_operation_means_the_same_down_to_the_executable(job, target, program, lines):
    whole = job("", "sysy", target=target)
    stages = [stage for stage in whole.stages if not stage.in_front_end]
    from_blocks = whole._replace(
        program=program(target), language=Blocks, after="explicate-control", stages=stages
    )
    report = check(from_blocks, b"", executable=True)
    assert report.ok, conclusion(report, from_blocks)
    assert report.expected.stdout.count(b"\n") >= lines
