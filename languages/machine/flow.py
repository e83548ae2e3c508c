"""The control flow of a procedure, and what is live along it."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain, pairwise
from typing import Any

from languages.analysis.graph import Graph
from languages.analysis.liveness import Liveness
from languages.kit import remembered
from languages.kit.forms import remember
from languages.machine.effects import effect, effect_on_values, effects
from languages.machine.forms import BasicBlock, Frame, Instr, Label, Procedure
from languages.machine.operands import variables
from languages.machine.tables import is_table
from languages.targets import target_record


def destination(instr: Instr) -> str | None:
    """The block that a jump or a branch goes to."""
    return instr.args[0].name if instr.args and type(instr.args[0]) is Label else None


def falls_through(block: BasicBlock) -> bool:
    opcodes = target_record().opcodes
    return not block.body or opcodes[block.body[-1].op].flow in ("next", "branch", "call")


@remembered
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
    successors = {
        block.label: list(dict.fromkeys(exits(block)) if is_table(block) else exits(block))
        for block in procedure.blocks
    }
    for block, following in pairwise(procedure.blocks):
        if falls_through(block):
            successors[block.label].append(following.label)
    return Graph(successors)


@remembered
def liveness(procedure: Procedure) -> Liveness:
    return Liveness(graph(procedure), {b.label: effects(b) for b in procedure.blocks})


def value_liveness(procedure: Procedure) -> Liveness:
    steps = {block.label: map(effect_on_values, block.body) for block in procedure.blocks}
    return Liveness(graph(procedure), steps)


def annotated(procedure: Procedure, **changes: Any) -> Procedure:
    """`procedure.set`, for changes that leave its instructions and their analyses as they are."""
    result = procedure.set(**changes)
    remember(result, graph, graph(procedure))
    remember(result, variables, variables(procedure))
    return result
