"""What an instruction reads and writes, according to its target's table.

Places are named by strings: a variable by its name, a register as `%eax`, a home as `value@8`.
"""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

from languages.blocks.forms import Var
from languages.kit import here, remembered
from languages.machine.forms import BasicBlock, Home, Instr, Mem, Reg
from languages.targets import target_record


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
def effects(block: BasicBlock) -> list[tuple[list[str], list[str]]]:
    return [*map(effect, block.body)]


class Places(NamedTuple):
    read: set[str]
    written: set[str]


@remembered
def places_in(block: BasicBlock) -> Places:
    reads, writes = zip(*effects(block), strict=True) if block.body else ((), ())
    return Places(set().union(*reads), set().union(*writes))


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
