"""Two versions of a loop, and the test that chooses between them.

dispatch:  if the checks hold goto special, else goto general
special:   runs to the end; or until its counter gets to `stop`, and then goes on in `general`
general:   runs to the end; or, if it `retries`, goes back to `dispatch` after each iteration
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.kit import fresh
from passes.analysis.loops.counting import CountedLoop, TripCount
from passes.analysis.loops.formulas import Check, Formula, formula
from passes.editing.cloning import copy_blocks
from passes.editing.expander import Expander
from passes.editing.loop_edits import from_the_start, relabelled, setup_block, with_ends


class Stop(NamedTuple):
    """The special version goes on while `counter test bound`."""

    test: b.Test
    bound: Formula


class Versions(NamedTuple):
    """The blocks of both copies, and when the special one may run."""

    checks: Sequence[Check]
    special: Sequence[b.Block]
    general: Sequence[b.Block]
    stop: Stop | None = None
    is_peeled: bool = False  # The special version does just the first iteration.
    retries: bool = False  # Then the formulas speak of the iteration in progress, not of the first.
    hoisted: Sequence[b.Stmt] = ()  # What the dispatch computes for the special version.


def two_versions(loop: CountedLoop, versions: Versions) -> list[b.Block]:
    dispatch, checks, special = Expander(), list(versions.checks), versions.special
    label = fresh("general")
    if versions.retries:
        loop = loop.from_this_iteration()
        header, *rest = versions.general  # Its latch still jumps to the old label: the dispatch's.
        general = [header.set(label=label), *rest]
    else:
        general = relabelled(versions.general, label)

    if versions.stop or versions.is_peeled:
        count = loop.count
        assert count and count.guarded
        guard = guard_before(label, loop, count)
        general.insert(0, guard)
        latch: b.End = loop.back.set(label=guard.label)
        if versions.stop:
            test, stop = versions.stop.test, dispatch.value(versions.stop.bound)
            starts_before_stop = Check(test, formula(loop.starts[count.guarded]), formula(stop))
            checks.append(starts_before_stop)
            at_stop = [stop if arg == count.counter else arg for arg in loop.back.args]
            latch = b.Branch(test, count.counter, stop, loop.back, b.Jump(guard.label, at_stop))
        special = with_ends(special, {loop.latch.label: latch})

    special, _ = copy_blocks(special)
    dispatch += versions.hoisted
    to_special = from_the_start(loop, special[0].label)
    to_general = from_the_start(loop, general[0].label)
    end, tests = dispatch.checking(checks, to_special, to_general)
    return [setup_block(loop, dispatch, end), *tests, *special, *general]


def guard_before(label: str, loop: CountedLoop, count: TripCount) -> b.Block:
    """The loop's own test, for when the special version has left nothing to the general one."""
    assert count.guarded and loop.latch_exit
    params = [temporary(param.type, param.name) for param in loop.params]
    counter = params[loop.params.index(count.guarded)]
    end = b.Branch(count.test, counter, count.bound, b.Jump(label, params), loop.latch_exit)
    return b.Block(fresh("between"), [], end, params)
