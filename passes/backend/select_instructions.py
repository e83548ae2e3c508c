"""Choose the target's instructions for each statement. Variables stay as they are.

x: i32 = a + b                        movl a, x
if x < 10 goto yes else goto no  =>   addl b, x
                                      cmpl $10, x
                                      jl yes
                                      jmp no

What is common to all targets is in `selector.py`; each one's rules are in its `selection.py`.
"""

from __future__ import annotations

from languages.blocks.forms import Unit
from languages.kit import transform
from languages.machine import Selected
from languages.machine.forms import Module
from languages.placed import Legal
from passes.backend.selector import selector_for


@transform(Legal, Selected)
def select_instructions(unit: Unit) -> Module:
    selector = selector_for(unit)
    procedures = [selector.procedure(function) for function in unit.functions]
    return Module(procedures, [*unit.data, *selector.pool.values()], unit.runtime, unit.entry)
