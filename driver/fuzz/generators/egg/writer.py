"""A program as it is being written: its definitions, what is in scope, and how often this runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from driver.fuzz.generators.dice import Dice, Productions, bare
from driver.fuzz.generators.egg.model import LARGEST, SMALL, Function, Type, fits, tuple_of


class Writer:
    """An expression is text that needs no more parentheses."""

    def __init__(self, dice: Dice, productions: Callable[[Type], Productions[str]]) -> None:
        self.dice, self.productions = dice, productions
        self.variables: dict[str, Type] = {}
        self.functions: list[Function] = []
        self.definitions: list[str] = []
        self.repeats = 1  # How often what is being written runs, in one call of its function.
        self.cost = 1  # How many calls such a call makes.

    def type(self, depth: int = 2) -> Type:
        dice = self.dice
        if depth > 0 and dice.chance(0.25):
            return tuple(self.type(depth - 1) for _ in range(dice.pick([1, 2, 2, 3, 4, 5])))
        choices: list[Type] = [SMALL, SMALL, 30_000, 30_000, LARGEST, "bool", "list", "any"]
        return dice.pick(choices)

    @contextmanager
    def binding(self, names: dict[str, Type]) -> Iterator[None]:
        outer, self.variables = self.variables, {**self.variables, **names}
        yield
        self.variables = outer

    def expression(self, type: Type, depth: int) -> str:
        if depth <= 0:
            return (self.dice.chance(0.8) and self.variable(type, 0)) or self.construct(type, 0)
        return self.dice.produce(self.productions(type), self, type, depth - 1)

    def variable(self, wanted: Type, depth: int) -> str | None:
        """A variable, or an element of one."""
        places = list(self.variables.items())
        for text, type in places:
            if isinstance(type, tuple):
                places += [(f"{text}[{index}]", each) for index, each in enumerate(type)]
        choices = [text for text, type in places if fits(type, wanted)]
        return self.dice.recent(choices) if choices else None

    def construct(self, type: Type, depth: int) -> str:
        dice = self.dice
        if isinstance(type, int):
            if type == LARGEST and dice.chance(0.7):
                return str(dice.edge(31))
            return str(dice.between(-type, type) if dice.chance(0.3) else dice.between(-2, 5))
        if isinstance(type, tuple):
            return tuple_of([self.expression(each, depth) for each in type])
        if type == "list":
            return self.construct((SMALL, "list"), depth) if dice.chance(0.6) else "false"
        if type == "any":
            return self.expression(self.type(1), depth)
        return dice.pick(["true", "false"])

    def call(self, function: Function, depth: int, count: str = "") -> str:
        self.cost += self.repeats * function.cost
        depth = depth if len(function.params) < 4 else min(depth, self.dice.between(0, 1))
        args = [bare(self.expression(type, depth)) for type in function.params]
        if function.counts:
            args[0] = count or str(self.dice.between(function.counts // 4, function.counts))
        return f"{function.name}({', '.join(args)})"
