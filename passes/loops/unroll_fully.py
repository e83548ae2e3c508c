"""Write out every round of a loop whose number of rounds is known and small.

    loop(i):  s = s + x / i                          s = s + x / 1
              j = i * 2                     =>       s = s + x / 2
              if j < 8 goto loop(j) ...              s = s + x / 4

The rounds are counted by running the counter's arithmetic. A loop may be larger if its copies
become much cheaper: if a divisor, the outcome of a branch or a whole table is then a constant.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS
from languages.blocks.operands import atoms, reads, substitute
from passes.analysis.flow.effects import access
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.numbers.folding import decide, fold
from passes.editing.cloning import copy_blocks
from passes.editing.loop_optimization import loop_optimization
from passes.editing.widening import lane_count

MOST_ROUNDS = 32
BUDGET, RICH_BUDGET = 160, 640  # In statements, for all the copies.
LARGEST_FUNCTION = 1500  # In blocks.


@loop_optimization(times=3)
def unroll_fully(loop: CountedLoop) -> list[b.Block] | None:
    end = loop.latch.end
    if type(end) is not b.Branch or len(loop.function.blocks) > LARGEST_FUNCTION:
        return None
    if loop.onward.label in loop.loop.blocks or not (rounds := count_rounds(loop, end)):
        return None
    blocks: list[b.Block] = []
    following = loop.onward
    for _ in range(rounds):  # Last first.
        copies, labels = copy_blocks(loop.blocks)
        latch = labels[loop.latch.label]
        blocks += [each.set(end=following) if each.label == latch else each for each in copies]
        following = loop.back.set(label=labels[loop.header.label])
    return [loop.entered(following.set(args=loop.starts)), *blocks]


def count_rounds(loop: CountedLoop, end: b.Branch) -> int | None:
    """The number of rounds, if it is known and the budget allows it."""
    args, rounds, most = loop.starts, 0, 2
    while rounds < most:
        known = {p.name: a for p, a in zip(loop.params, args, strict=True) if type(a) is b.Int}
        for stmt in loop.statements if known else ():
            if type(stmt) is b.Assign and all(name in known for name in reads(stmt)):
                value = fold(substitute(stmt.value, known))
                known.update({stmt.dest.name: value} if type(value) is b.Int else {})
        holds = decide(end.test, substitute(end.left, known), substitute(end.right, known))
        rounds += 1
        if holds != (end.then is loop.back):
            return rounds if holds is not None and rounds <= most else None
        if rounds <= 2:  # By then, only what is constant in every round is known.
            most = min(MOST_ROUNDS, budget(loop, set(known)) // loop.size)
            if loop.limit and not loop.is_shorter_than(most + 1):
                return None
        args = list(substitute(loop.back, known).args)
    return None


def budget(loop: CountedLoop, constants: set[str]) -> int:
    if loop.has_calls:
        return 0
    for stmt in loop.statements:
        match stmt:
            case b.Assign(_, b.Binary(op, _, b.Var(name))) if op in DIVISIONS and name in constants:
                return RICH_BUDGET
    tests = [x.end for x in loop.blocks if type(x.end) is b.Branch and x is not loop.latch]
    if any(constants.issuperset(reads(test.left) + reads(test.right)) for test in tests):
        return RICH_BUDGET // 2
    if may_fill_table(loop):
        return RICH_BUDGET // 2
    suits_vectors = lane_count() > 1 and any(map(access, loop.statements))
    return min(BUDGET, 8 * loop.size) if suits_vectors else BUDGET


def may_fill_table(loop: CountedLoop) -> bool:
    """It stores, and has nothing to go on but constants and local storage."""
    given = [atom for stmt in loop.statements for atom in atoms(stmt) if loop.is_outside(atom)]
    is_closed = {b.Slot} <= set(map(type, given + loop.starts)) <= {b.Slot, b.Int, b.Float}
    return is_closed and b.Store in map(type, loop.statements)
