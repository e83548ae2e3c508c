"""Version a nest of loops on one test that its pointers do not overlap, and tell later passes so.

    goto loop(q)                                 ...
    loop(r):                                     apart = call @zones.begin()
      x = i32[p]                                 ...
      y = i32[r]                                 x1 = i32[p in zone 0 of apart]
      z = x + y                            =>    y1 = i32[r1 in zone 1 of apart]
      i32[p] = z                                 ...
      s = r + 4                                  x2 = i32[p]
      if s ult end goto loop(s) else done        y2 = i32[r2]
    done: return                                 ...

In the copy that runs if the test passes, each access is marked with its zone. `promote-memory` can
then keep this total in a register, and the other passes need not test again. Members of structs
that the test itself has to load, such as a length or a pointer, are not loaded again.
`analysis/loops/separation` plans the test, for the outermost loop that it can.

This is loop versioning for alias disambiguation (Alves and others, "Runtime Pointer
Disambiguation", 2015). The marks are like LLVM's scoped `noalias`. `out-of-ssa` removes them.
"""

from __future__ import annotations

from collections.abc import Iterator

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.flow import graph
from languages.blocks.intrinsics import BEGIN_ZONES
from languages.kit import fresh, here
from passes.analysis.flow.effects import access, with_address
from passes.analysis.loops.counting import CountedLoop, accesses_in, counted_loop
from passes.analysis.loops.extents import Unbounded
from passes.analysis.loops.formulas import Check, undecided
from passes.analysis.loops.rounds import is_quiet, shallow_loops
from passes.analysis.loops.separation import Separation
from passes.analysis.loops.shape import has_own_latch
from passes.analysis.loops.walks import Access, may_conflict
from passes.analysis.memory.accesses import Memory
from passes.analysis.memory.aliasing import ERRNO
from passes.editing.cloning import copy_blocks
from passes.editing.edits import with_blocks
from passes.editing.expander import Expander
from passes.editing.loop_edits import from_the_start, relabelled, setup_block
from passes.editing.optimization import informed_optimization
from passes.editing.repair import repair_ssa

LARGEST_NEST = 300  # In statements.
LARGEST_FUNCTION = 600  # In blocks.
MOST_ACCESSES = 64
LEAST_ITERATIONS = 8
CHECKS_FOR_EACH_LEVEL = 20


@informed_optimization
def separate_accesses(function: b.Function, unit: b.Unit) -> b.Function:
    if not graph(function).loops or len(function.blocks) > LARGEST_FUNCTION:
        return function
    blocks, done = list[b.Block](), set[str]()
    for loop in shallow_loops(function):
        if loop.header in done or not has_own_latch(loop):
            continue
        nest = counted_loop(function, loop, unit)
        here.at = nest.latch.end.at
        if is_candidate(nest) and (plan := planned(nest)):
            blocks += two_versions(nest, plan)
            done |= loop.blocks
    return repair_ssa(with_blocks(function, blocks)) if blocks else function


def is_candidate(nest: CountedLoop) -> bool:
    if nest.size > LARGEST_NEST or nest.header.cold or len(nest.entries) > 1 or not nest.latch_exit:
        return False
    accesses = accesses_in(nest.blocks)
    if b.Store not in map(type, accesses) or not 1 < len(accesses) <= MOST_ACCESSES:
        return False
    if not nest.loop.children and nest.is_shorter_than(LEAST_ITERATIONS):
        return False
    calls = [stmt for stmt in nest.statements if type(stmt) is b.Call]
    if any(nest.memory.writes(call) & ~ERRNO for call in calls):
        return False
    return all(is_quiet(stmt, nest.memory) for stmt in nest.statements)


def planned(nest: CountedLoop) -> Separation | None:
    """The test, if it is cheap and lets an innermost loop keep something in a register."""
    hopes = [hope for loop in innermost_loops(nest) for hope in blocked_accesses(loop, nest.memory)]
    if not hopes:
        return None
    plan = Separation(nest)
    try:
        plan.plan()
    except Unbounded:
        return None
    checks = undecided([step for step in plan.steps if isinstance(step, Check)])
    levels = max(nest.flow.depth(block.label) for block in nest.blocks) - nest.loop.depth + 1
    is_cheap = checks is not None and len(checks) <= CHECKS_FOR_EACH_LEVEL * levels
    pays = any(not any(plan.may_meet(reached, x) for x in rivals) for reached, rivals in hopes)
    return plan if is_cheap and pays else None


def innermost_loops(nest: CountedLoop) -> list[CountedLoop]:
    loops = dict.fromkeys(nest.flow.loop_of[block.label] for block in nest.blocks)
    simple = [loop for loop in loops if not loop.children and has_own_latch(loop)]
    return [CountedLoop(nest.function, loop, nest.unit) for loop in simple]


def blocked_accesses(loop: CountedLoop, memory: Memory) -> Iterator[tuple[Access, list[Access]]]:
    """Those at a fixed address or a little behind a store, with the others in their way."""
    accesses = accesses_in(loop.blocks)
    stores = [loop.place(each) for each in accesses if type(each) is b.Store]
    for reached in accesses if stores else ():
        place = loop.place(reached)
        is_behind = any(each.terms == place.terms and each != place for each in stores)
        if loop.is_invariant(reached.address.base) or (is_behind and type(reached) is b.Load):
            strangers = [each for each in accesses if loop.place(each).terms != place.terms]
            if rivals := [each for each in strangers if may_conflict(reached, each, memory)]:
                yield reached, rivals


def two_versions(nest: CountedLoop, plan: Separation) -> list[b.Block]:
    """The steps of the test, each check of which may leave for the general version."""
    general, code = fresh("general"), Expander()
    blocks, current = list[b.Block](), setup_block(nest, [], b.Jump(general))
    for step in plan.steps:
        if not isinstance(step, Check):
            code.append(step)
        elif not step.outcome:
            operands, passed = (code.value(step.left), code.value(step.right)), fresh("check")
            end = b.Branch(step.test, *operands, b.Jump(passed), from_the_start(nest, general))
            role = "check" if blocks else None  # The first block may head an outer loop.
            blocks.append(current.set(body=list(code), end=end, role=role))
            current = b.Block(passed, [], end)
            code.clear()
    apart = temporary("i32", "apart")
    code.append(b.Call(apart, b.Symbol(BEGIN_ZONES), []))
    numbers = {zone: number for number, zone in enumerate(dict.fromkeys(plan.zones.values()))}

    def marked(stmt: b.Stmt) -> b.Stmt:
        reached = access(stmt)
        if type(stmt) is b.Assign and reached and plan.is_early(reached):
            return stmt.set(value=plan.outside(stmt.dest))
        if not reached or id(reached) not in plan.zones:
            return stmt
        zone = b.Zone(apart, numbers[plan.zones[id(reached)]])
        return with_address(stmt, reached.address.set(zone=zone))

    special, _ = copy_blocks([x.set(body=[marked(stmt) for stmt in x.body]) for x in nest.blocks])
    blocks.append(current.set(body=list(code), end=from_the_start(nest, special[0].label)))
    return [*blocks, *special, *relabelled(nest.blocks, general)]
