"""Putting an edited loop on trial: it runs only for as long as its counter moves unpredictably.

    loop:     ... goto tick
    tick:     unless a period of iterations is over, goto loop
    review:   if the counter moved in some of them, but not in nearly all, goto loop
    fallback: the loop as it was, which does all the rest

This serves a loop whose branch was taken out. If the branch would be predicted, it is the quicker.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.kit import fresh
from passes.editing.cloning import copy_blocks
from passes.editing.edits import retarget
from passes.editing.emitting import Code

PERIOD, FEW = 128, 12  # In iterations.


def on_trial(
    edited: list[b.Block], originals: list[b.Block], counter: b.Var, setup: Code
) -> list[b.Block]:
    """Blocks in place of an innermost loop's, given header first. Follow with `repair_ssa`."""
    header, *rest = edited
    (fallback, *copies), _ = copy_blocks(originals)
    first, tick, review = fresh("trial"), fresh("tick"), fresh("review")
    arriving = [temporary(param.type, param.name) for param in header.params]
    carried = [temporary(param.type, param.name) for param in header.params]
    position = list(header.params).index(counter)

    # The setup takes over the header's label, so each period starts there.
    left = setup.let(b.Int(PERIOD, "i32"), "left")
    start = b.Block(header.label, setup, b.Jump(first, arriving), arriving)

    count_down = b.Assign(left, b.Binary("add", left, b.Int(-1, "i32")))
    is_going_on = b.Branch("ne", left, b.Int(0, "i32"), b.Jump(first, carried), b.Jump(review))

    code = Code()
    moves = code.op("sub", carried[position], arriving[position])
    excess = code.op("add", moves, -FEW)  # As an unsigned number, it is huge if moves are few.
    most = b.Int(PERIOD - 2 * FEW, counter.type)
    again, give_up = b.Jump(header.label, carried), b.Jump(fallback.label, carried)
    is_mixed = b.Branch("ule", excess, most, again, give_up)

    trial = [header.set(label=first, role="fast"), *rest]
    return [
        start,
        *[retarget(block, {header.label: tick}) for block in trial],
        b.Block(tick, [count_down], is_going_on, carried),
        b.Block(review, code, is_mixed),
        fallback,
        *copies,
    ]
