"""Finding and replacing the instructions and operands of a procedure."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import is_
from typing import Any, TypeVar

from languages.blocks.forms import Var
from languages.kit import remembered
from languages.kit.context import number_in
from languages.machine.effects import home_name
from languages.machine.forms import BasicBlock, Home, Instr, Mem, Procedure

T = TypeVar("T")


def instructions(procedure: Procedure) -> Iterator[Instr]:
    for block in procedure.blocks:
        yield from block.body


def leaves(instr: Instr) -> list[Any]:
    """An instruction's operands, with each memory operand's base and index in its place."""
    found: list[Any] = []
    for operand in instr.args:
        if type(operand) is Mem:
            found += (operand.base, operand.index) if operand.index else (operand.base,)
        else:
            found.append(operand)
    return found


def map_operands(instr: Instr, change: Callable[[Any], Any]) -> Instr:
    """The instruction with `change` applied to each of its `leaves`."""
    args = [
        arg.set(base=change(arg.base), index=arg.index and change(arg.index))
        if type(arg) is Mem
        else change(arg)
        for arg in instr.args
    ]
    if all(map(is_, args, instr.args)):
        return instr
    return Instr(instr.op, args, instr.site, instr.comment, at=instr.at)


def with_instructions(block: BasicBlock, body: list[Instr]) -> BasicBlock:
    """The block itself, if those are its very instructions."""
    unchanged = len(body) == len(block.body) and all(map(is_, body, block.body))
    return block if unchanged else block.set(body=body)


def map_blocks(procedure: Procedure, change: Callable[[BasicBlock], list[Instr]]) -> Procedure:
    """The procedure with each block's instructions replaced. What is unchanged is shared."""
    blocks = [with_instructions(block, change(block)) for block in procedure.blocks]
    return procedure if all(map(is_, blocks, procedure.blocks)) else procedure.set(blocks=blocks)


def operands_of(form: type[T], procedure: Procedure) -> list[T]:
    """Each use of that form of operand, as it stands or in an address."""
    found: list[Any] = []
    for block in procedure.blocks:
        for instr in block.body:
            for operand in instr.args:
                if type(operand) is form:
                    found.append(operand)
                elif type(operand) is Mem:
                    found += [each for each in (operand.base, operand.index) if type(each) is form]
    return found


@remembered
def variables(procedure: Procedure) -> dict[str, Var]:
    """Every variable, in order of appearance."""
    return {variable.name: variable for variable in operands_of(Var, procedure)}


def highest_number(procedure: Procedure) -> int:
    """Of its names like `x.17`. Any higher number is fresh in it."""
    names = [*variables(procedure), *[block.label for block in procedure.blocks]]
    return max(map(number_in, names + [each.name for each in procedure.storage]))


@remembered
def homes(procedure: Procedure) -> dict[str, Home]:
    return {home_name(home): home for home in operands_of(Home, procedure)}
