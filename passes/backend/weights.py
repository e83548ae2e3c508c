"""How often each block is likely to run, and so how much each variable wants a register."""

from __future__ import annotations

from collections import defaultdict

from languages.kit import remembered
from languages.machine.effects import effects
from languages.machine.flow import graph
from languages.machine.forms import Procedure

TRIPS = 8.0  # A guess at how many times a loop goes round.
BRIEF = 3  # Instructions.


@remembered
def frequencies(procedure: Procedure) -> dict[str, float]:
    """Each loop multiplies, each fork divides, and a cold block hardly counts."""
    flow, blocks = graph(procedure), {block.label: block for block in procedure.blocks}
    frequency = dict.fromkeys(flow.successors, 0.0)
    frequency[flow.entry] = 1.0
    trips = {loop.header: TRIPS for loop in flow.loops if loop.depth < 30}
    for label in flow.order:
        runs = frequency[label] = max(frequency[label] * trips.get(label, 1.0), 1e-6)
        successors = flow.successors[label]
        odds = [blocks[label].odds, *[1.0] * len(successors)][: len(successors)]
        for number, successor in enumerate(successors):
            if blocks[successor].cold:
                odds[number] = 1e-3
            elif label in flow.loop_of and not flow.is_in(successor, flow.loop_of[label]):
                odds[number] = 1 / (TRIPS - 1)
        for number, successor in enumerate(successors):
            if flow.rank[successor] > flow.rank[label]:
                frequency[successor] += runs * odds[number] / sum(odds)
    return frequency


def weights(procedure: Procedure, frequency: dict[str, float]) -> dict[str, float]:
    """How many accesses to memory it would cost to keep each variable there."""
    weight: dict[str, float] = defaultdict(float)
    for block in procedure.blocks:
        runs = frequency[block.label]
        for reads, writes in effects(block):
            for name in reads + writes:
                weight[name] += runs
    return weight


def short_lived(procedure: Procedure) -> set[str]:
    """The variables whose spilling would free no register, since their uses need one anyway."""
    first: dict[str, int] = {}
    last: dict[str, int] = {}
    position = 0
    for block in procedure.blocks:
        position += BRIEF
        for reads, writes in effects(block):
            position += 1
            for name in reads + writes:
                last[name] = position
                first.setdefault(name, position)
    return {name for name in first if last[name] - first[name] < BRIEF}
