"""Let a loop that picks out some of its data do so with no branch, as in a filter or a partition.

    if x < pivot:                          p = &b[k] if x < pivot else &scratch
        b[k] = x                  =>       *p = x
        k = k + 1                          if x < pivot: k = k + 1

In the rounds that would have skipped them, the loads and stores go to a scratch place in the frame.
`convert-ifs` then takes what is left of the branch.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label
from languages.blocks.operands import jumps, reads
from languages.blocks.types import INTEGERS, SIZE, type_of
from languages.kit import fresh, here
from passes.analysis.flow.definitions import assigned_in
from passes.analysis.flow.effects import access, in_heap, is_speculable, with_address
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.lateness import is_step
from passes.analysis.loops.reductions import depending_on_loads
from passes.editing.emitting import Code
from passes.editing.loop_optimization import loop_optimization
from passes.editing.selecting import has_conditional_move

LONGEST_ARM, MOST_ACCESSES = 12, 3
READ, WRITTEN = 0, 4  # Places in the scratch. They differ so that no load waits for a store.


@loop_optimization()
def divert_accesses(loop: CountedLoop) -> list[b.Block] | None:
    for head in loop.blocks if has_conditional_move() else ():
        end = head.end
        if type(end) is not b.Branch or type_of(end.left) not in INTEGERS:
            continue
        for inward, past in (jumps(end), jumps(end)[::-1]):
            arm = blocks_by_label(loop.function)[inward.label]
            if is_picking(arm, past, loop) and tests_data(head, end):
                scratch = b.Storage(fresh("scratch"), 8, 4)
                loop.storage.append(scratch)
                loop.setup.append(b.Store("i32", b.Address(b.Slot(scratch.name)), b.Int(0, "i32")))
                body = [*head.body, *diverted(arm, end, inward is end.then, scratch.name)]
                changed = {head.label: head.set(body=body), arm.label: arm.set(body=[])}
                return loop.restarted(loop.starts, [changed.get(x.label, x) for x in loop.blocks])
    return None


def is_picking(arm: b.Block, past: b.Jump, loop: CountedLoop) -> bool:
    """It is the whole of an `if` with no `else`, and stores something and counts it."""
    if type(arm.end) is not b.Jump or arm.end.label != past.label or len(arm.body) > LONGEST_ARM:
        return False
    if arm.params or arm.cold or len(loop.flow.predecessors[arm.label]) > 1:
        return False
    accesses = [access(stmt) for stmt in arm.body if not is_speculable(stmt)]
    results = [assigned_in(arm).get(getattr(arg, "name", "")) for arg in arm.end.args]
    return (
        past.label in loop.loop.blocks
        and len(accesses) <= MOST_ACCESSES
        and all(map(can_divert, accesses))
        and b.Store in map(type, accesses)
        and any(map(is_step, results, past.args))
    )


def can_divert(reached: b.Load | b.Store | None) -> bool:
    if reached is None or reached.volatile or reached.address.index is not None:
        return False
    return SIZE[reached.kind] <= 4 and not in_heap(reached.address)


def tests_data(head: b.Block, end: b.Branch) -> bool:
    return not depending_on_loads(head.body).isdisjoint(reads(end.left) + reads(end.right))


def diverted(arm: b.Block, end: b.Branch, runs_if_true: bool, scratch: str) -> Code:
    code = Code()
    for stmt in arm.body:
        if reached := access(stmt):
            here.at = stmt.at
            real = code.op("add", reached.address.base, reached.address.offset)
            spare = b.Slot(scratch, WRITTEN if reached is stmt else READ)
            ways = (real, spare) if runs_if_true else (spare, real)
            chosen = code.let(b.Select(end.test, end.left, end.right, *ways))
            stmt = with_address(stmt, b.Address(chosen))
        code.append(stmt)
    return code
