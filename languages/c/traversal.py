"""The kit's traversals, but stopping at types: no pass looks for anything inside one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from languages.c import forms as c
from languages.kit import Form
from languages.kit.forms import VECTOR
from languages.kit.traversal import child_fields, map_fields

F = TypeVar("F", bound=Form)


class PartFields(dict[type, tuple[str, ...]]):
    def __init__(self, *, keep: Callable[[str], bool]) -> None:
        self.keep = keep

    def __missing__(self, form: type) -> tuple[str, ...]:
        self[form] = tuple(name for name in child_fields(form) if self.keep(name))
        return self[form]


PARTS = PartFields(keep=lambda name: name not in ("type", "result", "layouts"))
STATEMENTS = PartFields(keep=lambda name: name in ("body", "then", "otherwise", "step"))


def map_parts(form: F, change: Callable[[Any], Any]) -> F:
    """The form with `change` applied to each expression, statement and initializer in it."""
    names = PARTS[type(form)]
    return map_fields(form, names, change) if names else form


def map_statements(form: F, change: Callable[[Any], Any]) -> F:
    """A function or statement with `change` applied to each statement directly in it."""
    names = STATEMENTS[type(form)]
    return map_fields(form, names, change) if names else form


def parts(form: Form, fields: PartFields = PARTS) -> list[Any]:
    found: list[Any] = []
    for name in fields[type(form)]:
        value = getattr(form, name)
        if type(value) is VECTOR:
            found += value
        elif value is not None:
            found.append(value)
    return found


def all_parts(form: Form) -> list[Any]:
    """The form and every part at any depth inside it, outermost first."""
    found = [form]
    for each in found:
        if PARTS[type(each)]:
            found += parts(each)
    return found


def functions(unit: c.Unit) -> list[c.Function]:
    return [each for each in unit.definitions if isinstance(each, c.Function)]


def map_functions(unit: c.Unit, change: Callable[[c.Function], c.Function]) -> c.Unit:
    return map_parts(unit, lambda each: change(each) if isinstance(each, c.Function) else each)
