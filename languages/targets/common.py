"""Operands and meanings that the instruction tables of unlike machines have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from languages.blocks.arithmetic import comparison, lanewise, operation
from languages.blocks.forms import Kind, Type
from languages.blocks.types import SIZE, VECTOR_OF
from languages.machine.forms import Reg
from languages.machine.opcodes import Rule

Lanes = Sequence[int]
INTEGER_ELEMENTS: tuple[Kind, ...] = ("i8", "i16", "i32", "i64")
FLOAT_ELEMENTS: tuple[Kind, ...] = ("f32", "f64")

READS_FLAGS, SETS_FLAGS = [(Reg("flags"), Rule(None))], [(Reg("flags"), Rule(None).written)]


def operations(ops: Sequence[str], types: Sequence[Type]) -> frozenset[tuple[str, str, str]]:
    """Each operation on each type, as a target's `lacks` lists them."""
    return frozenset((op, type, type) for op in ops for type in types)


def within(numbers: range) -> Rule:
    return Rule("i32", immediate=numbers.__contains__)


def shift(op: str, type: Type) -> Callable[[int, int], int]:
    """The meaning of a shift that looks only at the low bits of its count."""
    by_less_than_width, bits = operation(op, type), 8 * SIZE[type]
    return lambda value, count: by_less_than_width(value, count % bits)


def choice(holds: Callable[[Any], bool]) -> Callable[..., Any]:
    """The meaning of a move that happens only if a condition holds of the flags."""
    return lambda old, new, flags: new if holds(flags) else old


def with_lane(lanes: Lanes, value: int, index: int) -> Lanes:
    return [*lanes[:index], value, *lanes[index + 1 :]]


def lane_masks(test: str, element: str) -> Callable[[Lanes, Lanes], Lanes]:
    """The meaning of a comparison that gives all ones or all zeros in each lane."""
    holds = comparison(test, element)
    return lanewise(lambda a, b: -holds(a, b))


def filling(element: Kind, size: int) -> Any:
    """The vector of so many bytes."""
    return VECTOR_OF[element, size // SIZE[element]]


def bits_of(element: Kind) -> Kind:
    """The integer of an element's size."""
    return INTEGER_ELEMENTS[SIZE[element].bit_length() - 1]


def in_turn(half: int, count: int, left: Lanes, right: Lanes) -> Lanes:
    """Within each `count` lanes, one of `left` and one of `right`, from that half of them."""
    places = [at for at in range(len(left)) if 2 * (at % count) // count == half]
    return [each[at] for at in places for each in (left, right)]
