"""Sums that are split into a digit and a carry, as in arithmetic on long numbers.

    total = carry + product                total = carry + product
    digit = total % 10              =>     next = total / 10
    next = total / 10                      digit = total - next * 10

Each carry waits for the one before, so the division alone sets the pace of such a loop.
"""

from __future__ import annotations

from collections.abc import Sequence

from languages.blocks import forms as b
from languages.kit import here
from passes.analysis.flow.definitions import arguments, assigned_in, definition
from passes.analysis.memory.speculation import possibly_unset
from passes.analysis.numbers.ranges import ranges
from passes.editing.emitting import Code

DEEPEST_SUM = 5


def carries_in(block: b.Block, function: b.Function) -> dict[b.Expr, b.Assign]:
    """By each digit's remainder, its carry. Only those of sums that may be negative."""
    found: dict[b.Expr, b.Assign] = {}
    values = assigned_in(block).values()
    remainders = {each for each in values if type(each) is b.Binary and each.op == "rem"}
    for stmt in block.body if remainders else ():
        match stmt:
            case b.Assign(carry, b.Binary("div", b.Var() as total, b.Int(base)) as quotient):
                digit = quotient.set(op="rem")
                if base < 2 or digit not in remainders:
                    continue
                if total.name in possibly_unset(function) or not adds_up(carry, total, function):
                    continue
                lowest, _ = ranges(function).at(total, block.label)
                if lowest < 0:
                    found[digit] = stmt
    return found


def adds_up(term: b.Var, total: b.Atom, function: b.Function, depth: int = DEEPEST_SUM) -> bool:
    """Is it one of the total's terms, in this iteration or an earlier one?"""
    if total == term:
        return True
    if type(total) is not b.Var or not depth:
        return False
    match definition(total, function):
        case b.Binary("add", left, right):
            parts = [left, right]
        case _:
            parts = arguments(function).get(total.name, [])[:2]
    return any(adds_up(term, part, function, depth - 1) for part in parts)


def with_carries_first(block: b.Block, carries: dict[b.Expr, b.Assign]) -> Sequence[b.Stmt]:
    """Its statements, where each digit is what its carry leaves."""
    if not carries:
        return block.body
    code, placed = Code(), set[b.Var]()
    for stmt in block.body:
        match stmt:
            case b.Assign(_, b.Binary("rem", total, base) as digit) if digit in carries:
                carry, here.at = carries[digit], stmt.at
                if carry.dest not in placed:
                    placed.add(carry.dest)
                    code.append(carry)
                whole = code.op("mul", carry.dest, base)
                code.append(stmt.set(value=b.Binary("sub", total, whole)))
            case b.Assign(dest, b.Binary("div")):
                if dest not in placed:
                    placed.add(dest)
                    code.append(stmt)
            case _:
                code.append(stmt)
    return code
