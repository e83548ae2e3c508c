"""Divide once where both the quotient and the remainder are wanted.

                                   quotient = x / d
    r = x % d                      whole = quotient * d
    q = x / d              =>      r = x - whole
    call @print(q, r)              q = quotient
                                   call @print(q, r)

A remainder faults just when its quotient does. LLVM calls this DivRemPairs.
"""

from __future__ import annotations

from typing import TypeGuard

from languages.blocks.flow import graph
from languages.blocks.forms import Assign, Atom, Binary, Function, Stmt
from languages.kit import here
from passes.analysis.flow.definitions import definitions, in_dominator_order
from passes.editing.edits import map_statements
from passes.editing.emitting import Code
from passes.editing.optimization import optimization

QUOTIENT = {"div": "div", "rem": "div", "udiv": "udiv", "urem": "udiv"}


@optimization
def pair_divisions(function: Function) -> Function:
    values = definitions(function).values()
    if not any(type(x) is Binary and x.op in ("rem", "urem") for x in values):
        return function
    codes: dict[int, Code] = {}  # By the identity of the statement that each replaces.
    for first, *later in groups(function):
        if later:
            quotient = (code := Code()).let(division_in(first), "quotient")
            codes[id(first)] = from_quotient(first, quotient, code)
            codes |= {id(stmt): from_quotient(stmt, quotient, Code()) for stmt in later}
    return map_statements(function, lambda stmt: codes.get(id(stmt))) if codes else function


def groups(function: Function) -> list[list[Assign]]:
    """The statements that need one division, of which the first dominates the others."""
    found: list[list[Assign]] = []
    latest: dict[Binary, tuple[str, list[Assign]]] = {}
    for block in in_dominator_order(function):
        for stmt in filter(divides, block.body):
            home, group = latest.get(division_in(stmt), ("", []))
            if not group or not graph(function).dominates(home, block.label):
                found.append(group := [])
                latest[division_in(stmt)] = block.label, group
            group.append(stmt)
    return found


def divides(stmt: Stmt) -> TypeGuard[Assign]:
    return type(stmt) is Assign and type(stmt.value) is Binary and stmt.value.op in QUOTIENT


def division_in(stmt: Assign) -> Binary:
    assert type(stmt.value) is Binary
    return stmt.value.set(op=QUOTIENT[stmt.value.op])


def from_quotient(stmt: Assign, quotient: Atom, code: Code) -> Code:
    division, here.at = division_in(stmt), stmt.at
    if stmt.value == division:
        return Code([*code, stmt.set(value=quotient)])
    whole = code.op("mul", quotient, division.right)
    return Code(code.finish(stmt.dest, code.op("sub", division.left, whole)))
