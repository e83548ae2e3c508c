"""The rank of a value: how deep in loops it is made, and how long it waits for the last iteration.

A processor overlaps the iterations of a loop, so its speed is set by the chains of instructions
that lead from one to the next. A counter is no such chain, as it runs ahead of the rest.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.flow import graph
from languages.blocks.operands import reads
from languages.kit import remembered
from passes.analysis.flow.definitions import arguments, definition, homes, in_order, read_in

EARLY = -1  # It waits for nothing.
CYCLES = {"mul": 3, "div": 6, "rem": 8, "udiv": 4, "urem": 8}


class Rank(NamedTuple):
    depth: int
    lateness: int


def rank(atom: b.Atom, function: b.Function) -> Rank:
    """A variable that a pass has just made has the lowest rank, like a constant."""
    if type(atom) is not b.Var or atom.name not in homes(function):
        return Rank(0, EARLY)
    depth = graph(function).depth(homes(function)[atom.name])
    return Rank(depth, lateness(function).get(atom.name, EARLY))


@remembered
def lateness(function: b.Function) -> dict[str, int]:
    """Rough cycles since the start of the iteration, for the variables that are not `EARLY`."""
    given = arguments(function)
    carried = {
        param.name
        for block in function.blocks
        if block.params and graph(function).is_reentered(block.label)
        for param in block.params
        if not any(is_step(definition(arg, function), param) for arg in given[param.name])
    }
    late = times_after(carried, function)
    # One that only hands on an early value, such as the last cell that was loaded, is early too.
    chained = {name for name in carried if latest(given[name], late) != EARLY}
    return late if chained == carried else times_after(chained, function)


def times_after(carried: set[str], function: b.Function) -> dict[str, int]:
    late = dict.fromkeys(carried, 0)
    for block in in_order(function) if carried else ():
        if block.params and not graph(function).is_reentered(block.label):
            late |= {p.name: latest(arguments(function)[p.name], late) for p in block.params}
        if not late.keys().isdisjoint(read_in(block)):
            late.update(finishing_times(block.body, late))
    return late


def latest(atoms: Iterable[b.Atom], late: Mapping[str, int]) -> int:
    return max([late.get(atom.name, EARLY) for atom in atoms if type(atom) is b.Var], default=EARLY)


def finishing_times(body: Iterable[b.Stmt], before: Mapping[str, int]) -> dict[str, int]:
    late: dict[str, int] = {}
    for stmt in body:
        if type(stmt) is b.Assign:
            start = EARLY
            for name in reads(stmt):
                start = max(start, late.get(name) or before.get(name, EARLY))
            if start != EARLY:
                late[stmt.dest.name] = start + CYCLES.get(getattr(stmt.value, "op", ""), 1)
    return late


def is_step(expr: b.Expr | None, param: b.Var) -> bool:
    return (
        type(expr) is b.Binary
        and expr.op == "add"
        and expr.left == param
        and type(expr.right) is b.Int
    )
