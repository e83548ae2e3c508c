"""SSA's invariants refuse what they should."""

import pytest

from languages.blocks import forms as b
from languages.kit import Violation
from languages.ssa import SSA
from passes.editing.repair import repair_ssa

N, X = b.Var("n", "i32"), b.Var("x", "i32")
FORK = b.Block("start", [], b.Branch("eq", N, b.Int(0, "i32"), b.Jump("yes"), b.Jump("no")))
USE = b.Block("join", [], b.Return(X))


def arm(label, *values):
    return b.Block(label, [b.Assign(X, b.Int(value, "i32")) for value in values], b.Jump("join"))


def check(function):
    for invariant in SSA.invariants:
        invariant(b.Unit([function], target="x86-64"))


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ([FORK, arm("yes", 1), arm("no", 2), USE], "x is assigned twice"),
        ([FORK, arm("yes", 1), arm("no"), USE], "before it is set"),
        ([FORK, arm("yes"), arm("no"), USE], "x is never assigned"),
        ([arm("start", 1), arm("lost"), USE], "nothing leads to lost"),
        ([b.Block("start", [b.Assign(X, X)], b.Return(X))], "before it is set"),
    ],
)
def test_violations(blocks, message):
    with pytest.raises(Violation, match=message):
        check(b.Function("f", [N], "i32", blocks))


def test_repair_joins_two_definitions():
    repaired = repair_ssa(b.Function("f", [N], "i32", [FORK, arm("yes", 1), arm("no", 2), USE]))
    check(repaired)
    _, yes, no, join = repaired.blocks
    assert list(join.params) == [join.end.value]
    assert [list(each.end.args) for each in (yes, no)] == [[yes.body[0].dest], [no.body[0].dest]]
