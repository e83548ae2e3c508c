"""Where the way into a block settles its branch, give that way a copy of the block with no branch.

             if n < 0 goto a else test(x)                  if n < 0 goto a else test
    a:       call @log(); goto test(0)               a:    call @log(); goto no
    test(t): if t != 0 goto yes else no       =>*    test: if x != 0 goto yes else no
    yes:     return 1                                yes:  return 1
    no:      return 2                                no:   return 2

This is jump threading (Mueller and Whalley, 1995). A way also settles a test that it has just made,
of values that the block loads or computes again. A loop's header is never copied, as the loop would
get a second entrance; nor is its jump back.

A comparison of loaded data, as in `if (i < n && a[i] <= a[j])`, also gets its own copy of a short
arm that it shares with an earlier test. `convert-ifs` may then run both its arms.
"""

from __future__ import annotations

from itertools import takewhile

from languages.blocks.arithmetic import ORDERS
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.forms import Assign, Atom, Block, Branch, Expr, Function, Int, Jump, Stmt, Var
from languages.blocks.operands import jumps, substitute
from languages.kit import fresh, remembered
from passes.analysis.flow.conditions import conditions, facts_on_edge
from passes.analysis.flow.definitions import in_order, incoming
from passes.analysis.flow.effects import acts, is_removable
from passes.analysis.loops.reductions import depending_on_loads
from passes.analysis.numbers.folding import decide, fold
from passes.analysis.numbers.intervals import WHOLE, given, outcome
from passes.editing.edits import redirect, retarget, with_blocks
from passes.editing.optimization import optimization
from passes.editing.repair import repair_ssa

LARGEST_COPY, LARGEST_BLOCK = 6, 16  # In statements: those that a copy needs, and all.
SWEEPS, MOST_COPIED = 3, 100  # Blocks in a sweep: repairing SSA for each may cross the function.


@optimization
def thread_jumps(function: Function) -> Function:
    for _ in range(SWEEPS):
        before, function = function, thread_once(function)
        if function is before:
            break
    return with_own_arms(function)


def thread_once(function: Function) -> Function:
    blocks = dict(blocks_by_label(function))
    copied: set[str] = set()
    for block in in_order(function):
        ways_in = incoming(function)[block.label]
        if type(block.end) is not Branch or len(block.body) > LARGEST_BLOCK or len(ways_in) < 2:
            continue
        if graph(function).is_reentered(block.label) or len(copied) == MOST_COPIED:
            continue
        copies: dict[bool, str] = {}
        for source, jump in ways_in:
            if (holds := settled(function, source, jump, block)) is None:
                continue
            end = block.end.then if holds else block.end.otherwise
            if graph(function).dominates(end.label, block.label):
                continue
            if holds not in copies:
                copies[holds] = label = fresh(block.label)
                blocks[label] = block.set(label=label, end=end)
            blocks[source] = redirect(blocks[source], jump, jump.set(label=copies[holds]))
            copied.add(block.label)
    return repair_ssa(with_blocks(function, blocks.values())) if copied else function


def with_own_arms(function: Function) -> Function:
    blocks: list[Block] = []
    for head in [block for block in function.blocks if shares_short_arms(block, function)]:
        labels = {jump.label: fresh(jump.label) for jump in jumps(head.end)}
        blocks += [blocks_by_label(function)[old].set(label=new) for old, new in labels.items()]
        blocks.append(retarget(head, labels))
    return repair_ssa(with_blocks(function, blocks)) if blocks else function


def shares_short_arms(head: Block, function: Function) -> bool:
    """It compares loaded data in a loop. Its arms meet again, and another way leads to one."""
    flow, end = graph(function), head.end
    if type(end) is not Branch or end.test not in ORDERS or not flow.depth(head.label):
        return False
    one, other = arms = [blocks_by_label(function)[jump.label] for jump in jumps(end)]
    if type(one.end) is not Jump or type(other.end) is not Jump or one.end.label != other.end.label:
        return False
    if any(map(flow.is_reentered, (one.label, other.label, one.end.label))):
        return False
    is_shared = any(len(flow.predecessors[arm.label]) > 1 for arm in arms)
    are_short = all(len(arm.body) <= LARGEST_BLOCK for arm in arms)
    tested = [atom.name for atom in (end.left, end.right) if type(atom) is Var]
    return is_shared and are_short and len(depending_on_loads(head.body) & {*tested}) == 2


def settled(function: Function, source: str, jump: Jump, block: Block) -> bool | None:
    """The outcome of a block's branch, for one jump to that block."""
    assert type(block.end) is Branch
    values = known_values(blocks_by_label(function)[source], jump, block)
    if len(block.params) + len(block.body) - len(values) > LARGEST_COPY:
        return None
    test = block.end.test
    left, right = substitute(block.end.left, values), substitute(block.end.right, values)
    if type(left) is not Var:
        return decide(test, left, right)
    on_edge = [fact for fact in facts_on_edge(function, source, jump) if fact.left == left]
    for fact in conditions(function).at(left.name, source) + on_edge:
        if fact.right == right and (holds := fact.settles(test)) is not None:
            return holds
        if type(right) is Int and type(fact.right) is Int:
            known = given(WHOLE[left.type], fact.test, (fact.right.value, fact.right.value))
            if (holds := outcome(known, test, (right.value, right.value))) is not None:
                return holds
    return None


def known_values(source: Block, jump: Jump, block: Block) -> dict[str, Atom]:
    """The block's variables that, after that jump, equal a constant or an earlier variable."""
    values: dict[str, Atom] = {p.name: arg for p, arg in zip(block.params, jump.args, strict=True)}
    available = last_computed(source) if type(source.end) is Branch else {}
    for stmt in block.body:
        if type(stmt) is not Assign or not is_repeatable(stmt):
            available = {}
        if type(stmt) is Assign:
            value = substitute(stmt.value, values)
            if same := fold(value) or available.get(value):
                values[stmt.dest.name] = same
    return values


@remembered
def last_computed(block: Block) -> dict[Expr, Atom]:
    """What a block's last statements give, since anything may have changed memory."""
    recent = takewhile(is_repeatable, reversed(block.body[-LARGEST_BLOCK:]))
    return {stmt.value: stmt.dest for stmt in recent if type(stmt) is Assign}


def is_repeatable(stmt: Stmt) -> bool:
    return is_removable(stmt) and not acts(stmt)
