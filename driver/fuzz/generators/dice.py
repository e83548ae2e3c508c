"""The random choices that every generator makes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")
# Ways to write something, each with its weight. One that does not apply gives `None`.
Productions = Mapping[Callable[..., T | None], float]


class Dice:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.taste: dict[object, float] = {}
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def recent(self, choices: Sequence[T]) -> T:
        """Favours the last choices, so that what was just computed gets used."""
        return self.pick(choices[-4:] if self.chance(0.5) else choices)

    def shuffled(self, choices: Sequence[T]) -> list[T]:
        return self.random.sample(choices, len(choices))

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def produce(self, productions: Productions[T], *args: Any) -> T:
        """The result of a production that applies.

        Each program has its own taste: it all but leaves out some productions and dwells on
        others. A fault that needs one feature three times over, or another absent, is then met
        far sooner than in programs that all have a little of everything.
        """
        for each in productions:
            if each not in self.taste:
                self.taste[each] = self.pick([1, 1, 1, 0.05, 0.05, 4])
        left = {each: weight * self.taste[each] for each, weight in productions.items()}
        while True:
            (chosen,) = self.random.choices(list(left), list(left.values()))
            if (result := chosen(*args)) is not None:
                return result
            del left[chosen]

    def edge(self, bits: int) -> int:
        """A signed number of that width, beside a power of two: where encodings change."""
        power = self.pick([bits - 1, bits - 1, 7, 8, 11, 12, 15, 16, self.between(1, bits - 1)])
        number = self.pick([1, -1]) * (1 << power) + self.pick([0, 0, -1, 1])
        return max(-(1 << bits - 1), min(number, (1 << bits - 1) - 1))


def bare(expression: str) -> str:
    """Without the parentheses that enclose all of it, unless they also enclose a comma."""
    if not expression.startswith("("):
        return expression
    depth = 0
    for index, character in enumerate(expression):
        depth += (character in "({") - (character in ")}")
        if depth == 0:
            return expression[1:-1] if index == len(expression) - 1 else expression
        if depth == 1 and character == ",":
            break
    return expression
