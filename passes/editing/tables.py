"""Tables of constants that a pass adds to a program."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from languages.blocks import forms as b
from languages.blocks.naming import highest_number
from languages.blocks.types import SIZE, type_of
from languages.kit import fresh
from languages.kit.context import with_local_names
from languages.kit.shares import with_functions
from passes.analysis.numbers.intervals import WHOLE, within


class Tables:
    """Those of one function."""

    def __init__(self, owner: str, purpose: str) -> None:
        self.owner, self.purpose = owner, purpose
        self.data: dict[tuple[b.Atom, ...], b.Data] = {}

    def look_up(self, entries: Sequence[Any], row: b.Atom) -> b.Load:
        kind, key = narrowest(entries), tuple(entries)
        size = SIZE[kind]
        if key not in self.data:
            # Only a number ends the name of a local table that has become data, so none clashes.
            name, piece = f"{self.owner}.{fresh(self.purpose)}.values", b.Values(0, kind, entries)
            self.data[key] = b.Data(name, size * len(entries), size, [piece], readonly=True)
        return b.Load(kind, b.Address(b.Symbol(self.data[key].name), 0, row, size))


def with_tables(
    unit: b.Unit, purpose: str, change: Callable[[b.Function, Tables], b.Function]
) -> b.Unit:
    """Change each function, and keep the tables that it makes."""
    tables = {function.name: Tables(function.name, purpose) for function in unit.functions}
    functions = [
        with_local_names(function, lambda own: change(own, tables[own.name]), highest_number)
        for function in unit.functions
    ]
    unit, data = (
        with_functions(unit, functions),
        [x for each in tables.values() for x in each.data.values()],
    )
    return unit.set(data=[*unit.data, *data]) if data else unit


def narrowest(entries: Sequence[b.Atom]) -> b.Kind:
    numbers = [each.value for each in entries if type(each) is b.Int and each.type == "i32"]
    kinds: list[b.Kind] = ["i8", "u8", "i16", "u16"] if len(numbers) == len(entries) else []
    fitting = (kind for kind in kinds if within((min(numbers), max(numbers)), WHOLE[kind]))
    return next(fitting, type_of(entries[0]))
