"""Give a loop that keeps dividing a number a version of its own for when that is not negative.

                                             if x >= 0 goto fast(x) else goto loop(x)
    loop(x):  digit = x % 2            =>    fast(x):  ... the same ...
              ... goto loop(x / 2) ...       loop(x):  ... the same ...      # cold

`apply-ranges` then finds that the fast version need not round toward zero: it shifts and masks.
"""

from __future__ import annotations

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from languages.kit import fresh, here
from passes.analysis.flow.definitions import assigned_in, definition, incoming, is_invariant
from passes.analysis.numbers.ranges import ranges
from passes.editing.cloning import copy_blocks
from passes.editing.edits import with_blocks
from passes.editing.optimization import optimization
from passes.editing.preheaders import entries, with_preheaders
from passes.editing.repair import repair_ssa

LARGEST_LOOP = 60  # Statements.


@optimization
def guess_signs(function: b.Function) -> b.Function:
    doubts = {
        loop.header: found for loop in graph(function).loops if (found := doubtful(loop, function))
    }
    if not doubts:
        return function
    function = with_preheaders(function)
    old, flow = blocks_by_label(function), graph(function)
    blocks = []
    for header, variables in doubts.items():
        loop = flow.loop_of[header]
        before = old[entries(function, loop)[0]]
        assert type(before.end) is b.Jump
        here.at = old[header].at
        starts = dict(zip(old[header].params, before.end.args, strict=True))
        copies, labels = copy_blocks([old[label] for label in loop.own])
        slow = before.end.set(label=labels[header])
        for var in variables:
            label = fresh("positive")
            test = b.Branch("ge", starts.get(var, var), b.Int(0, var.type), b.Jump(label), slow)
            blocks.append(before.set(end=test))
            before = b.Block(label, [], before.end)
        blocks += [before, *[copy.set(cold=True) for copy in copies]]
    return repair_ssa(with_blocks(function, blocks))


def doubtful(loop: Loop, function: b.Function) -> list[b.Var]:
    """The dividends that may be negative, but that keep the sign that they enter the loop with."""
    blocks = [blocks_by_label(function)[label] for label in loop.own]
    size = sum(len(block.body) + 1 for block in blocks)
    if loop.children or blocks[0].cold or size > LARGEST_LOOP:
        return []
    back = [jump for source, jump in incoming(function)[loop.header] if source in loop.latches]

    def is_stepped_by(op: str, atom: b.Atom) -> bool:
        """Each round multiplies or divides this parameter by a positive constant."""
        if atom not in blocks[0].params:
            return False
        steps = [definition(jump.args[blocks[0].params.index(atom)], function) for jump in back]
        return all(
            type(step) is b.Binary
            and (step.op, step.left) == (op, atom)
            and type(step.right) is b.Int
            and step.right.value > 0
            for step in steps
        )

    found = []
    for block in blocks:
        for value in assigned_in(block).values():
            match value:
                case b.Binary("div" | "rem", b.Var(type="i32" | "i64") as x, divisor):
                    is_fixed = is_invariant(x, loop, function)
                    pays = is_stepped_by("mul", divisor) if is_fixed else is_stepped_by("div", x)
                    if pays and ranges(function).at(x, block.label)[0] < 0:
                        found.append(x)
    return list(dict.fromkeys(found))
