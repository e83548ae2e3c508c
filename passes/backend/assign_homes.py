"""Replace each variable by its register, or if it has none by a home in the frame.

x gets eax
movl $1, x        =>    movl $1, %eax
addl x, y               addl %eax, home[0]

The two ends of a move share a home if they do not conflict, so that the move can go.
"""

from __future__ import annotations

from typing import Any

from languages.analysis.sets import DisjointSets
from languages.blocks.forms import Var
from languages.blocks.types import SIZE, round_up
from languages.kit import rewrite
from languages.machine import Coloured, Homed
from languages.machine.allocation import homes_sound
from languages.machine.effects import instructions, map_blocks, map_operands, moved
from languages.machine.forms import Home, Procedure, Reg


@rewrite(Coloured, Homed, promises=[homes_sound])
def assign_homes(procedure: Procedure) -> Procedure:
    places: dict[str, Reg | Home] = {
        name: Reg(register) for name, register in (procedure.registers or {}).items()
    }
    sharing, used = sharing_homes(procedure), 0

    def place_of(operand: Any) -> Any:
        nonlocal used
        if type(operand) is not Var:
            return operand
        if operand.name not in places:
            if (owner := sharing.find(operand.name)) not in places:
                size = SIZE[operand.type]
                places[owner] = Home(round_up(used, size), operand.type)
                used = round_up(used, size) + size
            places[operand.name] = places[owner]
        return places[operand.name]

    placed = map_blocks(procedure, lambda block: [map_operands(i, place_of) for i in block.body])
    return placed.set(graph=None, registers=None)


def sharing_homes(procedure: Procedure) -> DisjointSets[str]:
    given = set(procedure.registers or ())
    nodes = {n.variable.name: n for n in procedure.graph or () if n.variable.name not in given}
    sharing, avoided = DisjointSets[str](), {name: set(n.neighbours) for name, n in nodes.items()}
    members = {name: [name] for name in nodes}
    for ends in map(moved, instructions(procedure)) if nodes else ():
        if ends and ends[0] in nodes and ends[1] in nodes:
            small, large = sorted(map(sharing.find, ends), key=lambda name: len(members[name]))
            alike = nodes[small].variable.type == nodes[large].variable.type
            if small != large and alike and avoided[large].isdisjoint(members[small]):
                sharing.merge(large, small)
                members[large] += members[small]
                avoided[large] |= avoided[small]
    return sharing
