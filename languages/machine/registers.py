"""The registers of an interpreted machine. Each holds bits, as an unsigned integer, or is unset."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from languages.execution.code import define
from languages.execution.faults import UNSET
from languages.machine.target import Target

Spoiler = Callable[[list[Any]], None]  # Unsets some of the cells.


class Registers:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.numbers: dict[str, int] = {}
        self.cells: list[Any] = []

    def number(self, name: str) -> int:
        """A register gets a cell when it first turns up, since each call copies all the cells."""
        if name not in self.numbers:
            self.numbers[name] = len(self.cells)
            self.cells.append(UNSET)
        return self.numbers[name]

    def read(self, name: str) -> Any:
        whole, first_bit = self.target.views.get(name, (name, 0))
        bits = self.cells[self.number(whole)]
        return bits if bits is UNSET else bits >> first_bit

    def write(self, name: str, bits: Any) -> None:
        whole, _ = self.target.views.get(name, (name, 0))
        self.cells[self.number(whole)] = bits

    def by_name(self) -> dict[str, Any]:
        return dict(zip(self.numbers, self.cells, strict=True))

    def spoiler(self, convention: str, passed: Sequence[str]) -> Spoiler:
        """What a call or a return does: unset every register that is neither saved nor passed."""
        target = self.target
        kept = [*target.conventions[convention].saved, target.stack_pointer, *passed]
        kept += [target.heap_pointer] * (convention == "tail")
        return keeping_only(frozenset(map(self.number, kept)))


@cache
def keeping_only(numbers: frozenset[int]) -> Spoiler:
    """Spelled out, as it runs twice for each call."""
    kept = ", ".join(f"cells[{number}]" for number in sorted(numbers))
    body = f"values = {kept}; cells[:] = [UNSET] * len(cells); {kept} = values"
    spoil: Spoiler = define(f"def defined(cells): {body}", {})
    return spoil
