"""Putting two cells in order without a branch, as a sorting network's comparator does.

    x = i32[p]; y = i32[q]                    x = i32[p]; y = i32[q]
    if x > y goto swap else done       =>     low = y if x > y else x; i32[p] = low
swap: i32[p] = y; i32[q] = x                  high = x if x > y else y; i32[q] = high

In a sort that branch is as hard to predict as any. Where it would have been skipped, each store now
puts back what its cell holds, so the cells must be writable and no other thread may see them. GCC
calls this conditional store elimination.
"""

from __future__ import annotations

from itertools import takewhile

from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import jumps
from languages.blocks.types import INTEGERS, type_of
from languages.kit import here
from passes.analysis.flow.effects import access, in_heap, is_removable, is_speculable
from passes.analysis.memory.accesses import memory_of
from passes.analysis.memory.addresses import Place, place_in
from passes.analysis.memory.speculation import unwritable_data
from passes.editing.edits import with_blocks
from passes.editing.emitting import Code

LONGEST_ARM = 6


def with_exchanges_selected(function: b.Function, unit: b.Unit) -> b.Function:
    changed = []
    for head in function.blocks:
        for jump in jumps(head.end) if type(head.end) is b.Branch else ():
            arm = blocks_by_label(function)[jump.label]
            if is_exchange(head, arm, function) and may_put_back(arm, function, unit):
                changed += without_branch(head, arm)
                break
    return with_blocks(function, changed)


def is_exchange(head: b.Block, arm: b.Block, function: b.Function) -> bool:
    """All that the arm does is to store each number that was compared in the other's cell."""
    branch = head.end
    assert type(branch) is b.Branch
    if len(arm.body) > LONGEST_ARM or arm.params or arm.cold or type(arm.end) is not b.Jump:
        return False
    if type_of(branch.left) not in INTEGERS or len(graph(function).predecessors[arm.label]) > 1:
        return False
    match [stmt for stmt in arm.body if not is_speculable(stmt)]:
        case [b.Store(volatile=False) as one, b.Store(volatile=False) as other]:
            held = last_loaded(head, function)
            return (
                {one.value, other.value} == {branch.left, branch.right}
                and held.get(one.value) == place_in(function, other)
                and held.get(other.value) == place_in(function, one)
                and one.kind == other.kind
                and not (in_heap(one.address) or in_heap(other.address))
            )
    return False


def last_loaded(block: b.Block, function: b.Function) -> dict[b.Atom, Place]:
    """Where each variable comes from, if the block has changed no memory since."""
    recent = takewhile(is_removable, reversed(block.body))
    loads = [(stmt.dest, access(stmt)) for stmt in recent if type(stmt) is b.Assign]
    return {dest: place_in(function, load) for dest, load in loads if load}


def may_put_back(arm: b.Block, function: b.Function, unit: b.Unit) -> bool:
    memory = memory_of(function, unit)
    return all(unwritable_data(s, memory) == [] for s in arm.body if type(s) is b.Store)


def without_branch(head: b.Block, arm: b.Block) -> list[b.Block]:
    """The branch stays for whatever the arm passes on, which can now be selected too."""
    branch, code = head.end, Code()
    assert type(branch) is b.Branch
    for stmt in arm.body:
        if type(stmt) is b.Store:
            here.at, old = stmt.at, branch.right if stmt.value == branch.left else branch.left
            ways = (stmt.value, old) if branch.then.label == arm.label else (old, stmt.value)
            stmt = stmt.set(value=code.let(b.Select(branch.test, branch.left, branch.right, *ways)))
        code.append(stmt)
    return [head.set(body=[*head.body, *code]), arm.set(body=[])]
