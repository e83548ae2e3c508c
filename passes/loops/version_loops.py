"""Loop versioning: keep two copies of a loop, and choose between them by a test made outside them.

    goto loop(0)                              if flag != 0 goto special(0) else general(0)
    loop(i):                                  special(i1):
      if flag != 0 goto yes else no             i32[p] = i1
    yes: i32[p] = i; goto latch                 j1 = i1 + 1
    no: i32[q] = i                      =>*     if j1 < n goto special(j1) else done
    latch:                                    general(i2):
      j = i + 1                                 i32[q] = i2
      if j < n goto loop(j) else done           j2 = i2 + 1
    done: return                                if j2 < n goto general(j2) else done
                                              done: return

    goto loop(0)                               ...
    loop(i):                                   special(i1):
      if i < 30 goto yes else no                 i32[p] = i1
    yes: i32[p] = i; goto latch                  j1 = i1 + 1
    no: i32[q] = i                       =>*     if j1 < 30 goto special(j1) else ...
    latch:                                     general(i2):
      j = i + 1                                  i32[q] = i2
      if j < 99 goto loop(j) else done           j2 = i2 + 1
    done: return                                 if j2 < 99 goto general(j2) else ...

The special copy runs while something is known that makes it simpler, and the general one otherwise.
Each function below finds one kind of such knowledge, and `editing/versions` builds them all alike.

In a counted loop, the latch tests the counter after its step. `count.guarded` is the header's
parameter for it, as `i` above, if a test before the loop shows that its first value passes too.

The literature names the kinds separately: unswitching (Allen and Cocke, "A Catalogue of Optimizing
Transformations", 1971) and index-set splitting (Wolfe, "High Performance Compilers for Parallel
Computing", 1996).
"""

from __future__ import annotations

from itertools import takewhile

from languages.blocks import forms as b
from languages.blocks.arithmetic import NEGATED, SWAPPED
from languages.blocks.operands import atoms, jumps, written
from passes.analysis.flow.effects import acts
from passes.analysis.loops.borders import interior
from passes.analysis.loops.counting import CountedLoop, TripCount
from passes.analysis.loops.flattening import flattened
from passes.analysis.loops.formulas import (
    Check,
    compare,
    formula,
    least,
    select,
    undecided,
)
from passes.analysis.loops.stability import (
    can_be_tested_early,
    doubtful_dividends,
    invariant_test,
    is_settled,
    iterations_before_store,
)
from passes.analysis.loops.wraparound import lap
from passes.analysis.memory.speculation import harmless_address
from passes.editing.edits import with_body
from passes.editing.emitting import Code
from passes.editing.expander import Expander
from passes.editing.loop_edits import with_ends
from passes.editing.loop_optimization import loop_optimization
from passes.editing.versions import Stop, Versions, two_versions

LARGEST_LOOP, LARGEST_STENCIL = 120, 400  # In statements.
LARGEST_FUNCTION = 400  # In blocks.
MOST_TESTS = 5  # With more invariant tests, the copies would multiply and still have some left.
OR_EQUAL: dict[b.Test, b.Test] = {"lt": "le", "ult": "ule", "gt": "ge", "ugt": "uge"}
# The tests and steps of counters that skip no value, and the test for "comes before".
ONE_AT_A_TIME = {
    (test, 1 if "l" in strict else -1): strict
    for strict, inclusive in OR_EQUAL.items()
    for test in (strict, inclusive)
}


@loop_optimization(height=4, times=6)
def version_loops(loop: CountedLoop) -> list[b.Block] | None:
    """Use one piece of knowledge. The pass comes back to the copies, up to six times, for more."""
    versions = settled_branch(loop)
    has_room = len(loop.function.blocks) <= LARGEST_FUNCTION
    if not versions and has_room and loop.size <= LARGEST_STENCIL:
        versions = away_from_borders(loop) or between_wraps(loop)
    is_small = has_room and loop.size <= LARGEST_LOOP
    if not versions and is_small and not loop.loop.children:
        versions = (
            natural_dividends(loop)
            or branch_on_counter(loop)
            or overwritten_load(loop)
            or invariant_branch(loop)
        )
    return two_versions(loop, versions) if versions else None


def invariant_branch(loop: CountedLoop) -> Versions | None:
    """Unswitching: each outcome of a test that the loop does not change gets a version."""
    is_tested_first = any(jump in loop.exits for jump in jumps(loop.header.end))
    if loop.has_calls or (is_tested_first and not loop.latch_exit):  # It may not run at all.
        return None
    tests = {block.label: test for block in loop.blocks if (test := invariant_test(block, loop))}
    if not 0 < len(set(tests.values())) <= MOST_TESTS:
        return None
    chosen = next(iter(tests.values()))
    branches = {x.label: jumps(x.end) for x in loop.blocks if tests.get(x.label) == chosen}
    if_true = with_ends(loop.blocks, {label: then for label, (then, _) in branches.items()})
    if_false = with_ends(loop.blocks, {label: other for label, (_, other) in branches.items()})
    return Versions([chosen], if_true, if_false)


def settled_branch(loop: CountedLoop) -> Versions | None:
    """Once the header's test has gone a way that leaves its operands alone, it always will.

    In `if j < n: ...; j = n`, that is when `j >= n`. The dispatch makes the header's test before
    each iteration of the general version, so that version can always go the other way.
    """
    label, end = loop.header.label, loop.header.end
    if type(end) is not b.Branch or not stays_inside(end, loop):
        return None
    for test, taken, other in outcomes(end):
        if is_settled(taken, loop):
            special, general = (with_ends(loop.blocks, {label: way}) for way in (taken, other))
            check = Check(test, formula(end.left), formula(end.right))
            return Versions([check], special, general, retries=True)
    return None


def branch_on_counter(loop: CountedLoop) -> Versions | None:
    """Index-set splitting: `i < k` holds in the early iterations, and never again.

    If it is `i == 0` that holds only in the first, this is loop peeling.
    """
    count = loop.count if len(loop.blocks) > 1 else None
    if (
        not count
        or not count.guarded
        or not (before := ONE_AT_A_TIME.get((count.test, count.step)))
    ):
        return None
    up_to, start = OR_EQUAL[before], loop.starts[count.guarded]
    beyond = formula(count.bound) + (count.step if count.test == up_to else 0)
    for block in loop.blocks:
        end = block.end
        if type(end) is not b.Branch or not stays_inside(end, loop):
            continue
        if end.right == count.guarded:
            end = end.set(test=SWAPPED[end.test], left=end.right, right=end.left)
        if end.left != count.guarded or not loop.is_invariant(end.right):
            continue
        if not can_be_tested_early([end.right], block.label, loop):
            continue
        for test, early, late in outcomes(end):
            special, general = (with_ends(loop.blocks, {block.label: x}) for x in (early, late))
            if (test, end.right) == ("eq", start) and never_starts_again(loop, count):
                return Versions([], special, general, is_peeled=True)
            if test in (before, up_to) and count.is_exact:  # Some number lies beyond its bound.
                point = formula(end.right)
                first_late = point if test == before else point + count.step
                is_reached = Check(before, point, beyond)  # Or else every iteration is early.
                stop = Stop(before, select(is_reached, first_late, beyond))
                return Versions([], special, general, stop)
    return None


def away_from_borders(loop: CountedLoop) -> Versions | None:
    """A stencil tests that each neighbour is on the grid. In the grid's interior, they all are."""
    if not (found := interior(loop)):
        return None
    special = with_ends(loop.blocks, found.inward)
    return Versions(found.checks, special, loop.blocks, Stop("lt", found.stop), retries=True)


def between_wraps(loop: CountedLoop) -> Versions | None:
    """Where `(j + 1) % n` is a difference, its cells lie side by side."""
    if not (found := lap(loop)):
        return None
    code, differences = Expander(), dict[b.Stmt, b.Stmt]()
    for stmt, amount in found.amounts.items():
        differences[stmt] = stmt.set(value=b.Binary("sub", atoms(stmt)[0], code.value(amount)))
    special = [with_body(x, [differences.get(s, s) for s in x.body]) for x in loop.blocks]
    stop = Stop("lt", found.stop)
    return Versions(found.checks, special, loop.blocks, stop, retries=True, hoisted=code)


def never_starts_again(loop: CountedLoop, count: TripCount) -> bool:
    """Its counter cannot wrap round; or if it does, the loop never ends, and nobody can tell."""
    return count.is_exact or (loop.runs_to_its_count and not any(map(acts, loop.statements)))


def overwritten_load(loop: CountedLoop) -> Versions | None:
    """In `row[j] = f(row[k])`, the load is invariant until j gets to k, and again after that.

    The dispatch loads it for the special version, and the general one does the iteration that
    overwrites it. A load that does not open the loop might not be made, so must be harmless.
    """
    stmts = [stmt for stmt in loop.statements if type(stmt) is b.Assign]
    loads = {
        s: s.value
        for s in stmts
        if type(s.value) is b.Load and loop.is_invariant(s.value.address.base)
    }
    flat = flattened(loop.from_this_iteration()) if loads else None
    if not flat or not flat.count.guarded:
        return None
    opening = list(takewhile(lambda stmt: type(stmt) is not b.Store, loop.header.body))
    iterations, checks, code = flat.count.repeats, list(flat.walks.checks), Code()
    for stmt, load in loads.items():
        if not (found := iterations_before_store(load, flat)):
            continue
        if (
            address := load.address
            if stmt in opening
            else harmless_address(load, loop.memory, code)
        ):
            iterations = least(iterations, found.iterations)
            checks.append(found.provided)
            code.append(stmt.set(value=load.set(address=address)))
    if not code:
        return None
    counter, hoisted = formula(flat.count.guarded), set(map(written, code))
    stop = Stop("ne", counter + iterations.resized(counter.type) * flat.count.step)
    special = [with_body(x, [s for s in x.body if written(s) not in hoisted]) for x in loop.blocks]
    return Versions(checks, special, loop.blocks, stop, retries=True, hoisted=code)


def natural_dividends(loop: CountedLoop) -> Versions | None:
    """Test that `x` starts at zero or more, where the loop divides it.

    The copies are alike for now. Behind the test, `apply-ranges` will make `x / 2` a shift and
    `x % 2` a mask.
    """
    starts = [loop.starts.get(var, var) for var in doubtful_dividends(loop)]
    if not (checks := undecided([compare("ge", formula(start), 0) for start in starts])):
        return None
    return Versions(checks, loop.blocks, [block.set(cold=True) for block in loop.blocks])


def stays_inside(branch: b.Branch, loop: CountedLoop) -> bool:
    return branch.then.label in loop.loop.blocks and branch.otherwise.label in loop.loop.blocks


def outcomes(branch: b.Branch) -> list[tuple[b.Test, b.Jump, b.Jump]]:
    """For each way that a branch on integers can go: what holds, the jump taken, and the other."""
    return [
        (branch.test, branch.then, branch.otherwise),
        (NEGATED[branch.test], branch.otherwise, branch.then),
    ]
