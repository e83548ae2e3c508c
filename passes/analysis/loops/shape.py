"""The parts of a loop with one latch, and the ways to put an edited loop in its place.

    entries -> header -> ... -> latch -> exit
                  ^               |
                  +---- back -----+

`starts` are the first round's arguments. An edit may add code to `setup`, to run before the loop.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import jumps, map_jumps, reads
from languages.kit import fresh
from passes.analysis.flow.definitions import (
    arguments,
    defined_in,
    incoming,
    read_in,
    use_counts,
)
from passes.editing.edits import passing, retarget, with_body
from passes.editing.emitting import Code, SharedCode


def has_own_latch(loop: Loop) -> bool:
    """One latch, which is in no inner loop."""
    return len(loop.latches) == 1 and loop.latches[0] in loop.own


def origin(atom: b.Atom, function: b.Function) -> b.Atom:
    """Look through the parameters of blocks with one way in, such as preheaders."""
    while type(atom) is b.Var and len(args := arguments(function).get(atom.name, [])) == 1:
        atom = args[0]
    return atom


class Shape:
    def __init__(self, function: b.Function, loop: Loop) -> None:
        self.function, self.loop, self.flow = function, loop, graph(function)
        by_label = blocks_by_label(function)
        self.blocks = [by_label[label] for label in self.flow.ordered(loop.blocks)]
        self.header, self.latch = self.blocks[0], by_label[loop.latches[0]]
        self.back = next(jump for jump in jumps(self.latch.end) if jump.label == loop.header)
        self.params = list(self.header.params)
        self.index = {param.name: index for index, param in enumerate(self.params)}
        self.entries = [e for e in incoming(function)[loop.header] if e[0] != self.latch.label]
        self.setup = SharedCode()

    @cached_property
    def arriving(self) -> list[b.Var]:
        """The parameters of the setup's block."""
        return [temporary(param.type, param.name) for param in self.params]

    @cached_property
    def starts(self) -> list[b.Atom]:
        given = self.entries[0][1].args if len(self.entries) == 1 else self.arriving
        return [origin(atom, self.function) for atom in given]

    @cached_property
    def statements(self) -> list[b.Stmt]:
        return [stmt for block in self.blocks for stmt in block.body]

    @cached_property
    def size(self) -> int:
        return sum([len(block.body) + 1 for block in self.blocks])

    @cached_property
    def exits(self) -> list[b.Jump]:
        inside = self.loop.blocks
        return [j for block in self.blocks for j in jumps(block.end) if j.label not in inside]

    @cached_property
    def exit(self) -> b.Jump | None:
        """The way out, if there is only one and it is the latch's."""
        is_single = len(self.exits) == 1 and any(self.exits[0] is j for j in jumps(self.latch.end))
        return self.exits[0] if is_single else None

    @property
    def onward(self) -> b.Jump:
        """The other jump of a latch that branches."""
        (other,) = [jump for jump in jumps(self.latch.end) if jump is not self.back]
        return other

    @cached_property
    def has_calls(self) -> bool:
        return any(type(stmt) is b.Call for stmt in self.statements)

    @cached_property
    def is_acyclic(self) -> bool:
        """No block runs twice in one round."""
        return not any(self.flow.is_reentered(block.label) for block in self.blocks[1:])

    @cached_property
    def escaping(self) -> list[b.Var]:
        """The loop's variables that are used after it."""
        inside: dict[str, int] = {}
        for block in self.blocks:
            for name in read_in(block):
                inside[name] = inside.get(name, 0) + 1
        passed = {name for jump in self.exits for name in reads(jump)}
        counts = use_counts(self.function)
        return [
            var
            for block in self.blocks
            for var in defined_in(block)
            if var.name in passed or counts[var.name] > inside.get(var.name, 0)
        ]

    def runs_every_round(self, label: str) -> bool:
        return self.flow.dominates(label, self.latch.label)

    # Editing. The setup takes over the header's label, so that nothing outside the loop changes.

    def entered(self, end: b.End) -> b.Block:
        return b.Block(self.header.label, self.setup, end, self.arriving, self.header.cold)

    def relabelled(self, label: str, blocks: Iterable[b.Block] | None = None) -> list[b.Block]:
        """The loop's blocks, or edited ones, with a new label for the header."""
        labels = {self.header.label: label}
        header, *rest = [retarget(block, labels) for block in blocks or self.blocks]
        return [header.set(label=label), *rest]

    def leaving_by(self, block: b.Block, jump: b.Jump) -> b.Block:
        """One of the loop's blocks, with another jump in place of the `exit`."""
        return with_body(
            block, block.body, map_jumps(block.end, lambda j: jump if j is self.exit else j)
        )

    def with_latch(self, **changes: Any) -> list[b.Block]:
        return [block.set(**changes) if block is self.latch else block for block in self.blocks]

    def counting_down(self, type: b.Type, leave: b.Jump) -> list[b.Block]:
        """The loop's blocks, with a last parameter for how often to go round again and `leave`."""
        left, code = temporary(type, "left"), Code()
        back = self.back.set(args=[*self.back.args, code.op("add", left, -1)])
        end = b.Branch("ne", left, b.Int(0, type), back, leave)
        header, *rest = self.with_latch(body=[*self.latch.body, *code], end=end)
        return [header.set(params=[*self.params, left]), *rest]

    def carrying(self, params: Sequence[b.Var], nexts: Sequence[b.Atom]) -> list[b.Block]:
        """The loop's blocks, with more parameters."""
        blocks = [
            passing(x, self.header.label, nexts) if x is self.latch else x for x in self.blocks
        ]
        return [blocks[0].set(params=[*self.params, *params]), *blocks[1:]]

    def restarted(self, starts: Sequence[b.Atom], blocks: Iterable[b.Block]) -> list[b.Block]:
        """The setup, and then an edited loop."""
        label = fresh(self.header.label)
        return [self.entered(b.Jump(label, starts)), *self.relabelled(label, blocks)]
