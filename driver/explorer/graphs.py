"""The control-flow and interference graphs of a program's functions, as data for the page."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from languages.blocks import forms as b
from languages.blocks.operands import jumps
from languages.kit import Form, Program, children
from languages.machine import forms as m
from languages.machine.flow import exits, falls_through

MOST_BLOCKS, MOST_VARIABLES = 1_000, 120


class Graphs:
    """Stages share most of their functions, so each lists indexes into one table of graphs."""

    def __init__(self) -> None:
        self.table: list[dict[str, Any]] = []
        self.indexes: dict[tuple[object, int], int] = {}

    def of(self, program: Program) -> dict[str, list[int]]:
        functions = program.functions if isinstance(program, b.Unit) else []
        procedures = program.procedures if isinstance(program, m.Module) else []
        both: list[b.Function | m.Procedure] = [*functions, *procedures]
        return {
            "flow": [self.index(flow_graph, f) for f in both if 0 < len(f.blocks) <= MOST_BLOCKS],
            "interference": [
                self.index(interference_graph, p) for p in procedures if p.graph is not None
            ],
        }

    def index(self, draw: Callable[[Any], dict[str, Any]], function: Form) -> int:
        if (key := (draw, id(function))) not in self.indexes:
            self.indexes[key] = len(self.table)
            self.table.append(draw(function))
        return self.indexes[key]


def flow_graph(function: b.Function | m.Procedure) -> dict[str, Any]:
    blocks: Sequence[b.Block | m.BasicBlock] = function.blocks
    index = {block.label: number for number, block in enumerate(blocks)}

    def node(number: int, block: b.Block | m.BasicBlock) -> dict[str, Any]:
        places = [form.at for form in [*block.body, block] if form.at and not form.at.file]
        if isinstance(block, b.Block):
            following = [index[jump.label] for jump in jumps(block.end)]
        else:
            following = [index[label] for label in exits(block)]
            following += [number + 1] * falls_through(block)
        return {
            "label": block.label,
            "size": len(block.body) + isinstance(block, b.Block),
            "line": places[0].line if places else 0,
            "cold": block.cold,
            "next": following,
        }

    return {
        "name": function.name,
        "lines": sorted({form.at.line for block in blocks for form in children(block) if form.at}),
        "blocks": [node(*each) for each in enumerate(blocks)],
    }


def interference_graph(procedure: m.Procedure) -> dict[str, Any]:
    """Of a large graph, only the variables with most conflicts."""
    whole, registers = procedure.graph or [], procedure.registers or {}
    nodes = sorted(whole, key=lambda node: -len(node.neighbours))[:MOST_VARIABLES]
    index = {node.variable.name: number for number, node in enumerate(nodes)}
    return {
        "name": procedure.name,
        "nodes": [{"name": name, "register": registers.get(name, "")} for name in index],
        "edges": [
            [number, index[other]]
            for number, node in enumerate(nodes)
            for other in node.neighbours
            if index.get(other, -1) > number
        ],
        "omitted": len(whole) - len(nodes),
    }
