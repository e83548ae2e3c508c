"""What the generator knows about the values and functions that it has written."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from driver.fuzz.generators.dice import bare

LARGEST = (1 << 30) - 1
# An `int` is a number of about that size at most, a tuple holds its elements' types, and a list is
# `false` or a pair of a small number and a list.
Type = int | Literal["bool", "list", "any"] | tuple["Type", ...]
SMALL = 100


class Function(NamedTuple):
    name: str
    params: Sequence[Type]
    result: Type
    counts: int = 0  # If it calls itself, the most that its first parameter counts down from.
    cost: int = 1  # About how many calls a call makes.


def fits(type: Type, wanted: Type) -> bool:
    if isinstance(type, int) and isinstance(wanted, int):
        return type <= wanted
    if isinstance(type, tuple) and isinstance(wanted, tuple):
        return len(type) == len(wanted) and all(map(fits, type, wanted))
    return wanted in (type, "any")


def tuple_of(elements: Sequence[str]) -> str:
    return f"({', '.join(map(bare, elements))}{',' * (len(elements) == 1)})"
