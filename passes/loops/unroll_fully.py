"""Complete unrolling: write out every iteration of a loop whose trip count is known and small.

    goto loop(1)                              i32[p] = 1
    loop(i):                                  two = 1 * 2
      i32[p] = i                              i32[p] = two
      j = i * 2                         =>*   four = two * 2
      if j < 8 goto loop(j) else done         i32[p] = four
    done: return                              return

The iterations are counted by running the counter's arithmetic, so it need not be an induction
variable. A loop may be larger if its copies become much cheaper: if a divisor, the outcome of a
branch, a table's entry or a whole table is then a constant. See Allen and Cocke, "A Catalogue of
Optimizing Transformations", 1971.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS, SHIFTS
from languages.blocks.operands import atoms, reads, substitute
from languages.blocks.types import FLOATS
from passes.analysis.flow.effects import access, is_removable, is_speculable
from passes.analysis.loops.counting import CountedLoop, accesses_in
from passes.analysis.loops.vector_costs import lane_count
from passes.analysis.memory.constants import table_at
from passes.analysis.numbers.folding import decide, fold
from passes.editing.cloning import copy_blocks
from passes.editing.loop_edits import from_the_start, setup_block, with_ends
from passes.editing.loop_optimization import loop_optimization

MOST_ITERATIONS = 32
BUDGET, RICH_BUDGET = 160, 640  # In statements, for all the copies.
LARGEST_FUNCTION = 1500  # In blocks.


@loop_optimization(height=2, times=3)
def unroll_fully(loop: CountedLoop) -> list[b.Block] | None:
    if not loop.latch_exit or len(loop.function.blocks) > LARGEST_FUNCTION:
        return None
    if not (iterations := count_iterations(loop)):
        return None
    blocks: list[b.Block] = []
    following = loop.latch_exit
    for _ in range(iterations):  # The last comes first, so that each knows where to go on.
        copies, _ = copy_blocks(with_ends(loop.blocks, {loop.latch.label: following}))
        blocks += copies
        following = loop.back.set(label=copies[0].label)
    return [setup_block(loop, [], from_the_start(loop, following.label)), *blocks]


def count_iterations(loop: CountedLoop) -> int | None:
    """The number of iterations, if it is known and the budget allows it."""
    end = loop.latch.end
    assert type(end) is b.Branch
    args, most = list(loop.starts.values()), MOST_ITERATIONS
    for iterations in range(1, MOST_ITERATIONS + 1):
        known = constants(loop, args)
        holds = decide(end.test, substitute(end.left, known), substitute(end.right, known))
        if holds is None or iterations > most:
            return None
        if holds != (end.then is loop.back):
            return iterations
        if iterations <= 2:  # By the second, only what is constant in all of them is still known.
            most = budget(loop, set(known)) // loop.size
            if loop.count and not loop.is_shorter_than(min(most, MOST_ITERATIONS) + 1):
                return None
        args = list(substitute(loop.back, known).args)
    return None


def constants(loop: CountedLoop, args: list[b.Atom]) -> dict[str, b.Atom]:
    """The integers that are known in an iteration that starts with these arguments."""
    given = zip(loop.params, args, strict=True)
    known: dict[str, b.Atom] = {param.name: arg for param, arg in given if type(arg) is b.Int}
    for stmt in loop.statements if known else ():
        if type(stmt) is b.Assign and all(name in known for name in reads(stmt)):
            value = fold(substitute(stmt.value, known))
            if type(value) is b.Int:
                known[stmt.dest.name] = value
    return known


def budget(loop: CountedLoop, known: set[str]) -> int:
    """How many statements the copies may have, given the variables that each will know."""
    if loop.has_calls:
        return 0
    if loop.loop.children:
        return RICH_BUDGET // 2 if reads_table(loop, known) else 0
    for stmt in loop.statements:
        match stmt:
            case b.Assign(_, b.Binary(op, _, b.Var(name))) if op in DIVISIONS and name in known:
                return RICH_BUDGET
    tests = [x.end for x in loop.blocks if type(x.end) is b.Branch and x is not loop.latch]
    if any(known.issuperset(reads(test.left) + reads(test.right)) for test in tests):
        return RICH_BUDGET // 2
    if may_fill_table(loop) or reads_table(loop, known) or takes_bits_apart(loop):
        return RICH_BUDGET // 2
    suits_vectors = lane_count() > 1 and any(map(access, loop.statements))
    if suits_vectors and is_only_obstacle(loop):
        return min(RICH_BUDGET, 8 * loop.size)
    return min(BUDGET, 8 * loop.size) if suits_vectors else BUDGET


def may_fill_table(loop: CountedLoop) -> bool:
    """It stores, and has nothing to go on but constants and local storage."""
    given = [atom for stmt in loop.statements for atom in atoms(stmt) if loop.is_invariant(atom)]
    kinds = set(map(type, [*given, *loop.starts.values()]))
    is_closed = b.Slot in kinds and kinds <= {b.Slot, b.Int, b.Float}
    return is_closed and b.Store in map(type, loop.statements)


def reads_table(loop: CountedLoop, known: set[str]) -> bool:
    """It takes integers from constant data, at places that each copy will know."""
    loads = [each for each in accesses_in(loop.blocks) if type(each) is b.Load]
    for place in [loop.place(each) for each in loads if each.kind not in FLOATS]:
        variables = [atom.name for atom, _ in place.terms if type(atom) is b.Var]
        if variables and known.issuperset(variables) and table_at(place, loop.unit):
            return True
    return False


def takes_bits_apart(loop: CountedLoop) -> bool:
    """It shifts, and adds only to count. `tabulate-bits` may then do all the copies at once."""
    if loop.unit.runtime != "c" or not all(map(is_speculable, loop.statements)):
        return False
    steps = [s for s in loop.statements if type(s) is b.Assign and not loop.recurrence(s.dest)]
    ops = {stmt.value.op for stmt in steps if type(stmt.value) is b.Binary}
    return ops <= {*SHIFTS, "and", "or", "xor"} and not ops.isdisjoint(SHIFTS)


def is_only_obstacle(loop: CountedLoop) -> bool:
    """It only gathers values, as a filter's taps do, and the loop around it has no other inside.

    That one may then get vectors.
    """
    parent = loop.loop.parent
    only_gathers = all(map(is_removable, loop.statements)) and len(loop.exits) == 1
    is_straight = all(loop.runs_every_iteration(block.label) for block in loop.blocks)
    return parent is not None and len(parent.children) == 1 and only_gathers and is_straight
