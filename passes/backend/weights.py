"""How often each block is likely to run, and so how much each variable wants a register."""

from __future__ import annotations

from collections import defaultdict

from languages.machine.effects import effect, graph
from languages.machine.forms import Procedure

TRIPS = 8.0  # A guess at how many times a loop goes round.


def frequencies(procedure: Procedure) -> dict[str, float]:
    """Each loop multiplies, each fork halves, and a cold block hardly counts."""
    flow, cold = graph(procedure), {block.label for block in procedure.blocks if block.cold}
    frequency = dict.fromkeys(flow.successors, 0.0)
    frequency[flow.entry] = 1.0
    trips = {loop.header: TRIPS for loop in flow.loops if loop.depth < 30}
    for label in flow.order:
        frequency[label] = max(frequency[label] * trips.get(label, 1.0), 1e-6)
        depth = flow.depth(label)
        odds = {
            successor: 1e-3
            if successor in cold
            else 1 / (TRIPS - 1)
            if flow.depth(successor) < depth
            else 1.0
            for successor in flow.successors[label]
        }
        for successor, share in odds.items():
            if flow.rank[successor] > flow.rank[label]:
                frequency[successor] += frequency[label] * share / sum(odds.values())
    return frequency


def weights(procedure: Procedure, frequency: dict[str, float]) -> dict[str, float]:
    """How many accesses to memory it would cost to keep each variable there."""
    weight: dict[str, float] = defaultdict(float)
    for block in procedure.blocks:
        runs = frequency[block.label]
        for instr in block.body:
            reads, writes = effect(instr)
            for name in reads + writes:
                weight[name] += runs
    return weight
