"""Replace each variable by its register, or if it has none by a home in the frame.

x gets eax
movl $1, x        =>    movl $1, %eax
addl x, y               addl %eax, home[0]
"""

from __future__ import annotations

from typing import Any

from languages.blocks.forms import Var
from languages.blocks.types import SIZE, round_up
from languages.kit import rewrite
from languages.machine import Coloured, Homed
from languages.machine.allocation import homes_sound
from languages.machine.effects import map_blocks, map_operands
from languages.machine.forms import Home, Procedure, Reg


@rewrite(Coloured, Homed, promises=[homes_sound])
def assign_homes(procedure: Procedure) -> Procedure:
    places: dict[str, Reg | Home] = {
        name: Reg(register) for name, register in (procedure.registers or {}).items()
    }
    used = 0

    def place_of(operand: Any) -> Any:
        nonlocal used
        if type(operand) is not Var:
            return operand
        if operand.name not in places:
            size = SIZE[operand.type]
            places[operand.name] = Home(round_up(used, size), operand.type)
            used = round_up(used, size) + size
        return places[operand.name]

    placed = map_blocks(procedure, lambda block: [map_operands(i, place_of) for i in block.body])
    return placed.set(graph=None, registers=None)
