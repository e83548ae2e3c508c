"""Calling conventions: where arguments and results go, and which registers survive a call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from languages.blocks.forms import Type
from languages.blocks.types import INTEGERS, SIZE, round_up


class Part(NamedTuple):
    """A value, or half of one, in a register or else at `offset` among the stack's arguments.

    A float that travels in general registers has parts of an integer type. The low half is first.
    """

    type: Type
    register: str | None
    offset: int = 0


class Placer:
    """Gives each argument of one call its place: the next register of its bank, else the stack.

    That is all of the rule on x86 and AArch64. Other ABIs refine `place`.
    """

    def __init__(self, convention: Convention, variadic: bool) -> None:
        self.word, self.variadic = convention.word, variadic
        self.integers, self.floats = list(convention.integers), list(convention.floats)
        self.stack_bytes = 0

    def place(self, type: Type, is_extra: bool = False) -> list[Part]:
        """`is_extra` is for the arguments that match a variadic function's `...`."""
        free = self.integers if type in INTEGERS else self.floats
        parts = halves(type, self.word)
        if len(free) < len(parts):
            return self.on_stack(type)
        return [Part(part, free.pop(0)) for part in parts]

    def on_stack(self, type: Type, align: int = 1) -> list[Part]:
        offset = round_up(self.stack_bytes, align)
        self.stack_bytes = offset + round_up(SIZE[type], SIZE[self.word])
        return [Part(type, None, offset)]

    def result(self, type: Type, convention: Convention) -> list[Part]:
        registers = convention.integer_results if type in INTEGERS else [convention.float_result]
        return [Part(*each) for each in zip(halves(type, self.word), registers, strict=False)]


def halves(type: Type, word: Type) -> list[Type]:
    return ["i32", "i32"] if type == "i64" and word == "i32" else [type]


class Convention(NamedTuple):
    word: Type
    integers: Sequence[str]  # Argument registers, in order.
    floats: Sequence[str]
    integer_results: Sequence[str]
    float_result: str
    saved: Sequence[str]  # What a callee gives back as it found it.
    placer: type[Placer] = Placer
    float_count: str = ""  # The register that tells a variadic callee how many floats it got.

    def start(self, variadic: bool = False) -> Placer:
        return self.placer(self, variadic)

    def result(self, type: Type, variadic: bool = False) -> list[Part]:
        return self.start(variadic).result(type, self)
