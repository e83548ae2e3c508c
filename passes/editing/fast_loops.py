"""A fast loop, put before a loop to do its rounds in groups. The loop itself does what is left.

setup:    groups = rounds / size;  unless groups > 0 and the checks hold, goto rest
before:   ...
fast:     ... once for each group
after:    ...;  if there are rounds left, goto rest, else leave
rest:     the loop as it was, starting from where the fast one stopped
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.types import type_of
from languages.kit import fresh
from passes.analysis.loops.counting import CountedLoop
from passes.editing.checks import Check, checking
from passes.editing.emitting import Code, SharedCode, integer


def is_finished(loop: CountedLoop) -> bool:
    """A fast loop, or the rest after one, has nothing to gain from another."""
    return loop.header.label.startswith(("fast.", "rest."))


class Repetition:
    """A new loop of one block, in the making."""

    def __init__(self) -> None:
        self.before, self.body, self.after = SharedCode(), Code(), SharedCode()
        self.starts: dict[b.Var, b.Atom] = {}
        self.nexts: dict[b.Var, b.Atom] = {}

    def carry(self, start: b.Atom, hint: str, type: b.Type | None = None) -> b.Var:
        """A new parameter. Enter what the next round gets in `nexts`."""
        param = temporary(type or type_of(start), hint)
        self.starts[param] = start
        return param

    def ahead(self, address: b.Address, stride: b.Atom, rounds: int) -> b.Address:
        if type(stride) is b.Int and abs(stride.value) < 1 << 20:
            return address.set(offset=address.offset + rounds * stride.value)
        leap = self.before.op("mul", stride, rounds)
        return address.set(base=self.before.op("add", address.base, leap))

    def moving(self, address: b.Address, stride: b.Atom, rounds: b.Var) -> b.Address:
        way = self.body.op("mul", rounds, stride)
        return address.set(base=self.body.op("add", address.base, way))

    def blocks(self, label: str, count: b.Atom, end: b.End) -> list[b.Block]:
        """They start at `label`, and run the body `count` times, which is at least once."""
        left, fast, after = self.carry(count, "left"), fresh("fast"), fresh("after")
        self.nexts[left] = self.body.op("add", left, -1)
        again = b.Jump(fast, [self.nexts[param] for param in self.starts])
        latch = b.Branch("ne", self.nexts[left], integer(0, left.type), again, b.Jump(after))
        return [
            b.Block(label, self.before, b.Jump(fast, list(self.starts.values()))),
            b.Block(fast, self.body, latch, list(self.starts)),
            b.Block(after, self.after, end),
        ]


class FastLoop(Repetition):
    def __init__(self, loop: CountedLoop, size: int) -> None:
        super().__init__()
        self.loop, self.size = loop, size  # The size is a power of two.

    def finish(self, known: Mapping[str, b.Atom], checks: Sequence[Check] = ()) -> list[b.Block]:
        """`known` has values from the last round done: at least all that go round with no step."""
        loop, setup, code = self.loop, self.loop.setup, self.after
        assert loop.limit and loop.exit
        # If something is needed afterwards that we do not know, leave the loop a round to make it.
        can_leave = all(var.name in known or loop.step(var) for var in loop.escaping)
        rounds = setup.op("add", loop.repeats, int(can_leave))
        groups = setup.op("shr", rounds, self.size.bit_length() - 1)
        done = code.op("mul", groups, self.size)

        def last(atom: b.Atom) -> b.Atom:
            if loop.is_outside(atom):
                return atom
            if loop.step(atom):
                return loop.after(atom, code.op("add", done, -1), code)
            assert type(atom) is b.Var
            return known[atom.name]

        rest, before = fresh("rest"), fresh("before")
        args = [
            loop.after(param, done, code) if loop.step(param) else last(arg)
            for param, arg in zip(loop.params, loop.back.args, strict=True)
        ]
        end: b.End = b.Jump(rest, args)
        blocks = loop.relabelled(rest)
        if can_leave:
            results = [b.Assign(var, last(var)) for var in loop.escaping]
            blocks.append(b.Block(fresh("leave"), results, loop.exit))
            test, counter, bound, _ = loop.limit
            end = b.Branch(test, last(counter), bound, b.Jump(rest, args), b.Jump(blocks[-1].label))
        checks = [Check("ne", groups, integer(0, type_of(groups))), *checks]
        entry, tests = checking(checks, b.Jump(before), b.Jump(rest, loop.starts))
        return [loop.entered(entry), *tests, *self.blocks(before, groups, end), *blocks]
