"""Give each variable a name of its own, so that later passes need not know about scopes.

    int x = 1;                       int x.2 = 1;
    { int x = 2; f(x); }      =>     { int x.3 = 2; f.1(x.3); }
    return x;                        return x.2;

What the program does not export is renamed too, or its `memset` would take the C library's place.
"""

from __future__ import annotations

from typing import Any

from languages.c import LabelledC, UniqueC
from languages.c import forms as c
from languages.c.traversal import map_parts
from languages.kit import fresh, transform


@transform(LabelledC, UniqueC)
def uniquify(unit: c.Unit) -> c.Unit:
    symbols = {each.name: fresh(each.name) for each in unit.definitions if not each.exported}
    names: dict[str, str] = {}
    hidden: list[tuple[str, str]] = []  # What each declaration in an open scope took the place of.

    def declare(variable: c.Var) -> None:
        hidden.append((variable.name, names.get(variable.name, "")))
        names[variable.name] = fresh(variable.name)

    def rename(form: Any) -> Any:
        match form:
            case c.Var(name, own, align):
                return c.Var(names[name], own, align)
            case c.Declare(variable) | c.Static(variable):
                declare(variable)  # Its scope includes its own initializer.
            case c.Block():
                outer = len(hidden)
                block = map_parts(form, rename)
                while len(hidden) > outer:
                    names.update([hidden.pop()])
                return block
            case c.Global(name) | c.Definition(name) | c.Function(name):
                for param in getattr(form, "params", ()):
                    declare(param)
                form = form.set(name=symbols[name]) if name in symbols else form
        return map_parts(form, rename)

    return map_parts(unit, rename)
