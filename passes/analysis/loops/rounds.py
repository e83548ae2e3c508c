"""The order of events within one iteration of a loop: what is sure to run, and what runs first.

Every answer comes from the paths of the control-flow graph. A block's rank in reverse postorder
tells neither: a block may be ranked after one that it runs before, if an inner loop lies between.
"""

from __future__ import annotations

from collections.abc import Iterator

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from passes.analysis.flow.definitions import definition, is_invariant
from passes.analysis.flow.effects import access, is_check
from passes.analysis.memory.accesses import Memory

DEEPEST_NEST = 8
STEPS_TOWARD = {("lt", 1), ("ult", 1), ("ne", 1), ("gt", -1), ("ugt", -1), ("ne", -1)}


def shallow_loops(function: b.Function) -> list[Loop]:
    """The loops, outer ones first, but for those around so many levels that they seldom repeat."""
    heights: dict[Loop | None, int] = {}
    for loop in reversed(graph(function).loops):
        heights[loop.parent] = max(heights.get(loop.parent, 1), heights.setdefault(loop, 1) + 1)
    return [loop for loop in graph(function).loops if heights[loop] <= DEEPEST_NEST]


def certain_blocks(loop: Loop, function: b.Function) -> dict[str, bool]:
    """A loop's blocks in order: does the first iteration reach each, unless a statement stops it?

    Whatever may run before a certain block is listed before it. We follow all paths from the
    header at once, and a block is certain if they have all arrived there. A path that leaves the
    loop, or goes back to a block that we have passed, stays in the frontier for good; unless it
    repeats an inner loop that is sure to end.
    """
    flow, certain = graph(function), dict[str, bool]()
    frontier = {loop.header}
    for label in flow.ordered(loop.blocks):
        certain[label] = frontier == {label}
        frontier.discard(label)
        frontier.update(flow.successors[label])
        if (own := flow.loop_of[label]) is not loop and own.latches == [label]:
            frontier -= {own.header} if counts_to_its_bound(own, function) else set()
    return certain


def counts_to_its_bound(loop: Loop, function: b.Function) -> bool:
    """Its one latch repeats it while a counter that steps by one is short of a fixed bound."""
    blocks = blocks_by_label(function)
    end = blocks[loop.latches[0]].end
    if (
        type(end) is not b.Branch
        or end.then.label != loop.header
        or end.otherwise.label == loop.header
    ):
        return False
    match definition(end.left, function):
        case b.Binary("add", counter, b.Int(step)) if (end.test, step) in STEPS_TOWARD:
            passed = list(zip(blocks[loop.header].params, end.then.args, strict=True))
            return (counter, end.left) in passed and is_invariant(end.right, loop, function)
    return False


def loaded_on_entry(load: b.Load, entry: str, function: b.Function) -> b.Var | None:
    """What a load has just given on the way through `entry`, as for the test that guards a loop."""
    sources = graph(function).predecessors[entry]
    for label in [entry, *sources] if len(sources) == 1 else [entry]:
        for stmt in reversed(blocks_by_label(function)[label].body):
            if type(stmt) is not b.Assign:
                return None
            if stmt.value == load:
                return stmt.dest
    return None


def may_follow(label: str, loop: Loop, function: b.Function) -> set[str]:
    """The blocks that may run after this one in the same iteration: itself too, if on a cycle."""
    successors = graph(function).successors
    found, waiting = set[str](), list(successors[label])
    while waiting:
        each = waiting.pop()
        if each in loop.blocks and each != loop.header and each not in found:
            found.add(each)
            waiting += successors[each]
    return found


def is_quiet(stmt: b.Stmt, memory: Memory) -> bool:
    """The program goes on after it, and the world outside has seen nothing."""
    if type(stmt) is b.Call:
        effects = memory.effects(stmt)
        return not (effects.acts or effects.checks or effects.lingers)
    return not is_check(stmt) and not getattr(access(stmt), "volatile", False)


def always_reached(loop: Loop, memory: Memory) -> Iterator[b.Stmt]:
    """The statements that the first iteration is sure to run, with only quiet ones before them."""
    for label, is_certain in certain_blocks(loop, memory.function).items():
        for stmt in blocks_by_label(memory.function)[label].body:
            if is_certain:
                yield stmt
            if not is_quiet(stmt, memory):
                return
