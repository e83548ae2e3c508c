"""Choose the target's instructions for each statement. Variables stay as they are.

    x = a + b                             movl a, x
    if x < 10 goto yes else no     =>     addl b, x
    yes: return x                         cmpl $10, x
    no: return b                          jl yes
                                          jmp no

This is maximal munch (Appel, Modern Compiler Implementation, chapter 9), over a few statements at a
time. What is common to all targets is in `selector.py`; each one's rules are in its
`selection.py`.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Container

from languages.blocks import forms as b
from languages.blocks.flow import graph
from languages.blocks.naming import for_each_function
from languages.blocks.operands import jumps
from languages.kit import here, transform
from languages.kit.shares import Reach, whole
from languages.machine import Selected
from languages.machine.forms import BasicBlock, Instr, Module, Procedure
from languages.machine.promises import functions_kept
from languages.placed import Legal
from languages.source import CompileError
from languages.targets import target_record
from passes.backend.jump_tables import select_table
from passes.backend.selector import Selector, is_zero

Piece = list[Instr | str]  # The code for one statement. A string starts a block with that label.


@transform(Legal, Selected, promises=[functions_kept], reach=Reach.SUMMARIES)
def select_instructions(unit: b.Unit) -> Module:
    family = target_record().family
    if family == "rars" and (unit.weak or any(datum.section for datum in unit.data)):
        raise CompileError("RARS has no linker, and so no weak symbols or constructors")
    selector = pkgutil.resolve_name(f"passes.targets.{family}.selection:Selection")(whole(unit))
    procedures = for_each_function(unit, lambda function: select_function(function, selector))
    data = [*unit.data, *selector.pool.values()]
    return Module(procedures, data, unit.runtime, unit.entry, unit.weak, unit.descriptions)


def select_function(function: b.Function, selector: Selector) -> Procedure:
    selector.enter_function(function)
    selector.storage, selector.grows = list(function.storage), False
    nodes = {block.label: block for block in function.blocks if block.role == "table"}
    inner = {jump.label for node in nodes.values() for jump in jumps(node.end)}
    blocks, favoured = [], ways_to_fast_loops(function)
    for block in function.blocks:
        if block.label not in nodes:
            blocks += select_block(block, selector, odds(block, nodes, favoured))
        elif block.label not in inner:
            blocks += select_table(block, nodes, function.name, selector)
    return Procedure(
        function.name,
        blocks,
        selector.storage,
        function.convention,
        function.exported,
        heap=selector.unit.has_heap,
        grows=selector.grows,
        at=function.at,
    )


def select_block(block: b.Block, selector: Selector, guess: float) -> list[BasicBlock]:
    """Last statement first, so that a rule can absorb those that define its operands."""
    selector.enter_block(block)
    pieces: list[Piece] = []
    for position, stmt in reversed(list(enumerate(selector.body))):
        if type(stmt) is b.Comment:
            annotate(pieces, stmt.text)
        elif position not in selector.absorbed:
            here.at, selector.position, selector.code = stmt.at, position, []
            selector.statement(stmt)
            pieces.append(selector.code)
    bodies: dict[str, list[Instr]] = {block.label: (body := [])}
    for piece in reversed(pieces):
        for item in piece:
            if isinstance(item, str):
                body = bodies[item] = []
            else:
                body.append(item)
    *inner, last = [BasicBlock(*each, block.cold, at=block.at) for each in bodies.items()]
    return [*inner, last if guess == 1 else last.set(odds=guess)]


def ways_to_fast_loops(function: b.Function) -> set[str]:
    """The blocks that lead to each, since the header of the loop around it."""
    found: set[str] = set()
    for label in [block.label for block in function.blocks if block.role == "fast"]:
        flow = graph(function)
        outside = max(flow.depth(label) - 1, 0)
        while label != flow.entry and flow.depth(label) >= outside and label not in found:
            found.add(label)
            label = flow.dominator[label]
            if label in flow.loop_of and flow.loop_of[label].header == label:
                break
    return found


def odds(block: b.Block, tables: Container[str], favoured: Container[str]) -> float:
    """A fast loop is usually entered. Numbers are seldom equal, negative or beyond a table."""
    if type(end := block.end) is not b.Branch:
        return 1.0
    if end.then.label in tables or block.role == "check":
        return 16.0
    if (end.then.label in favoured) != (end.otherwise.label in favoured):
        return 4.0 if end.then.label in favoured else 0.25
    seldom, often = ("lt", "ge") if is_zero(end.right) else ("eq", "ne")
    return {seldom: 0.5, often: 2.0}.get(end.test, 1.0)


def annotate(pieces: list[Piece], text: str) -> None:
    """Put a comment on the instruction that follows it."""
    piece = next(piece for piece in reversed(pieces) if piece)
    assert isinstance(piece[0], Instr)
    piece[0] = piece[0].set(comment="; ".join(filter(None, [text, piece[0].comment])))
