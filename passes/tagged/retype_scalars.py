"""Make a plain integer of each variable that never holds a tuple.

    function fib(n: value) -> value:      =>      function fib(n: i32) -> i32:

The collector then passes it by, and the general passes may treat it as they would a C `int`.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from languages.blocks import forms as b
from languages.blocks.operands import substitute, written
from passes.analysis.flow.definitions import defined_in
from passes.analysis.flow.effects import access
from passes.analysis.tags.inference import Inference, inferred
from passes.analysis.tags.tuples import egg_optimization
from passes.editing.optimization import with_functions


@egg_optimization
def retype_scalars(unit: b.Unit) -> b.Unit:
    return with_functions(unit, [retype(function, inferred(unit)) for function in unit.functions])


def retype(function: b.Function, types: Inference) -> b.Function:
    def is_scalar(place: Hashable) -> bool:
        return types.cases.is_scalar(types.types[place])

    # A number can be the base of an address in code that a failing check keeps from running.
    accesses = [access(stmt) for block in function.blocks for stmt in block.body]
    bases = {getattr(each.address.base, "name", None) for each in accesses if each}
    variables = [*function.params, *[var for block in function.blocks for var in defined_in(block)]]
    plain = {
        var.name: var.set(type="i32")
        for var in variables
        if var.type == "value" and var.name not in bases and is_scalar((function.name, var.name))
    }

    def rewritten(stmt: Any) -> Any:
        stmt, dest = substitute(stmt, plain), written(stmt)
        return stmt.set(dest=plain[dest.name]) if dest and dest.name in plain else stmt

    if function.result == "value" and is_scalar(function.name):
        function = function.set(result="i32")
    if not plain:
        return function
    blocks = [
        block.set(
            params=[plain.get(param.name, param) for param in block.params],
            body=[rewritten(stmt) for stmt in block.body],
            end=rewritten(block.end),
        )
        for block in function.blocks
    ]
    return function.set(params=[plain.get(p.name, p) for p in function.params], blocks=blocks)
