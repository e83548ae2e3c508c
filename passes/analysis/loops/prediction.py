"""Guesses at which branches a processor will predict (after Ball and Larus, 1993)."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import atoms, jumps, reads
from languages.blocks.types import FLOATS, type_of
from passes.analysis.flow.clusters import bound_for_tables, plans
from passes.analysis.flow.definitions import arguments, definition, definitions, homes, is_invariant
from passes.analysis.loops.lateness import rank
from passes.analysis.loops.reductions import depending_on, depending_on_loads
from passes.analysis.memory.addresses import place_in
from passes.analysis.numbers.ranges import ranges

COMPARE_AND_SELECT, WORTH_A_GUESS = 2, 2  # In cycles.
MOST_FOLLOWED = 32
MANY_VALUES = 255


def is_predictable(block: b.Block, function: b.Function) -> bool:
    """Its test stays the same throughout its loop, or is that of a search for the best index, or
    of an index that goes round and round.

    A better index is seldom found, and each load of `a[best]` would have to wait for a selection.
    The same goes for an index that moves on at a match, however it reaches the next test.
    """
    assert type(block.end) is b.Branch
    loop = graph(function).loop_of.get(block.label)
    tested = block.end.left, block.end.right
    if loop is None:
        return False
    if all(is_invariant(atom, loop, function) for atom in tested):
        return True
    if is_invariant(tested[1], loop, function) and wraps_around(tested[0], loop, function):
        return True
    loads = [x for atom in tested if type(x := definition(atom, function)) is b.Load]
    indices = {atom for load in loads for atom, _ in place_in(function, load).terms}
    for jump in jumps(block.end):
        params = blocks_by_label(function)[jump.label].params
        for param, arg in zip(params, jump.args, strict=True):
            is_index = type(arg) is b.Var and arg in indices
            if is_index and param in arguments(function).get(reads(arg)[0], ()):
                # One way hands the index on to the next iteration, as it is.
                return not ends_early(loop, function)
            is_match = is_index and block.end.test in ("eq", "ne")
            if is_match and param.name in made_of(block.end, loop, function):
                return True
    return False


def ends_early(loop: Loop, function: b.Function) -> bool:
    """It has a second way out. Then it is likely to be short, and often finds a better index."""
    successors = graph(function).successors
    return sum([each not in loop.blocks for label in loop.own for each in successors[label]]) > 1


def wraps_around(stepped: b.Atom, loop: Loop, function: b.Function) -> bool:
    """It is a counter plus one. In the next iteration the counter is that, or starts afresh."""
    match definition(stepped, function):
        case b.Binary("add", b.Var(counter), b.Int(1 | -1)) if (
            homes(function)[counter] == loop.header
        ):
            given = arguments(function)
            nexts = [x for x in given.get(counter, []) if not is_invariant(x, loop, function)]
            ways = [way for each in nexts for way in given.get(reads(each)[0], [])]
            others = [way for way in ways if way != stepped]
            return 0 < len(others) < len(ways) and all(type(way) is b.Int for way in others)
    return False


def spares_one_value(branch: b.Branch, arm: b.Block, function: b.Function) -> bool:
    """The arm works on a number unless that is one constant of many. So it nearly always runs."""
    usual = {"eq": branch.otherwise, "ne": branch.then}.get(branch.test)
    if not usual or usual.label != arm.label or type(branch.right) is not b.Int:
        return False
    if not any(branch.left in atoms(stmt) for stmt in arm.body):
        return False
    lowest, highest = ranges(function).of(branch.left)
    return highest - lowest >= MANY_VALUES


def is_paced_by_test(block: b.Block, ways: Sequence[b.Jump], function: b.Function) -> bool:
    """Would selections, in place of its branch, set the pace of its loop? The `ways` meet again.

    A selection waits for its test, while a predicted branch does not. That matters if the test is
    later than the values, and is itself made of what the last iteration chose. But a test of loaded
    data is too hard to predict, and so is that of a search, whose choices lead it to its end.
    """
    assert type(block.end) is b.Branch
    blocks, loop = blocks_by_label(function), graph(function).loop_of.get(block.label)
    given = zip(blocks[ways[0].label].params, *[way.args for way in ways], strict=True)
    chosen = {param.name: args for param, *args in given if len(set(args)) > 1}
    if loop is None or not is_slow_to_select(block.end, list(chosen.values()), function):
        return False
    sources = made_of(block.end, loop, function)
    if sources.isdisjoint(chosen) or any(
        type(definitions(function).get(x)) is b.Load for x in sources
    ):
        return False
    ends = [blocks[label].end for label in loop.own]
    exits = [
        x for x in ends if any(graph(function).loop_of.get(j.label) is not loop for j in jumps(x))
    ]
    return len(chosen) < 2 or all(made_of(end, loop, function).isdisjoint(chosen) for end in exits)


def steers_a_switch(ways: Sequence[b.Jump], function: b.Function) -> bool:
    """The ways choose what a table's key is later made of, as an interpreter's jumps choose `pc`.

    A branch then lets the processor run ahead, and tells it where the table will lead.
    """
    blocks, loop = blocks_by_label(function), graph(function).loop_of.get(ways[0].label)
    keys = [
        switch.tests[0] for switch, _ in plans(function) if loop and switch.tests[0] in loop.own
    ]
    if not loop or not (keys := [label for label in keys if label in bound_for_tables(function)]):
        return False
    given = zip(blocks[ways[0].label].params, *[way.args for way in ways], strict=True)
    chosen = {param.name for param, *args in given if len(set(args)) > 1}
    return any(chosen & made_of(blocks[label].end, loop, function) for label in keys)


def is_slow_to_select(branch: b.Branch, pairs: list[list[b.Atom]], function: b.Function) -> bool:
    """A test of floats is, but for a least or a greatest, which is one instruction."""
    tested = branch.left, branch.right
    if type_of(branch.left) in FLOATS:
        return any(set(pair) != set(tested) for pair in pairs)
    if len(pairs) < 2:
        return False
    test_time = max(rank(atom, function).lateness for atom in tested)
    value_time = max(rank(atom, function).lateness for pair in pairs for atom in pair)
    return test_time + COMPARE_AND_SELECT - value_time >= WORTH_A_GUESS


def made_of(end: b.End, loop: Loop, function: b.Function) -> set[str]:
    """Some of the loop's variables, the nearest first, that a branch's test is computed from."""
    waiting, found = deque(atoms(end)[:2] if type(end) is b.Branch else ()), set[str]()
    while waiting and len(found) < MOST_FOLLOWED:
        atom = waiting.popleft()
        if (
            type(atom) is b.Var
            and atom.name not in found
            and not is_invariant(atom, loop, function)
        ):
            found.add(atom.name)
            value = definition(atom, function)
            waiting += atoms(value) if value else arguments(function).get(atom.name, [])
    return found


class Filter(NamedTuple):
    """An `if` on loaded data, whose only arm stores at the place of a counter and then counts."""

    head: b.Block
    arm: b.Block
    counter: b.Var


def find_filter(loop: Loop, function: b.Function) -> Filter | None:
    """A filter or a partition. Whether its branch is predicted depends on nothing but the data."""
    blocks = blocks_by_label(function)
    for head in [blocks[label] for label in loop.own]:
        if type(end := head.end) is not b.Branch:
            continue
        if depending_on_loads(head.body).isdisjoint(reads(end.left) + reads(end.right)):
            continue
        for inward, past in ((end.then, end.otherwise), (end.otherwise, end.then)):
            arm = blocks[inward.label]
            if type(arm.end) is not b.Jump or arm.end.label != past.label:
                continue
            for new, old in zip(atoms(arm.end), past.args, strict=True):
                is_carried = type(old) is b.Var and old in blocks[loop.header].params
                if type(old) is b.Var and is_carried and counts_stores(old, new, arm, function):
                    return Filter(head, arm, old)
    return None


def counts_stores(old: b.Var, new: b.Atom, arm: b.Block, function: b.Function) -> bool:
    if old.type == "value" or definition(new, function) != b.Binary("add", old, b.Int(1, old.type)):
        return False
    stores = [stmt for stmt in arm.body if type(stmt) is b.Store]
    terms = [atom for store in stores for atom, _ in place_in(function, store).terms]
    moving = depending_on([old.name], arm.body)
    return any(type(atom) is b.Var and atom.name in moving for atom in terms)
