"""What makes a program in Blocks a program in SSA."""

from __future__ import annotations

from languages.blocks.flow import graph
from languages.blocks.forms import Function, Unit
from languages.blocks.operands import contents, reads, written
from languages.kit import Violation, remembered


def all_reachable(unit: Unit) -> None:
    """A path leads from the start of a function to each of its blocks."""
    for function in unit.functions:
        for block in function.blocks:
            if block.label not in graph(function).rank:
                raise Violation(f"nothing leads to {block.label}", block)


def assigned_once(unit: Unit) -> None:
    """Each variable is one parameter, or the result of one statement."""
    for function in unit.functions:
        places(function)


def definitions_dominate_uses(unit: Unit) -> None:
    """Every path to a use of a variable passes its definition."""
    for function in unit.functions:
        check_dominance(function)


@remembered
def places(function: Function) -> dict[str, tuple[str, int]]:
    """The block that defines each variable, and the statement's index there; -1 for a parameter."""
    found: dict[str, tuple[str, int]] = {}
    if function.blocks[0].params:
        raise Violation("the first block cannot have parameters", function.blocks[0])
    for block in function.blocks:
        params = function.params if block is function.blocks[0] else block.params
        defined = [(-1, param) for param in params]
        defined += [(i, dest) for i, stmt in enumerate(block.body) if (dest := written(stmt))]
        for index, var in defined:
            if var.name in found:
                culprit = block if index < 0 else block.body[index]
                raise Violation(f"{var.name} is assigned twice", culprit)
            found[var.name] = block.label, index
    return found


@remembered
def check_dominance(function: Function) -> None:
    defined, flow = places(function), graph(function)
    for block in function.blocks:
        for index, stmt in enumerate(contents(block)):
            for name in reads(stmt):
                if name not in defined:
                    raise Violation(f"{name} is never assigned", stmt)
                home, place = defined[name]
                if not (
                    place < index if home == block.label else flow.dominates(home, block.label)
                ):
                    raise Violation(f"a path reaches this use of {name} before it is set", stmt)
