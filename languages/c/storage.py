"""Which of a function's variables need an address, and so cannot live in a register."""

from __future__ import annotations

from languages.c import forms as c
from languages.c.traversal import all_parts
from languages.c.types import SCALARS
from languages.kit import remembered


@remembered
def in_memory(function: c.Function) -> frozenset[str]:
    """The arrays, structs and volatile variables, and all whose address is taken."""
    found = set()
    for form in all_parts(function):
        kind = type(form)
        if kind is c.Var:
            if not isinstance(form.type, SCALARS) or "volatile" in form.type.qualifiers:
                found.add(form.name)
        elif kind is c.AddressOf or kind is c.Address:
            place = form.place if kind is c.AddressOf else form.variable
            if type(place) is c.Var:
                found.add(place.name)
    return frozenset(found)
