"""Define at the top level whatever outlives a call: static variables, strings, and the compound
literals that stand outside functions.

    int f(void) {                        static int calls.3;
        static int calls;         =>     static char string.4[3] = "hi";
        puts("hi");                      int f(void) { puts(string.4); return ++calls.3; }
        return ++calls;
    }
"""

from __future__ import annotations

from typing import Any

from languages.c import LiftedC, TypedC
from languages.c import forms as c
from languages.c.traversal import map_parts
from languages.c.type_rules import type_of
from languages.c.types import is_readonly
from languages.kit import fresh, transform


@transform(TypedC, LiftedC)
def lift_statics(unit: c.Unit) -> c.Unit:
    definitions: list[c.Function | c.Definition] = []
    strings: dict[str, str] = {}

    def lift(form: Any) -> Any:
        kind = type(form)
        if kind is c.Var:
            return c.Global(statics[form.name], form.type) if form.name in statics else form
        if kind is c.String:
            if form.text not in strings:
                strings[form.text] = name = fresh("string")
                definitions.append(c.Definition(name, type_of(form), form, readonly=True))
            return c.Global(strings[form.text], type_of(form))
        if kind is c.Static:
            name = statics[form.variable.name] = fresh(form.variable.name)
            own, init = form.variable.type, map_parts(form, lift).init
            readonly = is_readonly(own)
            definitions.append(c.Definition(name, own, init, False, readonly, form.variable.align))
            return []
        form = map_parts(form, lift)
        if kind is c.CompoundLiteral and isinstance(definition, c.Definition):
            definitions.append(c.Definition(fresh("literal"), form.type, form.init))
            return c.Global(definitions[-1].name, form.type)
        return form

    for definition in unit.definitions:
        statics: dict[str, str] = {}
        definitions.append(lift(definition))
    return unit if len(definitions) == len(unit.definitions) else unit.set(definitions=definitions)
