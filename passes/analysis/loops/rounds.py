"""What a loop is sure to do once it is entered."""

from __future__ import annotations

from collections.abc import Iterator

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from passes.analysis.flow.effects import access, is_check
from passes.analysis.memory.accesses import Memory

DEEPEST_NEST = 8


def shallow_loops(function: b.Function) -> list[Loop]:
    """The loops, outer ones first, but for those around so many levels that they seldom repeat."""
    heights: dict[Loop | None, int] = {}
    for loop in reversed(graph(function).loops):
        heights[loop.parent] = max(heights.get(loop.parent, 1), heights.setdefault(loop, 1) + 1)
    return [loop for loop in graph(function).loops if heights[loop] <= DEEPEST_NEST]


def certain_blocks(loop: Loop, function: b.Function) -> dict[str, bool]:
    """A loop's blocks in order: does the first round reach each, unless a statement stops it?"""
    flow, found = graph(function), {}
    may_stray = False  # By leaving the loop, or by going round this one or an inner one.
    for label in flow.ordered(loop.blocks):
        found[label] = not may_stray and all(flow.dominates(label, each) for each in loop.latches)
        for after in flow.successors[label]:
            may_stray |= after not in loop.blocks or flow.rank[after] <= flow.rank[label]
    return found


def is_quiet(stmt: b.Stmt, memory: Memory) -> bool:
    """The program goes on after it, and the world outside has seen nothing."""
    if type(stmt) is b.Call:
        effects = memory.effects(stmt)
        return not (effects.acts or effects.checks or effects.lingers)
    return not is_check(stmt) and not getattr(access(stmt), "volatile", False)


def always_reached(loop: Loop, memory: Memory) -> Iterator[b.Stmt]:
    for label, is_certain in certain_blocks(loop, memory.function).items():
        for stmt in blocks_by_label(memory.function)[label].body:
            if is_certain:
                yield stmt
            if not is_quiet(stmt, memory):
                return
