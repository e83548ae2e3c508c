"""Copying blocks, for inlining, unrolling and threading."""

from __future__ import annotations

from collections.abc import Sequence

from languages.blocks.forms import Atom, Block, Stmt, Var
from languages.blocks.operands import substitute, written
from languages.kit import fresh
from passes.analysis.flow.definitions import defined_in
from passes.editing.edits import retarget


def copy_blocks(blocks: Sequence[Block]) -> tuple[list[Block], dict[str, str]]:
    """Copies under fresh labels, which jump among themselves; and the new label for each old one.

    They assign the same variables as the originals, so follow with `repair_ssa` or `rename`.
    """
    labels = {block.label: fresh(block.label) for block in blocks}
    return [retarget(block, labels).set(label=labels[block.label]) for block in blocks], labels


def rename(blocks: Sequence[Block], values: dict[str, Atom]) -> list[Block]:
    """Give the blocks' variables fresh names, which go into `values`, and substitute `values`."""
    for block in blocks:
        for var in defined_in(block):
            values[var.name] = Var(fresh(var.name), var.type, at=var.at)
    return [
        block.set(
            params=[values[param.name] for param in block.params],
            body=[renamed(stmt, values) for stmt in block.body],
            end=substitute(block.end, values),
        )
        for block in blocks
    ]


def rename_statements(body: Sequence[Stmt], values: dict[str, Atom]) -> list[Stmt]:
    """`rename`, for straight-line code."""
    for stmt in body:
        if dest := written(stmt):
            values[dest.name] = Var(fresh(dest.name), dest.type, at=dest.at)
    return [renamed(stmt, values) for stmt in body]


def renamed(stmt: Stmt, values: dict[str, Atom]) -> Stmt:
    stmt, dest = substitute(stmt, values), written(stmt)
    return stmt.set(dest=values[dest.name]) if dest else stmt
