"""What a running pass knows without being told: its target, its place, and the next fresh name.

All of it is read from the program when the pass starts and written back when it ends, so a pass
stays a pure function of its program.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from languages.kit.forms import Position, Program


class Here:
    __slots__ = ("at", "counter", "cpu", "target")

    def __init__(self) -> None:
        self.at: Position | None = None  # Every new form inherits this source position.
        self.target = ""
        self.cpu = ""
        self.counter = 0


here = Here()


def fresh(hint: str = "tmp") -> str:
    """A name that the program has not used: `fresh("x")` and `fresh("x.3")` give, say, `x.17`."""
    here.counter += 1
    return f"{hint.partition('.')[0]}.{here.counter}"


def run_in_context(function: Callable[[Any], Any], program: Program) -> Any:
    """Run a pass, and hand the program's target and counter on to its result."""
    here.at, here.target, here.cpu = None, program.target, program.cpu
    here.counter = program.counter
    result = function(program)
    here.at = None
    if not hasattr(result, "counter"):
        return result  # Not a program at all: the checker says so.
    carried = (program.target, program.cpu, max(here.counter, result.counter))
    if (result.target, result.cpu, result.counter) == carried:
        return result
    return result.set(target=carried[0], cpu=carried[1], counter=carried[2])
