"""What an instruction reads and writes, and where control goes: all read from the target's table.

Places are named by strings: a variable by its name, a register as `%eax`, a home as `value@8`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import chain, pairwise
from typing import Any

from languages.analysis.graph import Graph
from languages.analysis.liveness import Liveness
from languages.blocks.forms import Var
from languages.kit import remembered
from languages.machine.forms import BasicBlock, Frame, Home, Instr, Label, Mem, Procedure, Reg
from languages.targets import target_record


def place(operand: Any) -> str | None:
    """The name of a variable, a register or a home; None for any other operand."""
    form = type(operand)
    if form is Var:
        return operand.name  # type: ignore[no-any-return]
    if form is Reg:
        return f"%{operand.name}"
    return f"{operand.type}@{operand.offset}" if form is Home else None


@remembered
def effect(instr: Instr) -> tuple[list[str], list[str]]:
    """The places that an instruction reads, and those that it writes.

    A call also spoils the registers in `Target.clobbered`, which are not listed.
    """
    opcode = target_record().opcodes[instr.op]
    reads: list[str] = []
    writes: list[str] = []
    for operand, rule in (*zip(instr.args, opcode.operands, strict=False), *opcode.implicit):
        if type(operand) is Mem:
            reads += filter(None, (place(operand.base), place(operand.index)))
        elif rule.kind and (name := place(operand)):
            if rule.reads:
                reads.append(name)
            if rule.writes:
                writes.append(name)
    if instr.site is not None:
        reads += [f"%{name}" for name in instr.site.arguments]
        writes += [f"%{name}" for name in instr.site.results]
    return reads, writes


def moved(instr: Instr) -> tuple[str, str] | None:
    """The destination and the source, if the instruction only copies one place to another."""
    if target_record().opcodes[instr.op].move:
        dest, source = place(instr.args[0]), place(instr.args[1])
        if dest and source:
            return dest, source
    return None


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
    return Instr(instr.op, args, instr.site, instr.comment, at=instr.at)


def map_blocks(procedure: Procedure, change: Callable[[BasicBlock], list[Instr]]) -> Procedure:
    """The procedure with each block's instructions replaced."""
    return procedure.set(blocks=[block.set(body=change(block)) for block in procedure.blocks])


@remembered
def variables(procedure: Procedure) -> dict[str, Var]:
    """Every variable, in order of appearance."""
    return {
        operand.name: operand
        for instr in instructions(procedure)
        for operand in leaves(instr)
        if type(operand) is Var
    }


@remembered
def homes(procedure: Procedure) -> dict[str, Home]:
    return {
        f"{operand.type}@{operand.offset}": operand
        for instr in instructions(procedure)
        for operand in leaves(instr)
        if type(operand) is Home
    }


def destination(instr: Instr) -> str | None:
    """The block that a jump or a branch goes to."""
    return instr.args[0].name if instr.args and type(instr.args[0]) is Label else None


def falls_through(block: BasicBlock) -> bool:
    opcodes = target_record().opcodes
    return not block.body or opcodes[block.body[-1].op].flow in ("next", "branch", "call")


def exits(block: BasicBlock) -> list[str]:
    """The labels that a block's last instructions name."""
    labels = []
    for index in range(len(block.body) - 1, -1, -1):
        if (label := destination(block.body[index])) is None:
            break
        labels.append(label)
    return labels[::-1]


def redirect(instr: Instr, labels: Mapping[str, str]) -> Instr:
    """A jump or a branch, going to its destination's entry in `labels` if there is one."""
    label = labels.get(destination(instr) or "")
    return instr.set(args=[Label(label), *instr.args[1:]]) if label else instr


def needs_frame(block: BasicBlock, frame: Frame) -> bool:
    """Does a block call, use the stack, or touch a register that must first be saved?"""
    target = target_record()
    guarded = {f"%{name}" for name in (target.stack_pointer, *frame.saved)}
    return any(
        target.opcodes[instr.op].flow == "call" or not guarded.isdisjoint(chain(*effect(instr)))
        for instr in block.body
        if target.opcodes[instr.op].flow != "return"
    )


@remembered
def graph(procedure: Procedure) -> Graph:
    successors = {block.label: exits(block) for block in procedure.blocks}
    for block, following in pairwise(procedure.blocks):
        if falls_through(block):
            successors[block.label].append(following.label)
    return Graph(successors)


@remembered
def liveness(procedure: Procedure) -> Liveness:
    effects = {block.label: map(effect, block.body) for block in procedure.blocks}
    return Liveness(graph(procedure), effects)
