"""A loop with one latch, and the values that change by the same step in each of its rounds.

    loop(i):  p = @a + sext(i) * 4          loop.first(p) is @a + sext(start) * 4
              j = i + 1                     loop.stride(p) is 4, and loop.step(j) is 1
              if j < n goto loop(j) ...

An answer is an atom. Whatever it takes to compute goes into `setup`, to be run before the loop.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import atoms, jumps, map_atoms, map_jumps, reads
from languages.blocks.types import plain, type_of
from languages.kit import fresh
from passes.analysis.definitions import (
    arguments,
    defined_in,
    definitions,
    homes,
    incoming,
    is_reentered,
    read_in,
    use_counts,
)
from passes.analysis.editing import passing, retarget, with_body
from passes.analysis.effects import ARITHMETIC, COPIES, may_trap
from passes.analysis.emitting import Code, integer

WHOLE = ("i32", "i64")


def is_constant(atom: b.Atom | None, value: int) -> bool:
    return type(atom) is b.Int and atom.value == value


def origin(atom: b.Atom, function: b.Function) -> b.Atom:
    """Look through the parameters of blocks with one way in, such as preheaders."""
    while type(atom) is b.Var and len(args := arguments(function).get(atom.name, [])) == 1:
        atom = args[0]
    return atom


class SharedCode(Code):
    """Code that computes nothing twice, so that equal steps are the same atom."""

    def __init__(self) -> None:
        super().__init__()
        self.made: dict[b.Expr, b.Atom] = {}

    def atom(self, value: b.Expr) -> b.Atom:
        if value not in self.made:
            self.made[value] = super().atom(value)
        return self.made[value]

    def op(self, op: str, left: b.Atom, right: b.Atom | int) -> b.Atom:
        if op in ("add", "mul") and type(left) is b.Int and not isinstance(right, int):
            left, right = right, left
        if op == "mul" and is_constant(right if isinstance(right, b.Atom) else None, 0):
            return integer(0, type_of(left))
        return super().op(op, left, right)


class Induction:
    def __init__(self, function: b.Function, loop: Loop) -> None:
        self.function, self.loop, self.flow = function, loop, graph(function)
        by_label = blocks_by_label(function)
        self.blocks = [
            by_label[each] for each in sorted(loop.blocks, key=self.flow.rank.__getitem__)
        ]
        self.header, self.latch = self.blocks[0], by_label[loop.latches[0]]
        self.back = next(jump for jump in jumps(self.latch.end) if jump.label == loop.header)
        self.params = list(self.header.params)
        self.index = {param.name: index for index, param in enumerate(self.params)}
        self.entries = [e for e in incoming(function)[loop.header] if e[0] != self.latch.label]
        self.arriving = [temporary(param.type, param.name) for param in self.params]
        given = self.entries[0][1].args if len(self.entries) == 1 else self.arriving
        self.starts = [origin(atom, function) for atom in given]
        self.setup = SharedCode()
        self.learnt: dict[str, b.Expr] = {}
        self.steps: dict[tuple[str, bool], b.Atom | None] = {}
        self.firsts: dict[str, b.Atom] = {}

    # The loop's shape.

    @cached_property
    def statements(self) -> list[b.Stmt]:
        return [stmt for block in self.blocks for stmt in block.body]

    @cached_property
    def size(self) -> int:
        return len(self.statements) + len(self.blocks)

    @cached_property
    def exits(self) -> list[b.Jump]:
        inside = self.loop.blocks
        return [j for block in self.blocks for j in jumps(block.end) if j.label not in inside]

    @cached_property
    def exit(self) -> b.Jump | None:
        """The way out, if there is only one and it is the latch's."""
        is_single = len(self.exits) == 1 and any(self.exits[0] is j for j in jumps(self.latch.end))
        return self.exits[0] if is_single else None

    @cached_property
    def is_acyclic(self) -> bool:
        """No block runs twice in one round."""
        return not any(is_reentered(self.function, block.label) for block in self.blocks[1:])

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

    def is_outside(self, atom: b.Atom) -> bool:
        if type(atom) is not b.Var:
            return True
        return atom.name not in self.learnt and (
            homes(self.function).get(atom.name) not in self.loop.blocks
        )

    def definition(self, atom: b.Atom) -> b.Expr | None:
        """The expression behind a variable of the loop, even if several paths each compute it."""
        if type(atom) is not b.Var or self.is_outside(atom) or atom.name in self.index:
            return None
        known = definitions(self.function)
        if found := self.learnt.get(atom.name) or known.get(atom.name):
            return found
        args = arguments(self.function).get(atom.name, [])
        ways = [known.get(arg.name, arg) if type(arg) is b.Var else arg for arg in args]
        return ways[0] if ways and all(way == ways[0] for way in ways) else None

    def learn(self, code: Iterable[b.Stmt]) -> None:
        """Count an inner loop's setup as part of this loop."""
        self.learnt.update({s.dest.name: s.value for s in code if type(s) is b.Assign})

    # Steps.

    def step(self, atom: b.Atom, is_address: bool = False) -> b.Atom | None:
        """What each round adds to an integer, if that is always the same."""
        if type_of(atom) not in WHOLE:
            return None
        if type(atom) is not b.Var or self.is_outside(atom):
            return integer(0, type_of(atom))
        key = atom.name, is_address
        if key not in self.steps:
            self.steps[key] = None  # Unless we learn better, and meanwhile.
            if atom.name in self.index:
                self.steps[key] = self.growth(self.back.args[self.index[atom.name]], atom)
            elif expr := self.definition(atom):
                self.steps[key] = self.derivative(expr, is_address)
        return self.steps[key]

    def stride(self, address: b.Address) -> b.Atom | None:
        """The step of an address that is used in every round.

        No index of it wraps: it would leap by gigabytes, and leave its object.
        """
        return self.step(address.base, is_address=True) if address.index is None else None

    def growth(self, atom: b.Atom, param: b.Var) -> b.Atom | None:
        """`atom - param`, if the loop does not change that."""
        if atom == param:
            return integer(0, param.type)
        match self.definition(atom):
            case b.Binary("add" | "sub" as op, left, right):
                if op == "add" and self.is_outside(left):
                    left, right = right, left
                if self.is_outside(right) and (rest := self.growth(left, param)):
                    return self.setup.op(op, rest, right)
            case b.Var() as copied:
                return self.growth(copied, param)
        return None

    def derivative(self, expr: b.Expr, is_address: bool) -> b.Atom | None:
        if type(expr) not in ARITHMETIC and type(expr) not in COPIES or may_trap(expr):
            return None
        operands, steps, code = atoms(expr), list[b.Atom](), self.setup
        for operand in operands:
            if (step := self.step(operand, is_address)) is None:
                return None
            steps.append(step)
        if all(is_constant(step, 0) for step in steps):
            return integer(0, type_of(expr))
        match expr:
            case b.Var():
                return steps[0]
            case b.Binary("add" | "sub" as op):
                return code.op(op, *steps)
            case b.Binary("mul" | "shl" as op, _, right) if is_constant(steps[1], 0):
                return code.op(op, steps[0], self.first(right))
            case b.Binary("mul", left) if is_constant(steps[0], 0):
                return code.op("mul", self.first(left), steps[1])
            case b.Unary("neg"):
                return code.op("mul", steps[0], -1)
            case b.Convert("trunc"):
                return code.convert("trunc", "i32", steps[0])
            case b.Convert("sext" | "zext" as op, _, narrow):
                if is_address or (op == "sext" and self.never_wraps(narrow)):
                    return code.convert("sext", "i64", steps[0])
        return None

    def never_wraps(self, atom: b.Atom) -> bool:
        return False

    def first(self, atom: b.Atom) -> b.Atom:
        """The value in the first round of a parameter, or of something that has a step."""
        if type(atom) is not b.Var or self.is_outside(atom):
            return atom
        if atom.name in self.index:
            return self.starts[self.index[atom.name]]
        if atom.name not in self.firsts:
            expr = self.definition(atom)
            assert expr
            expr = map_atoms(expr, self.first)
            self.firsts[atom.name] = (
                self.setup.op(expr.op, expr.left, expr.right)
                if type(expr) is b.Binary
                else self.setup.atom(expr)
            )
        return self.firsts[atom.name]

    def first_address(self, address: b.Address) -> b.Atom:
        return self.setup.op("add", self.first(address.base), address.offset)

    def after(self, atom: b.Atom, rounds: b.Atom, code: Code) -> b.Atom:
        """The value of something that has a step, so many rounds after the first."""
        step = self.step(atom)
        assert step
        return code.op("add", self.first(atom), code.op("mul", resized(rounds, step, code), step))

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


def resized(count: b.Atom, like: b.Atom | b.Type, code: Code) -> b.Atom:
    """An unsigned count, as wide as something else."""
    wanted = like if isinstance(like, str) else plain(type_of(like))
    return code.convert("zext" if wanted == "i64" else "trunc", wanted, count)
