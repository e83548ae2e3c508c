"""Declaring a pass from SSA to SSA by what it does to one function."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from languages.blocks.forms import Function, Unit
from languages.kit import Pass, here, remembered
from languages.ssa import SSA


def with_functions(unit: Unit, functions: Sequence[Function]) -> Unit:
    same = len(functions) == len(unit.functions) and all(
        new is old for new, old in zip(functions, unit.functions, strict=True)
    )
    return unit if same else unit.set(functions=functions)


@remembered
def left_alone_by(function: Function) -> set[object]:
    """The optimizations that have looked at this very function, and found nothing to do."""
    return set()


def optimization(improve: Callable[[Function], Function]) -> Pass:
    """A pass that looks at one function at a time, and never twice at one that it left alone."""

    def once(function: Function, unit: Unit) -> Function:
        if improve in left_alone_by(function):
            return function
        result = improve(function)
        if result is function:
            left_alone_by(function).add(improve)
        return result

    return Pass(improve, each_function(once), SSA, SSA, ())


def informed_optimization(improve: Callable[[Function, Unit], Function]) -> Pass:
    """A pass that changes one function at a time, and may ask about the whole program."""
    return Pass(improve, each_function(improve), SSA, SSA, ())  # type: ignore[arg-type]


def each_function(improve: Callable[[Function, Unit], Function]) -> Callable[[Unit], Unit]:
    def run(unit: Unit) -> Unit:
        functions = []
        for function in unit.functions:
            here.at = function.at
            functions.append(improve(function, unit))
        return with_functions(unit, functions)

    return run
