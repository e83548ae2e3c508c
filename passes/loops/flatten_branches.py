"""Run every arm of a short loop whose branches compare data, as nothing can predict those.

    if a[j] == x: d[j] = e[j] + 1          =>      d[j] = e[j] + 1 if a[j] == x else d[j - 1]
    else:         d[j] = d[j - 1]

This is `vectorize` with one lane, for the loops in which each round needs the one before. Unlike
`convert-ifs`, it can run an arm's loads and stores: a test before the loop shows them harmless.
"""

from __future__ import annotations

from itertools import combinations

from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS
from languages.blocks.operands import substitute
from languages.blocks.types import FLOATS
from languages.targets import data_model
from passes.analysis.flow.effects import access, with_address
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.flattening import Flat, can_flatten
from passes.analysis.loops.overlap import apart, harmless, may_conflict, whole_span
from passes.analysis.loops.reductions import depending_on_loads
from passes.analysis.memory.addresses import may_overlap
from passes.analysis.numbers.folding import decide
from passes.editing.checks import Check
from passes.editing.cloning import rename_statements
from passes.editing.emitting import integer
from passes.editing.fast_loops import FastLoop, is_finished
from passes.editing.loop_optimization import loop_optimization
from passes.editing.selecting import has_conditional_move

LARGEST_BODY = 24
LEAST_ROUNDS = 16


@loop_optimization()
def flatten_branches(loop: CountedLoop) -> list[b.Block] | None:
    if not has_conditional_move() or is_finished(loop) or not compares_data(loop):
        return None
    if not loop.limit or not can_flatten(loop) or loop.is_shorter_than(LEAST_ROUNDS):
        return None
    flat = Flat(loop)
    if flat.cells or len(flat.code) > LARGEST_BODY or not all(map(is_cheap, flat.code)):
        return None
    if (checks := safety(flat)) is None:
        return None
    fast = FastLoop(loop, 1)
    return fast.finish(write_round(flat, fast), checks)


def compares_data(loop: CountedLoop) -> bool:
    """A test against a constant does not count: most data that is tested so is nearly all alike."""
    ends = [block.end for block in loop.blocks if block is not loop.latch]
    return any(
        type(end) is b.Branch
        and type(end.left) is b.Var
        and type(end.right) is b.Var
        and not depending_on_loads(loop.statements).isdisjoint([end.left.name, end.right.name])
        for end in ends
    )


def is_cheap(stmt: b.Stmt) -> bool:
    match stmt:
        case b.Assign(dest, b.Select()):
            return dest.type not in FLOATS
        case b.Assign(_, b.Binary(op)):
            return op not in DIVISIONS
    return True


def safety(flat: Flat) -> list[Check] | None:
    """What must hold for a round to make all its loads, and then all its stores."""
    loop, checks = flat.loop, []
    for one, other in combinations(flat.accesses, 2):
        here, there = loop.place(one), loop.place(other)
        if here != there and may_conflict(loop, one, other) and may_overlap(here, there):
            checks.append(apart(whole_span(loop, one), whole_span(loop, other), loop.setup))
    for reached in flat.uncertain:
        if (more := harmless(loop, reached, whole_span(loop, reached), loop.setup)) is None:
            return None
        checks += more
    return None if any(decide(*check) is False for check in checks) else checks


def write_round(flat: Flat, fast: FastLoop) -> dict[str, b.Atom]:
    """Fill in the fast loop, and return what it leaves in the loop's variables."""
    loop, done = flat.loop, fast.carry(integer(0, data_model().word), "done")
    own = {p: fast.carry(loop.first(p), p.name, p.type) for p in (*flat.counters, *flat.carried)}
    values: dict[str, b.Atom] = {param.name: var for param, var in own.items()}
    for stmt in flat.code:
        if (reached := access(stmt)) and (stride := loop.stride(reached.address)):
            first = reached.address.set(base=loop.first(reached.address.base))
            stmt = with_address(stmt, fast.moving(first, stride, done))
        fast.body += rename_statements([stmt], values)
    results = {param: substitute(atom, values) for param, atom in flat.carried.items()}
    for param, var in own.items():
        step = loop.step(param)
        fast.nexts[var] = fast.body.op("add", var, step) if step else results[param]
    fast.nexts[done] = fast.body.op("add", done, 1)
    return flat.left_behind(results)
