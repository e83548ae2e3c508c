"""The meaning of Egg-Eater, up to the point where its values become words."""

from __future__ import annotations

import operator
from enum import Enum
from functools import partial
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


BOOLEANS = FALSE, TRUE = Boolean.false, Boolean.true
CLASSES = {"number": int, "boolean": Boolean, "tuple": Elements}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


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
                return partial(arithmetic, operator.add, 1 if op == "add1" else -1)
            case e.Arithmetic(op):
                return partial(arithmetic, OPERATORS[op])
            case e.Compare(op):
                return partial(compare, operator.lt if op == "<" else operator.gt)
            case e.Equal():
                return lambda left, right: BOOLEANS[self.structure.equal(left, right)]
            case e.Is(wanted):
                return lambda value: BOOLEANS[type(value) is CLASSES[wanted]]
            case e.Print():
                return self.structure.print
            case e.Tuple():
                return lambda *elements: Elements(elements)
            case e.Index() | e.InBounds():
                return element
            case e.Expect(wanted, _, error):
                return partial(expect, CLASSES[wanted], error)
        raise TypeError(f"{type(form).__name__} has no meaning here")


def opened(value: Any) -> tuple[Any, ...] | str:
    return value if type(value) is Elements else repr(value)


def expect(wanted: type, error: e.Error, value: Any) -> None:
    if type(value) is not wanted:
        raise failure(error)


def is_true(value: Any) -> bool:
    expect(Boolean, "expected a boolean", value)
    return value is TRUE


def arithmetic(exact: Meaning, left: Any, right: Any) -> Any:
    if type(left) is not int or type(right) is not int:
        raise failure("expected a number")
    if not SMALLEST <= (result := exact(left, right)) <= LARGEST:
        raise failure("overflow")
    return result


def compare(holds: Meaning, left: Any, right: Any) -> Boolean:
    if type(left) is not int or type(right) is not int:
        raise failure("expected a number")
    return TRUE if holds(left, right) else FALSE


def element(whole: Any, index: Any) -> Any:
    expect(Elements, "expected tuple", whole)
    expect(int, "expected number", index)
    if not 0 <= index < len(whole):
        raise failure("index too small" if index < 0 else "index too large")
    return whole[index]
