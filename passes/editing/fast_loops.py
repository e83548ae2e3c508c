"""A fast loop, put before a loop to do its iterations in groups. The loop itself does what is left.

setup:      groups = iterations / size;  unless groups > 0 and the checks hold, goto remainder
before:     ...
fast:       ... once for each group
after:      ...;  if there are iterations left, goto remainder, else leave
remainder:  the loop as it was, starting from where the fast one stopped

If the groups are long, an epilogue may follow the fast loop: another one, with shorter groups.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.types import type_of
from languages.kit import fresh
from languages.targets import data_model
from passes.analysis.loops.counting import CountedLoop, TripCount
from passes.analysis.loops.formulas import Check, Formula, compare, constant, formula
from passes.analysis.loops.walks import Walk
from passes.editing.emitting import integer
from passes.editing.expander import Expander
from passes.editing.loop_edits import as_remainder, from_the_start, setup_block

LONGEST_OFFSET = 1 << 20  # A longer stride is added to the base of an address, not to its offset.


class Repetition:
    """A new loop of one block, in the making. It stands for `size` iterations of an old one.

    Later passes leave it alone, unless it has no `role`.
    """

    def __init__(self, size: int, role: b.Role | None = "fast") -> None:
        self.role = role
        self.size, self.skipped = size, constant(0, data_model().word)  # Iterations done earlier.
        self.before, self.body, self.after = Expander(), Expander(), Expander()
        self.starts: dict[b.Var, b.Atom] = {}
        self.nexts: dict[b.Var, b.Atom] = {}
        self.steps: dict[b.Var, b.Atom] = {}

    def carry(self, start: b.Atom, hint: str, type: b.Type | None = None) -> b.Var:
        """A new parameter. Enter what the next iteration gets in `nexts`."""
        param = temporary(type or type_of(start), hint)
        self.starts[param] = start
        return param

    def counter(self, start: b.Atom, step: b.Atom, hint: str) -> b.Var:
        param = self.carry(start, hint)
        self.steps[param] = step
        return param

    @cached_property
    def done(self) -> b.Var:
        """How many of the old loop's iterations come before this group."""
        word = data_model().word
        return self.counter(self.before.value(self.skipped), integer(self.size, word), "done")

    def ahead(self, walk: Walk, iterations: int) -> b.Address:
        """Where a walk is so many iterations after its first."""
        offset, stride = walk.access.address.offset, walk.stride.number
        if stride is not None and abs(stride) < LONGEST_OFFSET:
            near = walk.base.constant if abs(walk.base.constant) < LONGEST_OFFSET else 0
            base = self.before.value(walk.base - near)  # Neighbours then share it.
            return b.Address(base, near + offset + iterations * stride)
        return b.Address(self.before.value(walk.base + walk.stride * iterations), offset)

    def moving(self, first: b.Address, stride: Formula) -> b.Address:
        """An address in the first group, as it is in the current one."""
        way = formula(self.done) * formula(self.before.value(stride))
        return first.set(base=self.body.value(formula(first.base) + way))

    def blocks(self, label: str, groups: b.Atom, end: b.End) -> list[b.Block]:
        """They start at `label`, and run the body `groups` times, which is at least once."""
        left = self.counter(groups, integer(-1, type_of(groups)), "left")
        for param, step in self.steps.items():
            self.nexts[param] = self.body.op("add", param, step)
        fast, after = fresh("fast"), fresh("after")
        again = b.Jump(fast, [self.nexts[param] for param in self.starts])
        latch: b.End = b.Jump(after)
        repeats = groups != integer(1, left.type)
        if repeats:
            latch = b.Branch("ne", self.nexts[left], integer(0, left.type), again, b.Jump(after))
        return [
            b.Block(label, self.before, b.Jump(fast, list(self.starts.values()))),
            b.Block(fast, self.body, latch, list(self.starts), role=self.role if repeats else None),
            b.Block(after, self.after, end),
        ]


class FastLoop(Repetition):
    """The loop must have no exit but its latch's, and the size must be a power of two."""

    def __init__(
        self, loop: CountedLoop, count: TripCount, size: int, role: b.Role | None = "fast"
    ) -> None:
        super().__init__(size, role)
        self.loop, self.count, self.setup = loop, count, Expander()
        self.epilogue: Repetition | None = None
        self.done_here = temporary(count.repeats.type, "done")  # By the time the epilogue starts.

    def add_epilogue(self, size: int) -> Repetition:
        self.epilogue = Repetition(size, "remainder")
        self.epilogue.skipped = formula(self.done_here).resized(data_model().word)
        return self.epilogue

    def finish(self, known: Mapping[str, b.Atom], checks: Sequence[Check] = ()) -> list[b.Block]:
        """`known` has values from the last iteration done: all that it passes on, at least."""
        loop, setup = self.loop, self.setup
        # If a value is used afterwards that we do not know, leave the last iteration to make it.
        can_leave = all(var.name in known or loop.recurrence(var) for var in loop.escaping)
        iterations = setup.value(self.count.repeats + 1 if can_leave else self.count.repeats)
        shortest = (self.epilogue or self).size
        done = setup.op("and", iterations, -shortest)
        remainder, tests, first, ending = map(fresh, ("remainder", "tests", "before", "ending"))
        slowly = from_the_start(loop, remainder)
        # A short loop should not pay for the other checks.
        entry, _ = setup.checking([compare("ne", formula(done), 0)], b.Jump(tests), slowly)
        testing = Expander()
        decision, others = testing.checking(checks, b.Jump(first), slowly)
        return [
            setup_block(loop, setup, entry),
            b.Block(tests, testing, decision, role="check" if checks else None),
            *others,
            *self.fast_blocks(first, iterations, b.Jump(ending)),
            *self.ending(ending, formula(done), known, remainder, can_leave=can_leave),
            *as_remainder(loop.blocks, remainder),
        ]

    def fast_blocks(self, label: str, iterations: b.Atom, end: b.Jump) -> list[b.Block]:
        code, later = Expander(), Expander()
        groups = code.op("shr", iterations, self.size.bit_length() - 1)
        if not (epilogue := self.epilogue):
            self.before[:0] = code
            return self.blocks(label, groups, end)
        code.append(b.Assign(self.done_here, code.op("and", iterations, -self.size)))
        rest = later.op("and", iterations, self.size - epilogue.size)
        short_groups = later.op("shr", rest, epilogue.size.bit_length() - 1)
        if self.size == 2 * epilogue.size:
            short_groups = integer(1, type_of(rest))
        fast, between, second = map(fresh, ("before", "between", "epilogue"))
        zero = integer(0, type_of(rest))
        return [
            b.Block(label, code, b.Branch("ne", groups, zero, b.Jump(fast), b.Jump(between))),
            *self.blocks(fast, groups, b.Jump(between)),
            b.Block(between, later, b.Branch("ne", rest, zero, b.Jump(second), end)),
            *epilogue.blocks(second, short_groups, end),
        ]

    def ending(
        self,
        label: str,
        done: Formula,
        known: Mapping[str, b.Atom],
        remainder: str,
        *,
        can_leave: bool,
    ) -> list[b.Block]:
        """After so many iterations, go on to the remainder; or leave, if they were all."""
        loop, count, code = self.loop, self.count, Expander()
        assert loop.only_exit

        def last(atom: b.Atom) -> b.Atom:
            if type(atom) is not b.Var or loop.is_invariant(atom):
                return atom
            values = loop.recurrence(atom)
            return code.value(values.after(done - 1)) if values else known[atom.name]

        resume = b.Jump(remainder, [last(arg) for arg in loop.back.args])
        if not can_leave:
            return [b.Block(label, code, resume)]
        results = [b.Assign(var, last(var)) for var in loop.escaping]
        leave = b.Block(fresh("leave"), results, loop.only_exit)
        end = b.Branch(count.test, last(count.counter), count.bound, resume, b.Jump(leave.label))
        return [b.Block(label, code, end), leave]
