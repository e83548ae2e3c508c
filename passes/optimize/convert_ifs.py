"""Run both arms of a short `if` and select the result, so that there is no branch to mispredict.

    start:    if x < 0 goto flip else join(x)         start:    y = neg x
    flip:     y = neg x; goto join(y)           =>              z = y if x < 0 else x
    join(r):  ...                                               goto join(z)

A test that stays the same throughout its loop is predicted well, and is left alone. So is the test
in a search for the best index, which seldom holds: each load of `a[best]` would wait for a choice.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import atoms, jumps, substitute
from languages.blocks.types import FLOATS, INTEGERS, type_of
from languages.kit import here
from passes.analysis.flow.definitions import (
    arguments,
    defined_in,
    definition,
    in_order,
    is_invariant,
)
from passes.analysis.flow.effects import is_speculable, pinned
from passes.analysis.memory.addresses import place_in
from passes.editing.cloning import rename_statements
from passes.editing.edits import with_blocks
from passes.editing.emitting import Code
from passes.editing.optimization import optimization
from passes.editing.selecting import has_conditional_move

BUDGET = 12  # For both arms and the selections, in additions.
COSTS = {"mul": 2, "div": 5, "rem": 6, "udiv": 4, "urem": 5}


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


@optimization
def convert_ifs(function: b.Function) -> b.Function:
    blocks = dict(blocks_by_label(function))
    for block in reversed(in_order(function)):  # Inner ones first.
        if type(block.end) is b.Branch and not is_predictable(function, block):
            here.at = block.end.at
            ways = [arms(jump, block, blocks, function) for jump in jumps(block.end)]
            for yes, no in itertools.product(*ways):
                if yes.destination and yes.destination == no.destination:
                    blocks[block.label] = converted(block, block.end, yes, no) or block
                    break
    return with_blocks(function, blocks.values())


def is_predictable(function: b.Function, block: b.Block) -> bool:
    assert type(block.end) is b.Branch
    loop = graph(function).loop_of.get(block.label)
    tested = block.end.left, block.end.right
    if loop is None:
        return False
    if all(is_invariant(atom, loop, function) for atom in tested):
        return True
    loads = [x for atom in tested if type(x := definition(atom, function)) is b.Load]
    indices = {atom for load in loads for atom, _ in place_in(function, load).terms}
    return any(  # One way hands such an index on to the next round, as it is.
        type(arg) is b.Var and arg in indices and param in arguments(function).get(arg.name, ())
        for jump in jumps(block.end)
        for param, arg in zip(blocks_by_label(function)[jump.label].params, jump.args, strict=True)
    )


def arms(
    jump: b.Jump, head: b.Block, blocks: dict[str, b.Block], function: b.Function
) -> list[Arm]:
    block = blocks[jump.label]
    is_short = len(block.body) <= BUDGET and all(map(is_speculable, block.body))
    if not is_short or block.cold > head.cold or graph(function).is_reentered(block.label):
        return [Arm(None, jump)]
    if any(var.name in pinned(function) for var in defined_in(block)):
        return [Arm(None, jump)]
    return [Arm(None, jump), Arm(block, jump)]


def converted(block: b.Block, branch: b.Branch, yes: Arm, no: Arm) -> b.Block | None:
    code = Code()
    results = []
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
    if type(stmt.value) is not b.Binary:
        return 1
    return COSTS.get(stmt.value.op, 1) * (3 if stmt.dest.type in FLOATS else 1)
