"""Restoring SSA after an edit that assigns some variables in several places.

A pass may copy blocks, or assign a new variable wherever it likes, and then call `repair_ssa`.
Each use looks up the dominator tree for the nearest definition. If it first meets a block where
definitions join, that block gets a parameter, and the jumps to it look further.
"""

from __future__ import annotations

from collections import Counter, defaultdict

from languages.blocks.flow import graph
from languages.blocks.forms import Atom, Block, Function, Jump, Var
from languages.blocks.operands import contents, map_jumps, reads, substitute, written
from languages.blocks.types import zero
from languages.kit import fresh
from passes.analysis.flow.definitions import defined_in, read_in
from passes.analysis.flow.frontiers import Frontiers
from passes.editing.edits import with_blocks


def repair_ssa(function: Function) -> Function:
    """Rename each variable that has several definitions. Every block must be reachable."""
    counts = Counter([var.name for block in function.blocks for var in defined_in(block)])
    counts.update([param.name for param in function.params])
    broken = {name for name, count in counts.items() if count > 1}
    return Repair(function, broken).run() if broken else function


class Repair:
    def __init__(self, function: Function, broken: set[str]) -> None:
        self.function, self.broken, self.flow = function, broken, graph(function)
        self.frontiers = Frontiers(self.flow)
        self.originals: dict[str, Var] = {}
        self.at_end: dict[str, dict[str, Atom]] = defaultdict(dict)  # By name, then by label.
        self.joins: dict[str, set[str]] = {}
        self.added: dict[str, dict[str, Var]] = defaultdict(dict)  # By label, then by name.
        self.unfed: list[tuple[str, str]] = []  # New parameters, whose arguments are to be found.

    def run(self) -> Function:
        for param in self.function.params:
            self.originals[param.name] = self.at_end[param.name][self.flow.entry] = param
        versions = [self.name_definitions(block) for block in self.function.blocks]
        blocks = list(map(self.rename, self.function.blocks, versions))
        while self.unfed:
            name, label = self.unfed.pop()
            for source in self.flow.predecessors[label]:
                self.value_after(name, source)
        return with_blocks(self.function, [self.connect(block) for block in blocks])

    def name_definitions(self, block: Block) -> list[Var]:
        versions = []
        for var in defined_in(block):
            if var.name in self.broken:
                versions.append(Var(fresh(var.name), var.type, at=var.at))
                self.originals[var.name] = var
                self.at_end[var.name][block.label] = versions[-1]
        return versions

    def rename(self, block: Block, versions: list[Var]) -> Block:
        if not versions and self.broken.isdisjoint(read_in(block)):
            return block
        current: dict[str, Atom] = {}
        if block.label == self.flow.entry:
            current.update({p.name: p for p in self.function.params if p.name in self.broken})
        remaining = iter(versions)

        def define(var: Var) -> Atom:
            if var.name in self.broken:
                current[var.name] = next(remaining)
            return current.get(var.name, var)

        params, body = [define(param) for param in block.params], []
        for stmt in contents(block):
            for name in reads(stmt):
                if name in self.broken and name not in current:
                    current[name] = self.value_before(name, block.label)
            stmt, dest = substitute(stmt, current), written(stmt)
            body.append(stmt.set(dest=define(dest)) if dest and dest.name in self.broken else stmt)
        return block.set(params=params, body=body[:-1], end=body[-1])

    def value_after(self, name: str, label: str) -> Atom:
        return self.at_end[name].get(label) or self.value_before(name, label)

    def value_before(self, name: str, label: str) -> Atom:
        at_end, original = self.at_end[name], self.originals[name]
        if name not in self.joins:
            self.joins[name] = self.frontiers.joins(at_end)
        climbed = []
        while label not in self.joins[name] and label != self.flow.entry:
            label = self.flow.dominator[label]
            if label in at_end:
                value = at_end[label]
                break
            climbed.append(label)
        else:
            value = zero(original.type) if label == self.flow.entry else self.join(original, label)
        at_end.update(dict.fromkeys(climbed, value))
        return value

    def join(self, var: Var, label: str) -> Var:
        if var.name not in self.added[label]:
            self.added[label][var.name] = Var(fresh(var.name), var.type, at=var.at)
            self.unfed.append((var.name, label))
        return self.added[label][var.name]

    def connect(self, block: Block) -> Block:
        """Add the new parameters to a block, and the new arguments to its jumps."""

        def extend(jump: Jump) -> Jump:
            more = [self.value_after(name, block.label) for name in self.added.get(jump.label, ())]
            return jump.set(args=[*jump.args, *more]) if more else jump

        end, params = map_jumps(block.end, extend), self.added.get(block.label, {}).values()
        if end is block.end and not params:
            return block
        return block.set(params=[*block.params, *params], end=end)
