"""Dominance frontiers: where a definition may first meet another."""

from __future__ import annotations

from collections.abc import Iterable

from languages.analysis.graph import Graph


class Frontiers:
    def __init__(self, flow: Graph) -> None:
        # The frontier of a block: those just past the part of the graph that it dominates.
        self.of: dict[str, list[str]] = {label: [] for label in flow.order}
        for join, predecessors in flow.predecessors.items():
            for label in predecessors:
                while label != flow.dominator[join] and self.of[label][-1:] != [join]:
                    self.of[label].append(join)
                    label = flow.dominator[label]

    def joins(self, labels: Iterable[str]) -> set[str]:
        """Where different definitions can meet, if a variable is assigned in those blocks."""
        found: set[str] = set()
        waiting = list(labels)
        while waiting:
            for join in self.of[waiting.pop()]:
                if join not in found:
                    found.add(join)
                    waiting.append(join)
        return found
