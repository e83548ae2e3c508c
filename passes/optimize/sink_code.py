"""Move arithmetic down to the branch that needs it, and a loop's step to the end of its iteration.

           y = x * 3                                if x < 0 goto use else skip
           if x < 0 goto use else skip   =>  use:   y = x * 3
    use:   return y                                 return y
    skip:  return 0                          skip:  return 0

This is code sinking, the "schedule late" half of global code motion (Click, 1995). With
`next = i + 1` after the last use of `i`, the two can share a register. For the same reason the test
in `while (n--)` is made on the new value, as `next != -1`.
"""

from __future__ import annotations

from collections import defaultdict
from typing import TypeGuard

from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import jumps, map_jumps, reads
from languages.kit import fresh
from passes.analysis.flow.definitions import definition, homes, in_order, use_counts
from passes.analysis.flow.effects import ARITHMETIC, is_arithmetic, pinned
from passes.analysis.loops.shape import Shape, has_own_latch
from passes.editing.edits import redirect, with_blocks, with_body
from passes.editing.emitting import Code, integer
from passes.editing.optimization import optimization
from passes.editing.repair import repair_ssa

FURTHEST = 16  # In blocks.


@optimization
def sink_code(function: b.Function) -> b.Function:
    function = with_own_exits(with_steps_undone(function))
    flow = graph(function)
    # Where each variable is used: the least and the greatest place in the dominator tree.
    used: dict[str, tuple[int, int]] = {}
    arrivals: dict[str, list[b.Stmt]] = defaultdict(list)

    def note(stmt: b.Stmt | b.End, label: str) -> None:
        place = flow.spans[label].start
        for name in reads(stmt):
            first, last = used.get(name, (place, place))
            used[name] = min(first, place), max(last, place)

    def lowest(name: str, label: str) -> str:
        """Go down through blocks that have one way in, while one dominates every use."""
        first, last = used[name]
        best = label
        for _ in range(FURTHEST):
            below = [s for s in flow.successors[label] if len(flow.predecessors[s]) == 1]
            below = [s for s in below if first in flow.spans[s] and last in flow.spans[s]]
            if not below:
                break
            label = below[0]
            if (
                flow.depth(label) <= flow.depth(best)
                and blocks_by_label(function)[label].role != "table"
            ):
                best = label
        return best

    kept: dict[str, list[b.Stmt]] = {}
    for block in reversed(in_order(function)):
        body = kept[block.label] = []
        note(block.end, block.label)
        for stmt in reversed(block.body):
            label = block.label
            has_choice = type(block.end) is b.Branch or leads_to_table(block, function)
            if has_choice and is_movable(stmt, function) and stmt.dest.name in used:
                label = lowest(stmt.dest.name, label)
            (body if label == block.label else arrivals[label]).append(stmt)
            note(stmt, label)
    blocks = []
    for block in function.blocks:
        body = [*kept[block.label], *arrivals[block.label]][::-1]
        blocks.append(with_body(block, steps_last(body, block.end), tested_after_step(block, body)))
    return with_blocks(function, blocks)


def with_steps_undone(function: b.Function) -> b.Function:
    """Code after a loop that wants a counter from before its last step takes that step back."""
    flow, blocks = graph(function), list[b.Block]()
    for loop in [] if pinned(function) else filter(has_own_latch, flow.loops):
        shape = Shape(function, loop)
        if loop.children or not (out := shape.only_exit):
            continue
        code = Code()
        for param in [each for each in shape.params if each in shape.escaping]:
            match definition(shape.nexts[param], function):
                case b.Binary("add", b.Var(type="i32" | "i64") as old, b.Int(step)) if old == param:
                    code.append(b.Assign(param, code.op("add", shape.nexts[param], -step)))
        if code:
            leave = b.Block(fresh("leave"), code, out)
            blocks += [redirect(shape.latch, out, b.Jump(leave.label)), leave]
    return repair_ssa(with_blocks(function, blocks)) if blocks else function


def with_own_exits(function: b.Function) -> b.Function:
    """Put a block on each way out of a loop that is the only use of some of its arithmetic."""
    flow, blocks = graph(function), list[b.Block]()

    def is_only_passed_out(arg: b.Atom, label: str) -> bool:
        if type(arg) is not b.Var or use_counts(function)[arg.name] > 1:
            return False
        is_inside = flow.depth(homes(function)[arg.name]) > flow.depth(label)
        return is_inside and type(definition(arg, function)) in ARITHMETIC

    def own_way(jump: b.Jump) -> b.Jump:
        if not any(is_only_passed_out(arg, jump.label) for arg in jump.args):
            return jump
        blocks.append(b.Block(fresh("leave"), [], jump, at=jump.at))
        return b.Jump(blocks[-1].label)

    for block in function.blocks if flow.loops else ():
        loop = flow.loop_of.get(block.label)
        if loop and block.role != "table" and not loop.blocks >= {*flow.successors[block.label]}:
            blocks.append(with_body(block, block.body, map_jumps(block.end, own_way)))
    return with_blocks(function, blocks)


def leads_to_table(block: b.Block, function: b.Function) -> bool:
    return any(blocks_by_label(function)[jump.label].role == "table" for jump in jumps(block.end))


def is_movable(stmt: b.Stmt, function: b.Function) -> TypeGuard[b.Assign]:
    return is_arithmetic(stmt) and pinned(function).isdisjoint(reads(stmt))


def tested_after_step(block: b.Block, body: list[b.Stmt]) -> b.End:
    end = block.end
    if type(end) is b.Branch and end.test in ("eq", "ne") and type(end.right) is b.Int:
        passed_on = [*end.then.args, *end.otherwise.args]
        for stmt in body if passed_on else ():
            match stmt:
                case b.Assign(dest, b.Binary("add", b.Var(type="i32" | "i64") as old, b.Int(step))):
                    if old == end.left and dest in passed_on and dest.type == old.type:
                        return end.set(left=dest, right=integer(end.right.value + step, old.type))
    return end


def steps_last(body: list[b.Stmt], end: b.End) -> list[b.Stmt]:
    passed_on = {name for jump in jumps(end) for name in reads(jump)}
    if not passed_on:
        return body
    passed_on.difference_update(*[reads(stmt) for stmt in body])

    def is_step(stmt: b.Stmt) -> bool:
        match stmt:
            case b.Assign(dest, b.Binary("add", b.Var(type="i32" | "i64"), b.Int())):
                return dest.name in passed_on
        return False

    return sorted(body, key=is_step)
