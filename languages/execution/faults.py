"""The ways in which an interpreted program stops early, and the value that was never set."""

from __future__ import annotations

from typing import Any, Literal, NoReturn

from languages.kit import Form

# "fault" is undefined behaviour in a source program, and a pass's mistake in any later one.
Ending = Literal["exit", "fault", "step limit", "exhausted", "unsupported"]


class Stop(Exception):
    ending: Ending
    status = 1
    form: Form | None = None  # What was running; the engine fills it in.


class Exit(Stop):
    """The program ends itself; `message` is a run-time error's text, for standard error."""

    ending = "exit"

    def __init__(self, status: int, message: str = "") -> None:
        super().__init__(message)
        self.status = status


class Fault(Stop):
    ending = "fault"


class StepLimit(Stop):
    ending = "step limit"


class Exhausted(Stop):
    """The stack or the heap is full: "stack exhausted" or "out of memory"."""

    ending = "exhausted"
    status = 5


class Unsupported(Stop):
    """The program calls a library function that the interpreters lack."""

    ending = "unsupported"


class UnsetUse(Fault):
    """Arithmetic catches this and passes `UNSET` on; anywhere else it is a fault."""


class Unset:
    """What a variable, a register or memory holds before it is written. It can only be copied."""

    def refuse(self, *_: object) -> NoReturn:
        raise UnsetUse("a value is used that was never set")

    def __repr__(self) -> str:
        return "unset"

    __hash__ = refuse


for name in (
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
):
    setattr(Unset, f"__{name}__", Unset.refuse)
    setattr(Unset, f"__r{name}__", Unset.refuse)
for name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "invert", "abs"):
    setattr(Unset, f"__{name}__", Unset.refuse)
for name in ("bool", "index", "int", "float", "iter", "getitem"):
    setattr(Unset, f"__{name}__", Unset.refuse)

UNSET: Any = Unset()
