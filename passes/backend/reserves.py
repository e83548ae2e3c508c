"""The registers that a target keeps back for spill code, once a procedure turns out to spill."""

from __future__ import annotations

from collections.abc import Container

from languages.machine.forms import Procedure
from languages.machine.opcodes import bank_of
from languages.machine.operands import homes
from languages.targets import target_record


def held_for_spills(procedure: Procedure, coloured: Container[str]) -> list[str]:
    target = target_record()
    if not target.held_for_spills:
        return []
    nodes = [node.variable for node in procedure.graph or ()]
    exhausted = {bank_of(each.type) for each in nodes if each.name not in coloured}
    exhausted |= {bank_of(home.type) for home in homes(procedure).values()}  # Of a crowd.
    return [
        r for bank in exhausted for r in target.allocatable[bank] if r in target.held_for_spills
    ]
