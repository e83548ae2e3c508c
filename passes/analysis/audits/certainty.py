"""A loop's first iteration reaches each certain block, after only such as are listed before it."""

from __future__ import annotations

from typing import Any

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.flow import graph
from languages.ssa.probing import LOCALS, Attach, FalseClaim, Probes, Run
from passes.analysis.flow.calls import returns_twice
from passes.analysis.loops.rounds import certain_blocks, counts_to_its_bound, shallow_loops

Locals = dict[Any, list[str]]


def audit_certainty(run: Run) -> Attach:
    return attach


def attach(function: b.Function, probes: Probes) -> None:
    flow = graph(function)
    for loop in shallow_loops(function) if not returns_twice(function) else ():
        first = FirstIteration(loop, function)
        for source in dict.fromkeys(flow.predecessors[loop.header]):
            if source not in loop.blocks:
                probes.on_edge(source, loop.header, first.begin, LOCALS)
        for source in first.order:
            for target in dict.fromkeys(flow.successors[source]):
                probes.on_edge(source, target, first.along(source, target), LOCALS)


class FirstIteration:
    """While it lasts, the locals hold the certain blocks that it has still to reach."""

    def __init__(self, loop: Loop, function: b.Function) -> None:
        self.loop, certain = loop, certain_blocks(loop, function)
        self.order = {label: index for index, label in enumerate(certain)}
        self.certain = [label for label in certain if certain[label] and label != loop.header]
        inner = [
            each for each in graph(function).loops if each.header in certain and each is not loop
        ]
        self.repeats = {(x.latches[0], x.header) for x in inner if counts_to_its_bound(x, function)}

    def begin(self, locals: Locals) -> None:
        locals[self] = list(self.certain)

    def along(self, source: str, target: str) -> Any:
        """The probe of an edge. Until the next certain block, each must lead onward to that, or
        repeat an inner loop that is counted."""

        def probe(locals: Locals) -> None:
            if not (waiting := locals[self]) or (source, target) in self.repeats:
                return
            if target == waiting[0]:
                waiting.pop(0)
            elif not self.order[source] < self.order.get(target, -1) < self.order[waiting[0]]:
                claim = f"the first iteration of {self.loop.header} is sure to reach {waiting[0]}"
                raise FalseClaim("certain blocks", claim, f"it goes from {source} to {target}")

        return probe
