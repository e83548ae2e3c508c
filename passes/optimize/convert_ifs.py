"""Run both arms of a short `if` and select the result, so that there is no branch to mispredict.

             if x < 0 goto flip else join(x)                   minus = neg x
    flip:    y = neg x; goto join(y)               =>          z = minus if x < 0 else x
    join(r): return r                                          goto join(z)
                                                      join(r): return r

This is if-conversion (Allen and others, 1983) with partial predication (Mahlke and others, 1995):
the machine can only select. So an arm's arithmetic runs in any case, and must be harmless. Its
loads and stores are predicated by selecting their addresses: where the arm would not have run, they
go to a scratch place in the frame. That costs more, so it is done only for a filter, such as
quicksort's partition, and only for as long as its data proves unpredictable.

    storage kept: 400 bytes                           ...
        goto loop(0:i64)                              p = &kept + k
    loop(k):                                          to = p if x < 0 else &scratch+8
        x = volatile i32[@port]                       i8[to] = x
        if x < 0 goto keep else next(k)        =>*    ...
    keep:                                             review:
        place = &kept + k; i8[place] = x              ...
        more = k + 1; goto next(more)
    next(count):
        if x != 0 goto loop(count) else done
    done: call @use(&kept)

Two other kinds of arm need no scratch: those that are alike but for their operands, as a search
tree's are (see `editing/melding`), and one that exchanges the two cells that were compared (see
`editing/exchanges`). Where two tests tell less from equal from greater, equality is tested first.
A chain of tests on flags becomes one test (see `editing/short_circuits`).
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.arithmetic import ORDERS, SWAPPED, comparison
from languages.blocks.builder import temporary
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import atoms, jumps, substitute
from languages.blocks.types import FLOATS, INTEGERS, SIZE, type_of
from languages.kit import fresh, here
from passes.analysis.flow.clusters import bound_for_tables
from passes.analysis.flow.definitions import defined_in, in_order, incoming
from passes.analysis.flow.effects import access, in_heap, is_speculable, pinned, with_address
from passes.analysis.loops.prediction import (
    find_filter,
    is_paced_by_test,
    is_predictable,
    spares_one_value,
    steers_a_switch,
)
from passes.editing.cloning import rename_statements
from passes.editing.edits import with_blocks
from passes.editing.emitting import Code
from passes.editing.exchanges import with_exchanges_selected
from passes.editing.melding import melded
from passes.editing.optimization import informed_optimization
from passes.editing.repair import repair_ssa
from passes.editing.selecting import has_conditional_move
from passes.editing.short_circuits import with_tests_combined
from passes.editing.trials import on_trial

BUDGET = 12  # For both arms and the selections, in additions.
LONG = 5  # For one arm.
COSTS = {"mul": 2, "div": 5, "rem": 6, "udiv": 4, "urem": 5, "sqrt": 5}
MOST_ACCESSES = 3
READ, WRITTEN = 0, 8  # Places in the scratch. They differ so that no load waits for a store.

Blocks = dict[str, b.Block]


class Arm(NamedTuple):
    block: b.Block | None  # None if the branch goes straight to where the arms meet.
    jump: b.Jump

    @property
    def end(self) -> b.End:
        return self.block.end if self.block else self.jump

    @property
    def destination(self) -> str | None:
        if type(self.end) is b.Return:
            return "return" if self.end.value else None
        return self.end.label if type(self.end) is b.Jump else None


@informed_optimization
def convert_ifs(function: b.Function, unit: b.Unit) -> b.Function:
    if has_conditional_move() and not pinned(function):
        function = with_tests_combined(with_exchanges_selected(function, unit), unit)
        function = predicate_filters(function)
    blocks = dict(blocks_by_label(function))
    for block in reversed(in_order(function)):  # Inner ones first.
        if type(block.end) is b.Branch and not is_better_kept(block, function):
            here.at = block.end.at
            if new := without_branch(block, blocks, function):
                blocks[block.label] = new
            elif three_ways := with_equality_first(block, blocks, function):
                first, second = three_ways
                if new := without_branch(second, blocks, function):
                    blocks |= {first.label: first, second.label: new}
    return with_blocks(function, blocks.values())


def without_branch(head: b.Block, blocks: Blocks, function: b.Function) -> b.Block | None:
    assert type(head.end) is b.Branch
    for yes, no in itertools.product(*[arms(x, head, blocks, function) for x in jumps(head.end)]):
        if yes.destination and yes.destination == no.destination:
            ends = [arm.end for arm in (yes, no) if type(arm.end) is b.Jump]
            is_paced = ends and (
                is_paced_by_test(head, ends, function) or steers_a_switch(ends, function)
            )
            long = [x.block for x in (yes, no) if x.block and sum(map(cost, x.block.body)) >= LONG]
            is_kept = is_paced or any(spares_one_value(head.end, each, function) for each in long)
            return None if is_kept else converted(head, yes, no)
    one, other = (blocks[jump.label] for jump in jumps(head.end))
    if one is other or not all(is_own_arm(each, head, function) for each in (one, other)):
        return None
    # A load would wait too long for a test of floats.
    can_select = has_conditional_move() and type_of(head.end.left) in INTEGERS
    return melded(head, one, other, function) if can_select and not pinned(function) else None


def is_own_arm(block: b.Block, head: b.Block, function: b.Function) -> bool:
    return len(incoming(function)[block.label]) == 1 and block.cold <= head.cold


def with_equality_first(
    head: b.Block, blocks: Blocks, function: b.Function
) -> tuple[b.Block, b.Block] | None:
    """A test for less and one for greater, as a test for equal and then one for less."""
    assert type(first := head.end) is b.Branch
    for onward in jumps(first) if type_of(first.left) in INTEGERS else ():
        middle = blocks[onward.label]
        if type(second := middle.end) is not b.Branch or middle.body or middle.params:
            continue
        if (second.left, second.right) == (first.right, first.left):
            second = second.set(test=SWAPPED[second.test], left=first.left, right=first.right)
        is_signed_alike = first.test.startswith("u") == second.test.startswith("u")
        if (second.left, second.right) != (first.left, first.right) or not is_signed_alike:
            continue
        if {first.test, second.test} <= ORDERS and is_own_arm(middle, head, function):
            less, equal, greater = (
                way_for(second if way_for(first, order) is onward else first, order)
                for order in (-1, 0, 1)
            )
            if equal is not less and equal is not greater:
                order = first.set(test="ult" if first.test[0] == "u" else "lt")
                equality = first.set(test="eq", then=equal, otherwise=onward)
                return head.set(end=equality), middle.set(
                    end=order.set(then=less, otherwise=greater)
                )
    return None


def way_for(branch: b.Branch, order: int) -> b.Jump:
    """Where it goes if its left operand is less (-1), equal (0) or greater (1)."""
    return branch.then if comparison(branch.test, "i32")(1 + order, 1) else branch.otherwise


def is_better_kept(block: b.Block, function: b.Function) -> bool:
    return is_predictable(block, function) or block.label in bound_for_tables(function)


def arms(jump: b.Jump, head: b.Block, blocks: Blocks, function: b.Function) -> list[Arm]:
    """A jump may lead straight to the join, or to a block that can run in any case."""
    block = blocks[jump.label]
    is_short = len(block.body) <= BUDGET and all(map(is_speculable, block.body))
    if not is_short or block.cold > head.cold or graph(function).is_reentered(block.label):
        return [Arm(None, jump)]
    if any(var.name in pinned(function) for var in defined_in(block)):
        return [Arm(None, jump)]
    return [Arm(None, jump), Arm(block, jump)]


def converted(block: b.Block, yes: Arm, no: Arm) -> b.Block | None:
    branch, code, results = block.end, Code(), []
    assert type(branch) is b.Branch
    for then, otherwise in zip(run(yes, code), run(no, code), strict=True):
        if then == otherwise:
            results.append(then)
        elif type_of(then) in INTEGERS or type_of(branch.left) == type_of(then) in FLOATS:
            is_tagged = "value" in (type_of(then), type_of(otherwise))
            results.append(choice := temporary("value" if is_tagged else type_of(then), "choice"))
            select = b.Select(branch.test, branch.left, branch.right, then, otherwise)
            code.append(b.Assign(choice, select))
        else:
            return None
    if sum(map(cost, code)) > (BUDGET if has_conditional_move() else BUDGET // 4):
        return None
    end = b.Jump(yes.end.label, results) if type(yes.end) is b.Jump else b.Return(results[0])
    return block.set(body=[*block.body, *code], end=end)


def run(arm: Arm, code: Code) -> Sequence[b.Atom]:
    """Append an arm's statements, but none twice, and return what it passes on."""
    if arm.block is None:
        return arm.jump.args
    values = {param.name: arg for param, arg in zip(arm.block.params, arm.jump.args, strict=True)}
    for stmt in arm.block.body:
        assert type(stmt) is b.Assign
        earlier = {(s.value, s.dest.type): s.dest for s in code if type(s) is b.Assign}
        if same := earlier.get((substitute(stmt.value, values), stmt.dest.type)):
            values[stmt.dest.name] = same
        else:
            code += rename_statements([stmt], values)
    return atoms(substitute(arm.block.end, values))


def cost(stmt: b.Stmt) -> int:
    assert type(stmt) is b.Assign
    op = getattr(stmt.value, "op", "")
    is_slow_float = stmt.dest.type in FLOATS and (type(stmt.value) is b.Binary or op in COSTS)
    return COSTS.get(op, 1) * (3 if is_slow_float else 1)


def predicate_filters(function: b.Function) -> b.Function:
    """Move each filter's arm up before its branch, which then has only the counter to select."""
    blocks: list[b.Block] = []
    storage = list(function.storage)
    for loop in graph(function).loops:
        header = blocks_by_label(function)[loop.header]
        found = None if loop.children or header.role or header.cold else find_filter(loop, function)
        if found is None or not can_predicate(found.head, found.arm, function):
            continue
        head, arm, counter = found
        scratch, here.at = b.Storage(fresh("scratch"), 16, 8), head.end.at
        storage.append(scratch)
        setup = Code([b.Store("i64", b.Address(b.Slot(scratch.name, READ)), b.Int(0, "i64"))])
        body = [*head.body, *predicated(head, arm, scratch.name)]
        originals = [blocks_by_label(function)[label] for label in loop.own]
        edited = {head.label: head.set(body=body), arm.label: arm.set(body=[])}
        blocks += on_trial([edited.get(x.label, x) for x in originals], originals, counter, setup)
    if not blocks:
        return function
    return repair_ssa(with_blocks(function, blocks)).set(storage=storage)


def can_predicate(head: b.Block, arm: b.Block, function: b.Function) -> bool:
    assert type(head.end) is b.Branch
    is_own = not arm.params and graph(function).predecessors[arm.label] == [head.label]
    if not is_own or arm.cold or len(arm.body) > BUDGET or type_of(head.end.left) not in INTEGERS:
        return False
    others = [access(stmt) for stmt in arm.body if not is_speculable(stmt)]
    return len(others) <= MOST_ACCESSES and all(map(can_divert, others))


def can_divert(reached: b.Load | b.Store | None) -> bool:
    if reached is None or reached.volatile or reached.address.index is not None:
        return False
    return SIZE[reached.kind] <= 8 and not in_heap(reached.address)


def predicated(head: b.Block, arm: b.Block, scratch: str) -> Code:
    branch, code = head.end, Code()
    assert type(branch) is b.Branch
    for stmt in arm.body:
        if reached := access(stmt):
            real = code.op("add", reached.address.base, reached.address.offset)
            spare = b.Slot(scratch, WRITTEN if reached is stmt else READ)
            ways = (real, spare) if branch.then.label == arm.label else (spare, real)
            chosen = code.let(b.Select(branch.test, branch.left, branch.right, *ways))
            stmt = with_address(stmt, b.Address(chosen))
        code.append(stmt)
    return code
