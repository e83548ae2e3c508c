"""x86's vector instructions."""

from __future__ import annotations

from languages.machine.opcodes import Opcode
from languages.machine.target import Moves
from languages.targets.x86.operands import Operands

VECTOR_MOVES: dict[str, Moves] = {}


def vector_instructions(x: Operands) -> list[Opcode]:
    return []
