"""The meaning of the lab's source language and of its IR: print the result, and exit with 0."""

from __future__ import annotations

from functools import partial

from languages.blocks.arithmetic import Operation, operation, quotient, wrap
from languages.execution.engine import Cell, Engine, Routine
from languages.execution.faults import Fault
from languages.execution.world import World
from languages.lab import forms as f
from languages.library.lab import lab_result

# Unlike that of Blocks, this division wraps when it overflows.
MEANINGS: dict[f.Mnemonic, Operation] = {
    "ADD": operation("add", "i32"),
    "SUB": operation("sub", "i32"),
    "MUL": operation("mul", "i32"),
    "DIV": lambda a, b: wrap(quotient(a, b), "i32"),
    "REM": lambda a, b: a - quotient(a, b) * b,
}


def interpret(program: f.Listing, world: World) -> int:
    engine = Engine(world)
    return int(engine.run(Routine(engine, "main", partial(translate, program))))


def translate(program: f.Listing, code: Routine) -> None:
    for stmt in program.statements:
        match stmt:
            case f.Assign(dest, value):
                code.copy(stmt, code.variable(dest.name), evaluate(code, value))
            case f.Compute(op, dest, left, right):
                operands = evaluate(code, left), evaluate(code, right)
                code.compute(stmt, MEANINGS[op], *operands, dest=code.variable(dest.name))
            case f.Return(value):
                code.perform(stmt, partial(lab_result, code.engine.world), evaluate(code, value))
    code.end(program, "raise {0}", Fault("the program ends without a return"))


def evaluate(code: Routine, expr: f.Expr) -> Cell:
    match expr:
        case f.Name(name):
            return code.variable(name)
        case f.Number(value):
            return code.constant(value)
    assert isinstance(expr, f.Chain)
    result = evaluate(code, expr.first)
    for link in expr.links:
        meaning = MEANINGS[f.MNEMONICS[link.sign]]
        result = code.compute(link, meaning, result, evaluate(code, link.operand))
    return result
