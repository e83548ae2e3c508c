"""Each invariant of Blocks refuses what it says, and the interpreter catches what is left."""

import pytest

from languages.blocks import Blocks
from languages.blocks import forms as b
from languages.execution.world import World
from languages.kit import Violation

ZERO, ONE = b.Int(0, "i32"), b.Int(1, "i32")
x, y, pair = b.Var("x", "i32"), b.Var("y", "i32"), b.Var("pair", "value")
DONE = b.Return(ZERO)


def unit(body, end=DONE, *blocks):
    main = b.Function("main", [], "i32", [b.Block("start", body, end), *blocks])
    return b.Unit([main], target="x86-32")


def inside_a_tuple_across(call):
    inside = b.Assign(x, b.Binary("add", pair, b.Int(3, "i32")))
    return unit([inside, call, b.Assign(y, b.Load("i32", b.Address(x)))])


def check(program):
    for invariant in Blocks.invariants:
        invariant(program)


@pytest.mark.parametrize(
    ("program", "why"),
    [
        (unit([], b.Jump("nowhere")), "nowhere is not a block"),
        (unit([b.Assign(x, b.Float(1.0, "f32"))]), "expected i32, found f32"),
        (unit([b.Assign(x, b.Int(2**31, "i32"))]), "not a signed i32"),
        (unit([b.Assign(x, ONE), b.Assign(b.Var("x", "value"), ONE)]), "x is both"),
        (unit([b.Assign(pair, b.Allocate(12, 1))]), "not a multiple of 8"),
        (inside_a_tuple_across(b.Call(None, b.Symbol("f"), [], collects=True)), "x points into"),
    ],
)
def test_invariants(program, why):
    with pytest.raises(Violation, match=why):
        check(program)


def test_a_derived_pointer_may_cross_a_call_that_does_not_collect():
    program = inside_a_tuple_across(b.Call(None, b.Symbol("f"), []))
    check(program)
    assert "x: i32 = pair + 3" in Blocks.show(program)


@pytest.mark.parametrize(
    ("program", "ending"),
    [
        (unit([b.Assign(y, b.Binary("mul", x, x))]), "exit"),
        (unit([b.Assign(y, b.Binary("div", x, ONE))]), "exit"),
        (unit([b.Assign(y, b.Binary("div", ONE, x))]), "fault"),
        (unit([b.Assign(y, b.Binary("add", x, ONE))], b.Return(y)), "fault"),
        (unit([b.Assign(y, b.Load("i32", b.Address(x)))]), "fault"),
        (unit([b.Call(None, b.Symbol("no_such_function"), [])]), "unsupported"),
        (unit([b.Call(None, b.Symbol("main"), [])]), "step limit"),
        (unit([], b.Jump("again"), b.Block("again", [], b.Jump("again"))), "step limit"),
    ],
)
def test_how_a_run_ends(program, ending):
    assert World(step_limit=10_000).run(program, Blocks).ending == ending
