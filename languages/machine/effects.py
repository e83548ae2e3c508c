"""What an instruction reads and writes, and where control goes: all read from the target's table.

Places are named by strings: a variable by its name, a register as `%eax`, a home as `value@8`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import chain, pairwise
from operator import is_
from typing import Any, TypeVar

from languages.analysis.graph import Graph
from languages.analysis.liveness import Liveness
from languages.blocks.forms import Var
from languages.kit import here, remembered
from languages.kit.forms import remember
from languages.machine.forms import BasicBlock, Frame, Home, Instr, Label, Mem, Procedure, Reg
from languages.targets import target_record

T = TypeVar("T")


def place(operand: Any) -> str | None:
    """The name of a variable or a register; None for any other operand."""
    if type(operand) is Var:
        return operand.name
    return f"%{operand.name}" if type(operand) is Reg else None


def home_name(home: Home) -> str:
    return f"{home.type}@{home.offset}"


@remembered
def effect(instr: Instr) -> tuple[list[str], list[str]]:
    """The variables and registers that an instruction reads, and those that it writes.

    A call also spoils the registers in `Target.clobbered`, which are not listed.
    """
    roles, implicit_reads, implicit_writes = roles_of(here.target, instr.op)
    reads, writes = [*implicit_reads], [*implicit_writes]
    for number, is_read, is_written in roles:
        operand: Any = instr.args[number]
        form = type(operand)
        if form is Var or form is Reg:
            name = operand.name if form is Var else "%" + operand.name
            if is_read:
                reads.append(name)
            if is_written:
                writes.append(name)
        elif form is Mem:
            reads += filter(None, (place(operand.base), place(operand.index)))
    if instr.site is not None:
        reads += [f"%{name}" for name in instr.site.arguments]
        writes += [f"%{name}" for name in instr.site.results]
    return reads, writes


@remembered
def effect_on_values(instr: Instr) -> tuple[list[str], list[str]]:
    """The homes of values that an instruction reads, and those that it writes."""
    reads, writes = [], []
    for number, is_read, is_written in roles_of(here.target, instr.op)[0]:
        operand = instr.args[number]
        for home in (operand.base, operand.index) if type(operand) is Mem else (operand,):
            if type(home) is Home and home.type == "value":
                reads += [home_name(home)] * (is_read or home is not operand)
                writes += [home_name(home)] * (is_written and home is operand)
    return reads, writes


@cache
def roles_of(target: str, op: str) -> tuple[list[tuple[int, bool, bool]], list[str], list[str]]:
    """Whether each operand is read or written; then the registers read, and written, unsaid."""
    opcode = target_record(target).opcodes[op]
    implicit = [
        (name, rule) for each, rule in opcode.implicit if rule.kind and (name := place(each))
    ]
    return (
        [(n, rule.reads, rule.writes) for n, rule in enumerate(opcode.operands) if rule.kind],
        [name for name, rule in implicit if rule.reads],
        [name for name, rule in implicit if rule.writes],
    )


@remembered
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
    if all(map(is_, args, instr.args)):
        return instr
    return Instr(instr.op, args, instr.site, instr.comment, at=instr.at)


def map_blocks(procedure: Procedure, change: Callable[[BasicBlock], list[Instr]]) -> Procedure:
    """The procedure with each block's instructions replaced. What is unchanged is shared."""
    blocks = []
    for block in procedure.blocks:
        body = change(block)
        unchanged = len(body) == len(block.body) and all(map(is_, body, block.body))
        blocks.append(block if unchanged else block.set(body=body))
    return procedure if all(map(is_, blocks, procedure.blocks)) else procedure.set(blocks=blocks)


def annotated(procedure: Procedure, **changes: Any) -> Procedure:
    """`procedure.set`, for changes that leave its instructions and their analyses as they are."""
    result = procedure.set(**changes)
    remember(result, graph, graph(procedure))
    remember(result, variables, variables(procedure))
    return result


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


@remembered
def homes(procedure: Procedure) -> dict[str, Home]:
    return {home_name(home): home for home in operands_of(Home, procedure)}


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
    return Liveness(graph(procedure), {b.label: map(effect, b.body) for b in procedure.blocks})


def value_liveness(procedure: Procedure) -> Liveness:
    effects = {block.label: map(effect_on_values, block.body) for block in procedure.blocks}
    return Liveness(graph(procedure), effects)
