"""Running a nest's whole outer loop for a few rounds of the inner one, then for the next few.

    for i:                          for done in 0, width, 2 * width, ...:
        for j:            =>            for i:
            ...                             for j in done .. done + width:  ...

That is tiling, and with a width of one it is interchange.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.types import type_of
from languages.kit import fresh
from passes.analysis.loops.nests import Nest
from passes.editing.checks import checking
from passes.editing.cloning import copy_blocks
from passes.editing.edits import retarget
from passes.editing.emitting import Code, integer


def in_strips(nest: Nest, width: int) -> list[b.Block] | None:
    """A copy of the nest as it was takes over if the run-time tests of dependence fail."""
    outer, inner, checks = nest.outer, nest.inner, nest.checks()
    if checks is None:
        return None
    done, opening, closing = temporary(type_of(nest.repeats), "done"), Code(), Code()
    strip, stripped, again, fallback = map(fresh, ("strip", "strip", "strip", "rest"))
    remaining, most = opening.op("sub", nest.repeats, done), integer(width - 1, done.type)
    repeats = opening.atom(b.Select("ult", remaining, most, remaining, most))
    more = b.Jump(strip, [closing.op("add", done, width)])
    starts = [inner.after(param, done, inner.setup) for param in inner.params]
    if width == 1:
        within = inner.restarted(starts, inner.with_latch(end=inner.onward))
    else:
        within = inner.restarted([*starts, repeats], inner.counting_down(done.type, inner.onward))
    around = [each for each in outer.blocks if each.label not in inner.loop.blocks]
    around = [outer.leaving_by(each, b.Jump(again)) for each in around]
    copies, labels = copy_blocks(outer.blocks)
    original = [retarget(each, {labels[outer.header.label]: fallback}) for each in copies]
    first_strip = b.Jump(strip, [integer(0, done.type)])
    entry, tests = checking(checks, first_strip, b.Jump(fallback, outer.starts))
    return [
        outer.entered(entry),
        *tests,
        b.Block(strip, opening, b.Jump(stripped, outer.starts), [done]),
        *outer.relabelled(stripped, [*around, *within]),
        b.Block(again, closing, b.Branch("ugt", remaining, most, more, outer.onward)),
        original[0].set(label=fallback),
        *original[1:],
    ]
