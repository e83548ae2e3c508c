"""The meaning of Egg-Eater, up to the point where its values become words."""

from __future__ import annotations

import operator
from enum import Enum
from itertools import islice
from typing import Any

from languages.egg import forms as e
from languages.egg.structure import Structure, failure, spell
from languages.egg.tree_interpreter import Meaning, TreeInterpreter
from languages.egg.values import LARGEST, SMALLEST
from languages.execution.world import World
from languages.kit import Form


class Boolean(Enum):
    false = False
    true = True

    def __repr__(self) -> str:
        return self.name

    __str__ = __repr__


class Elements(tuple[Any, ...]):
    def __repr__(self) -> str:
        """Enough of the tuple for a line of a trace."""
        pieces = list(islice(spell(self, opened), 41))
        return "".join(pieces[:40]) + "..." * (len(pieces) > 40)


FALSE, TRUE = Boolean.false, Boolean.true
CLASSES = {"number": int, "boolean": Boolean, "tuple": Elements}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
OPERATORS |= {"<": operator.lt, ">": operator.gt}


def interpret(module: e.Module, world: World) -> int:
    return ValueInterpreter(module, world).run()


class ValueInterpreter(TreeInterpreter):
    def __init__(self, module: e.Module, world: World) -> None:
        super().__init__(module, world)
        self.structure = Structure(world, opened)

    def constant(self, literal: e.Num | e.Bool) -> Any:
        return Boolean(literal.value) if isinstance(literal, e.Bool) else int(literal.value)

    def condition(self, test: e.Expr) -> tuple[Meaning, list[e.Expr]]:
        return is_true, [test]

    def meaning(self, form: Form) -> Meaning:
        match form:
            case e.Unary(op):
                add, amount = arithmetic(operator.add), 1 if op == "add1" else -1
                return lambda operand: add(operand, amount)
            case e.Arithmetic(op):
                return arithmetic(OPERATORS[op])
            case e.Compare(op):
                return comparison(OPERATORS[op])
            case e.Equal():
                return self.equal
            case e.Is(name):
                wanted = CLASSES[name]
                return lambda value: TRUE if type(value) is wanted else FALSE
            case e.Print():
                return self.structure.print
            case e.Tuple():
                return lambda *elements: Elements(elements)
            case e.Index() | e.InBounds():
                return element
            case e.Expect(name, _, error):
                return expectation(CLASSES[name], error)
        raise TypeError(f"{type(form).__name__} has no meaning here")

    def equal(self, left: Any, right: Any) -> Boolean:
        tuples = type(left) is Elements and type(right) is Elements
        return TRUE if (self.structure.equal(left, right) if tuples else left == right) else FALSE


def opened(value: Any) -> tuple[Any, ...] | str:
    return value if type(value) is Elements else repr(value)


def expectation(wanted: type, error: e.Error) -> Meaning:
    def expect(value: Any) -> None:
        if type(value) is not wanted:
            raise failure(error)

    return expect


def is_true(value: Any) -> bool:
    if type(value) is not Boolean:
        raise failure("expected a boolean")
    return value is TRUE


def arithmetic(exact: Meaning) -> Meaning:
    def compute(left: Any, right: Any) -> Any:
        if type(left) is not int or type(right) is not int:
            raise failure("expected a number")
        if not SMALLEST <= (result := exact(left, right)) <= LARGEST:
            raise failure("overflow")
        return result

    return compute


def comparison(holds: Meaning) -> Meaning:
    def compare(left: Any, right: Any) -> Boolean:
        if type(left) is not int or type(right) is not int:
            raise failure("expected a number")
        return TRUE if holds(left, right) else FALSE

    return compare


def element(whole: Any, index: Any) -> Any:
    if type(whole) is not Elements:
        raise failure("expected tuple")
    if type(index) is not int:
        raise failure("expected number")
    if not 0 <= index < len(whole):
        raise failure("index too small" if index < 0 else "index too large")
    return whole[index]
