"""A function's control-flow graph, with its dominators and loops."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import TypeVar

from languages.kit.caching import cached_property

N = TypeVar("N")


def reachable(
    starts: Iterable[N], successors: Mapping[N, Iterable[N]], avoiding: Container[N] = ()
) -> set[N]:
    found, waiting = set(), list(starts)
    while waiting:
        if (node := waiting.pop()) not in found and node not in avoiding:
            found.add(node)
            waiting += successors[node]
    return found


class Loop:
    """A natural loop: the blocks that reach a back edge to `header` without passing it."""

    def __init__(self, header: str, latches: list[str]) -> None:
        self.header, self.latches = header, latches
        self.parent: Loop | None = None
        self.children: list[Loop] = []
        self.own: list[str] = []  # The blocks in no inner loop.
        self.depth = 1

    @cached_property
    def blocks(self) -> set[str]:
        return set(self.own).union(*[child.blocks for child in self.children])


class Graph:
    """Nodes are labels, and the first is the entry. Unreachable blocks are left out."""

    def __init__(self, successors: Mapping[str, Sequence[str]]) -> None:
        self.successors = successors
        self.entry = next(iter(successors))

    @cached_property
    def order(self) -> list[str]:
        """Reverse postorder: a block comes before its successors, back edges aside."""
        finished, seen = [], {self.entry}
        path = [(self.entry, reversed(self.successors[self.entry]))]
        while path:
            label, remaining = path[-1]
            for successor in remaining:
                if successor not in seen:
                    seen.add(successor)
                    path.append((successor, reversed(self.successors[successor])))
                    break
            else:
                finished.append(label)
                path.pop()
        return finished[::-1]

    def reachable(self, starts: Iterable[str], avoiding: Container[str] = ()) -> set[str]:
        return reachable(starts, self.successors, avoiding)

    @cached_property
    def rank(self) -> dict[str, int]:
        return {label: index for index, label in enumerate(self.order)}

    def ordered(self, labels: Iterable[str]) -> list[str]:
        return sorted(labels, key=self.rank.__getitem__)

    @cached_property
    def predecessors(self) -> dict[str, list[str]]:
        """One entry for each edge, so a block may be listed twice."""
        found: dict[str, list[str]] = {label: [] for label in self.order}
        for label in self.order:
            for successor in self.successors[label]:
                found[successor].append(label)
        return found

    @cached_property
    def dominator(self) -> dict[str, str]:
        """Each block's immediate dominator, by Cooper, Harvey and Kennedy's iteration.

        An edge back to a dominator changes nothing, and in a deep nest is slow to follow. So we
        first leave out all edges that lead back, and iterate only if one of them counts.
        """
        rank, parent = self.rank, {self.entry: self.entry}

        def common_ancestor(labels: list[str]) -> str:
            common = labels[-1]  # Latest first, so that a long chain of exits is climbed once.
            for other in reversed(labels):
                while other != common:
                    if rank[other] > rank[common]:
                        other = parent[other]
                    else:
                        common = parent[common]
            return common

        reentered = [label for label in self.reentered if label != self.entry]
        for label in self.order[1:]:
            sources = self.predecessors[label]
            if label in self.reentered:
                sources = [source for source in sources if rank[source] < rank[label]]
            parent[label] = sources[0] if len(sources) == 1 else common_ancestor(sources)
        spans = self.spans_in(parent) if reentered else {}
        changed = any(
            rank[source] > rank[label] and spans[source].start not in spans[label]
            for label in reentered
            for source in self.predecessors[label]
        )
        if reentered and not changed:
            self.spans = spans
        while changed:  # Some cycle has two ways in.
            changed = False
            for label in self.order[1:]:
                if (common := common_ancestor(self.predecessors[label])) != parent[label]:
                    parent[label], changed = common, True
        return parent

    @cached_property
    def dominated(self) -> dict[str, list[str]]:
        """The children of each block in the dominator tree."""
        children: dict[str, list[str]] = {label: [] for label in self.order}
        for label in self.order[1:]:
            children[self.dominator[label]].append(label)
        return children

    def descend(
        self, enter: Callable[[str], N], leave: Callable[[N], object], top: str = ""
    ) -> None:
        """Go down the dominator tree. On the way back up, `leave` gets what `enter` gave."""
        entered = enter(top := top or self.entry)
        for child in self.dominated[top]:
            self.descend(enter, leave, child)
        leave(entered)

    @cached_property
    def spans(self) -> dict[str, range]:
        """A block's span holds the starts of the spans of the blocks that it dominates."""
        parent = self.dominator  # Which may leave the answer.
        return vars(self).get("spans") or self.spans_in(parent)

    def spans_in(self, parent: Mapping[str, str]) -> dict[str, range]:
        size = dict.fromkeys(self.order, 1)
        for label in self.order[:0:-1]:
            size[parent[label]] += size[label]
        spans, unused = {self.entry: range(size[self.entry])}, {self.entry: 1}
        for label in self.order[1:]:
            start = unused[parent[label]]
            spans[label] = range(start, start + size[label])
            unused[parent[label]], unused[label] = start + size[label], start + 1
        return spans

    def dominates(self, above: str, below: str) -> bool:
        return self.spans[below].start in self.spans[above]

    def is_reentered(self, label: str) -> bool:
        """A jump leads back to the block: it heads a loop, or is a way into an irreducible one."""
        return label in self.reentered

    @cached_property
    def reentered(self) -> dict[str, None]:
        """Those blocks, in order."""
        rank, ways_in = self.rank, self.predecessors.items()
        return {x: None for x, sources in ways_in if sources and rank[sources[-1]] >= rank[x]}

    @cached_property
    def loop_of(self) -> dict[str, Loop]:
        """The innermost loop around each block that is in one."""
        innermost: dict[str, Loop] = {}
        outermost: dict[str, Loop] = {}  # By header; followed with path compression.
        for header in reversed(self.reentered):
            if not (latches := [p for p in self.predecessors[header] if self.dominates(header, p)]):
                continue
            loop = innermost[header] = Loop(header, latches)
            waiting = list(latches)
            while waiting:
                label = waiting.pop()
                inner = innermost.get(label)
                if inner is None:
                    innermost[label] = loop
                    waiting += self.predecessors[label]
                    continue
                while inner.header in outermost:
                    outermost[inner.header], inner = loop, outermost[inner.header]
                if inner is not loop:
                    inner.parent = outermost[inner.header] = loop
                    waiting += self.predecessors[inner.header]
        for label in self.order if innermost else ():
            if around := innermost.get(label):
                around.own.append(label)
                if label == around.header and around.parent:
                    around.depth = around.parent.depth + 1
                    around.parent.children.append(around)
        return innermost

    @cached_property
    def loops(self) -> list[Loop]:
        """Every loop, outer ones before those inside them."""
        loop_of = self.loop_of
        return [loop_of[b] for b in self.reentered if b in loop_of and loop_of[b].header == b]

    def is_in(self, label: str, loop: Loop) -> bool:
        around = self.loop_of.get(label)
        while around is not None and around.depth > loop.depth:
            around = around.parent
        return around is loop

    def depth(self, label: str) -> int:
        return self.loop_of[label].depth if label in self.loop_of else 0
