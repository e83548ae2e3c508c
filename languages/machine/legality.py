"""Which operands an instruction can take."""

from __future__ import annotations

from typing import Any

from languages.blocks.forms import Slot, Symbol, Var
from languages.blocks.types import SIZE
from languages.machine.forms import Home, Imm, Instr, Label, Mem, Reg
from languages.machine.opcodes import Opcode, Rule, bank_of


def accepts(rule: Rule, operand: Any) -> bool:
    """Can the machine take the operand as it is? A frame's offsets are not known yet, and pass."""
    form = type(operand)
    if form is Reg:
        return operand.name in rule.registers
    if form is Imm:
        return rule.immediate is not None and rule.immediate(operand.value)
    if form is Mem:
        if rule.memory is None or type(operand.base) is Home or type(operand.index) is Home:
            return False
        return rule.memory(operand.set(offset=0) if type(operand.base) is Slot else operand)
    if form is Home:
        if rule.memory is None or rule.kind is None or rule.address:
            return False
        # Writing part of a home would leave the rest stale.
        used, size = SIZE[rule.kind], SIZE[operand.type]
        return used == size or (used < size and not rule.writes)
    return rule.label if form is Label else form is Symbol and rule.symbol


def mendable(rule: Rule, operand: Any) -> bool:
    """Could the machine take the operand, if variables and homes were the right registers?"""
    if type(operand) in (Var, Home):
        has_place = bool(rule.registers) or accepts(rule, operand)
        return has_place and bank_of(operand.type) == bank_of(rule.kind or "i32")
    if type(operand) is Mem:
        base, index = (Reg("") if type(p) is Home else p for p in (operand.base, operand.index))
        return accepts(rule, operand.set(base=base, index=index))
    return bool(rule.registers) if type(operand) is Reg else accepts(rule, operand)


def is_legal(instr: Instr, opcode: Opcode) -> bool:
    """No instruction of any target has two operands in memory."""
    in_memory = 0
    for rule, operand in zip(opcode.operands, instr.args, strict=False):
        if type(operand) is Reg:  # Much the commonest, so not worth a call.
            if operand.name not in rule.registers:
                return False
        elif not accepts(rule, operand):
            return False
        elif type(operand) is Mem or type(operand) is Home:
            in_memory += 1
    return in_memory < 2
