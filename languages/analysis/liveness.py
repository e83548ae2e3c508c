"""Which names may still be read, at the edges of each block."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from heapq import heappop, heappush

from languages.analysis.graph import Graph

Effect = tuple[Iterable[str], Iterable[str]]  # What one step reads, and what it then writes.


class Liveness:
    """Sets are integers with one bit for each name that crosses a block's edge."""

    def __init__(self, graph: Graph, effects: Mapping[str, Iterable[Effect]]) -> None:
        exposed: dict[str, list[str]] = {}
        written: dict[str, set[str]] = {}
        for label in graph.order:
            early, done = exposed.setdefault(label, []), written.setdefault(label, set())
            for reads, writes in effects[label]:
                for name in reads:
                    if name not in done:
                        early.append(name)
                done.update(writes)
        self.names = list(dict.fromkeys(name for names in exposed.values() for name in names))
        self.number = {name: number for number, name in enumerate(self.names)}
        self.before = {label: self.bits(exposed[label]) for label in graph.order}
        self.after = dict.fromkeys(graph.order, 0)
        killed = {label: self.bits(written[label]) for label in graph.order}

        def grows(label: str) -> bool:
            live = 0
            for successor in graph.successors[label]:
                live |= self.before[successor]
            self.after[label], old = live, self.before[label]
            self.before[label] = old | live & ~killed[label]
            return self.before[label] != old

        for label in reversed(graph.order):
            grows(label)
        # That missed the jumps back. Outer loops go first, so a deep nest is not swept for each.
        for header in graph.reentered:
            spread_back(graph, header, grows)

    def bits(self, names: Iterable[str]) -> int:
        bits, number = 0, self.number
        for name in names:
            if name in number:
                bits |= 1 << number[name]
        return bits

    def members(self, bits: int) -> list[str]:
        found = []
        while bits:
            number = bits.bit_length() - 1
            found.append(self.names[number])
            bits ^= 1 << number
        return found

    def live_in(self, label: str) -> list[str]:
        return self.members(self.before[label])

    def live_out(self, label: str) -> list[str]:
        return self.members(self.after.get(label, 0))


def spread_back(graph: Graph, start: str, grows: Callable[[str], bool]) -> None:
    """Update the blocks that lead to `start`, latest first, for as long as that changes them."""
    waiting = sorted([-graph.rank[label] for label in graph.predecessors[start]])
    while waiting:
        place = heappop(waiting)
        if waiting[:1] != [place] and grows(label := graph.order[-place]):  # Once, if listed twice.
            for source in graph.predecessors[label]:
                heappush(waiting, -graph.rank[source])
