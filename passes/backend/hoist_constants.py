"""Build the constants and addresses that a loop needs before it starts, while registers last.

                                      leaq table(%rip), t
loop:                             loop:
    leaq table(%rip), t     =>        addl (t, i, 4), sum
    addl (t, i, 4), sum

This is loop-invariant code motion on machine code, limited by register pressure, as in LLVM's
MachineLICM. Registers that are still free then take the floats that instructions read from the
constant pool, since a processor makes only so many loads in a cycle.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import reduce
from operator import or_
from typing import Any

from languages.analysis.graph import Loop
from languages.blocks.builder import temporary
from languages.blocks.forms import Var
from languages.blocks.types import FLOATS
from languages.kit import rewrite
from languages.machine import Selected
from languages.machine.effects import effect, place, places_in
from languages.machine.flow import exits, graph
from languages.machine.forms import BasicBlock, Instr, Mem, Procedure
from languages.machine.operands import map_blocks, map_operands
from languages.machine.tables import is_table
from passes.backend.pressure import Pressure, has_hidden_changes, is_pooled


@rewrite(Selected, Selected)
def hoist_constants(procedure: Procedure) -> Procedure:
    if not graph(procedure).loops or has_hidden_changes(procedure):
        return procedure
    pressure = Pressure(procedure)
    arrivals: dict[str, list[Instr]] = defaultdict(list)
    replaced: dict[str | None, Any] = {}
    loaded: dict[str, dict[Mem, Var]] = {}  # By block, the variable for each pooled operand.
    taken: dict[str, Counter[str]] = {}  # The registers that hoisting uses within each loop.
    for loop in reversed(pressure.small_loops.values()):
        taken[loop.header] = reduce(or_, [taken[each.header] for each in loop.children], Counter())
        outside = pressure.flow.dominator[loop.header]
        if is_table(pressure.blocks[outside]):
            outside = pressure.flow.dominator[outside]
        if pressure.flow.depth(outside) < loop.depth and not pressure.calls_often(loop):
            for first, *others in worth_hoisting(loop, pressure, taken[loop.header]):
                arrivals[outside].append(first)
                replaced |= {place(each.args[0]): first.args[0] for each in (first, *others)}
            for operand, var in worth_loading(loop, pressure, taken[loop.header]).items():
                arrivals[outside].append(pressure.target.move(var, operand, var.type))
                for label in loop.own:
                    loaded.setdefault(label, {})[operand] = var

    def rewritten(block: BasicBlock) -> list[Instr]:
        if block.label in loaded:
            block = block.set(body=[reading(loaded[block.label], each) for each in block.body])
        if block.label not in arrivals and all(map(replaced.keys().isdisjoint, places_in(block))):
            return list(block.body)
        body = [
            instr if replaced.keys().isdisjoint(effect(instr)[0]) else map_operands(instr, shared)
            for instr in block.body
            if replaced.keys().isdisjoint(effect(instr)[1])
        ]
        end = len(body) - len(exits(block))
        return [*body[:end], *arrivals.get(block.label, ()), *body[end:]]

    def shared(operand: Any) -> Any:
        return replaced.get(place(operand), operand)

    def reading(variables: dict[Mem, Var], instr: Instr) -> Instr:
        ready: dict[Any, Var] = {
            operand: var
            for operand, kind in pooled_floats(instr, pressure).items()
            if (var := variables.get(operand)) and var.type == kind
        }
        return instr.set(args=[ready.get(arg, arg) for arg in instr.args]) if ready else instr

    return map_blocks(procedure, rewritten) if arrivals else procedure


def worth_hoisting(loop: Loop, pressure: Pressure, taken: Counter[str]) -> list[list[Instr]]:
    """Groups of instructions that build the same constant, most often run first."""
    groups: dict[Any, list[Instr]] = defaultdict(list)
    runs: dict[Any, float] = defaultdict(float)
    for label in loop.own:
        for instr in pressure.blocks[label].body:
            if (
                instr.args
                and (name := place(instr.args[0]))
                and pressure.constants.get(name) is instr
            ):
                key = (pressure.bank[name], instr.op, *list(instr.args)[1:])
                groups[key].append(instr)
                runs[key] += pressure.frequency[label] / pressure.frequency[loop.header]
    if not groups:
        return []
    ignored = set(pressure.liveness.live_in(loop.header)).difference(*pressure.touched(loop))
    chosen = []
    for key in sorted(groups, key=lambda key: -runs[key]):
        # What is built on every turn is worth the register of a variable that the loop ignores.
        idle = len(ignored & pressure.rivals[key[0]]) if runs[key] >= 1 else 0
        if taken[key[0]] < pressure.spare(loop, key[0]) + idle and runs[key] > 0.01:
            taken[key[0]] += 1
            chosen.append(groups[key])
    return chosen


def worth_loading(loop: Loop, pressure: Pressure, taken: Counter[str]) -> dict[Mem, Var]:
    """A new variable for each pooled float that is read on every turn, while registers last."""
    chosen: dict[Mem, Var] = {}
    for label in () if loop.children else loop.own:
        is_hot = pressure.frequency[label] >= pressure.frequency[loop.header] / 2
        for instr in pressure.blocks[label].body if is_hot else ():
            for operand, kind in pooled_floats(instr, pressure).items():
                if operand not in chosen and taken["float"] < pressure.spare(loop, "float"):
                    taken["float"] += 1
                    chosen[operand] = temporary(kind, "constant")
    return chosen


def pooled_floats(instr: Instr, pressure: Pressure) -> dict[Mem, Any]:
    """Its operands in the pool that could be registers, with their kinds. A mere load has none."""
    found = {
        arg: rule.kind
        for rule, arg in zip(pressure.target.opcodes[instr.op].operands, instr.args, strict=True)
        if type(arg) is Mem and is_pooled(arg) and not arg.index
        if rule.registers and rule.kind in FLOATS
    }
    return {} if found and pressure.constants.get(place(instr.args[0]) or "") is instr else found
