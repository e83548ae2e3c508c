"""The values that change by the same step in each of a loop's rounds.

    loop(i):  p = @a + sext(i) * 4          loop.first(p) is @a + sext(start) * 4
              j = i + 1                     loop.stride(p) is 4, and loop.step(j) is 1
              if j < n goto loop(j) ...

An answer is an atom. Whatever it takes to compute goes into `setup`, to be run before the loop.
"""

from __future__ import annotations

from collections.abc import Iterable

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.operands import atoms, map_atoms
from languages.blocks.types import type_of
from passes.analysis.flow.definitions import (
    arguments,
    definitions,
    homes,
)
from passes.analysis.flow.effects import ARITHMETIC, COPIES, may_trap
from passes.analysis.loops.shape import Shape
from passes.analysis.numbers.folding import is_constant
from passes.editing.emitting import Code, integer, resized

WHOLE = ("i32", "i64")


class Induction(Shape):
    def __init__(self, function: b.Function, loop: Loop) -> None:
        super().__init__(function, loop)
        self.learnt: dict[str, b.Expr] = {}
        self.steps: dict[tuple[str, bool], b.Atom | None] = {}
        self.firsts: dict[str, b.Atom] = {}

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
