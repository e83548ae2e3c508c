"""The meaning of the lab's source language and of its IR: print the result, and exit with 0.

Nothing runs twice, so it would not pay to translate a program for the engine. A step is an
operator, an assignment or the return.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from languages.blocks.arithmetic import Operation, operation, quotient, wrap
from languages.execution.faults import UNSET, Fault, StepLimit, Stop, UnsetUse
from languages.execution.world import World
from languages.lab.forms import MNEMONICS, Chain, Compute, Declare, Listing, Mnemonic, Name, Return
from languages.library.lab import lab_result

# Unlike that of Blocks, this division wraps when it overflows.
MEANINGS: dict[Mnemonic, Operation] = {
    "ADD": operation("add", "i32"),
    "SUB": operation("sub", "i32"),
    "MUL": operation("mul", "i32"),
    "DIV": lambda a, b: wrap(quotient(a, b), "i32"),
    "REM": lambda a, b: a - quotient(a, b) * b,
}
MEANING_OF_SIGN = {sign: MEANINGS[mnemonic] for sign, mnemonic in MNEMONICS.items()}


def interpret(program: Listing, world: World) -> int:
    values: dict[str, Any] = defaultdict(lambda: UNSET)
    steps, limit, trace = 0, world.step_limit, world.trace
    stmt: Any = program

    def evaluate(expr: Any) -> Any:
        nonlocal steps
        if type(expr) is not Chain:
            return values[expr.name] if type(expr) is Name else expr.value
        result = evaluate(expr.first)
        for link in expr.links:
            steps += 1
            result = MEANING_OF_SIGN[link.sign](result, evaluate(link.operand))
        return result

    try:
        for stmt in program.statements:
            if (kind := type(stmt)) is Declare:
                continue
            steps += 1
            if steps > limit:
                raise StepLimit(f"still running after {limit:,.0f} steps")
            try:
                if kind is Compute:
                    left, right = stmt.left, stmt.right
                    result = MEANINGS[stmt.op](
                        values[left.name] if type(left) is Name else left.value,
                        values[right.name] if type(right) is Name else right.value,
                    )
                else:
                    result = evaluate(stmt.value)
            except UnsetUse:
                result = UNSET
            if trace:
                trace(stmt, {} if kind is Return else {stmt.dest.name: result})
            if kind is Return:
                lab_result(world, result)
            values[stmt.dest.name] = result
        raise Fault("the program ends without a return")
    except Stop as stop:
        stop.form, world.steps = stmt, steps
        raise
