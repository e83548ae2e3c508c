"""Walking over forms without naming each one.

These recurse through plain Python calls and list comprehensions only. Recursion through a
generator or `map` uses the C stack, which Python 3.12 and later limit whatever we ask.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

from pyrsistent import pmap, pvector

from languages.kit.context import here
from languages.kit.forms import Form
from languages.kit.grammar import Language, declared_hints, mentioned_forms
from languages.kit.methods import VECTOR, Field, construction, define

F = TypeVar("F", bound=Form)


class Traversal:
    """The walks that go into the fields for which `follows(form's class, field's name)` holds."""

    def __init__(self, follows: Callable[[type[Form], str], bool]) -> None:
        self.listers = Walkers(lister, follows)
        self.mappers = Walkers(mapper, follows)

    def children(self, form: Form) -> list[Any]:
        """The forms directly inside this one, in the order of its fields."""
        lister = self.listers[type(form)]
        return lister(form) if lister else []

    def descendants(self, form: Form) -> Iterator[Any]:
        """This form and every form inside it, parents first."""
        waiting, listers = [form], self.listers
        while waiting:
            yield (form := waiting.pop())
            if lister := listers[type(form)]:
                waiting += lister(form)[::-1]

    def map_children(self, form: F, change: Callable[..., Any], *context: Any) -> F:
        """Replace each child by `change(child, *context)`: the default case of a top-down pass.

        In a sequence, a child may be replaced by a list of any length. If nothing changes, the
        result is the form itself. Forms that `change` builds inherit the position of the child.
        """
        mapper = self.mappers[type(form)]
        if mapper:
            form = mapper(form, with_context(change, context) if context else change)
        return form


def with_context(change: Callable[..., Any], context: tuple[Any, ...]) -> Callable[[Any], Any]:
    if len(context) == 1:  # Worth a case of its own, as a call with `*` uses the C stack.
        return lambda child: change(child, context[0])
    return lambda child: change(child, *context)


class Walkers(dict[type, Callable[..., Any] | None]):
    """For each class of form, a function written for its fields; or None, if it is a leaf."""

    def __init__(self, write: Callable[..., Any], follows: Callable[[Any, str], bool]) -> None:
        self.write, self.follows = write, follows

    def __missing__(self, form: type) -> Callable[..., Any] | None:
        holding = child_fields(form) if issubclass(form, Form) else ()
        names = tuple(name for name in holding if self.follows(form, name))
        self[form] = self.write(form, names) if names else None
        return self[form]


@cache
def child_fields(form: type[Form]) -> tuple[str, ...]:
    return tuple(name for name, hint in declared_hints(form).items() if mentioned_forms(hint))


def fields_named(form: type[Form], names: tuple[str, ...]) -> list[Field]:
    return [each for each in form.declared if each.name in names]


# What is done with a field that holds one form, a sequence of them, or a table.
LIST_FIELD = {
    "": "if form.{0} is not None: found.append(form.{0})",
    "Sequence": "found += form.{0} or ()",
    "Mapping": "found += [form.{0}[key] for key in sorted(form.{0} or ())]",
}
MAP_FIELD = {
    "": "here.at = {0}_.at or at; {0}_ = change({0}_)",
    "Sequence": "{0}_ = map_sequence({0}_, change)",
    "Mapping": "{0}_ = map_table({0}_, change)",
}


@cache
def lister(form: type[Form], names: tuple[str, ...]) -> Any:
    steps = [LIST_FIELD[each.collection].format(each.name) for each in fields_named(form, names)]
    return define(form, "\n ".join(["def lister(form):", "found = []", *steps, "return found"]))


@cache
def mapper(form: type[Form], names: tuple[str, ...]) -> Any:
    lines = ["def mapper(form, change):", "at = form.at"]
    for each in fields_named(form, names):
        step = MAP_FIELD[each.collection].format(each.name)
        lines += [f"{each.name}_ = form.{each.name}", f"if {each.name}_ is not None: {step}"]
    lines += [
        "here.at = at",
        f"if {' and '.join(f'{name}_ is form.{name}' for name in names)}: return form",
        construction(form, lambda name: f"{name}_" if name in names else f"form.{name}"),
    ]
    return define(form, "\n ".join(lines), map_sequence=map_sequence, map_table=map_table)


def map_sequence(forms: Any, change: Callable[[Any], Any]) -> Any:
    result: list[Any] = []
    changed = False
    for old in forms:
        here.at = old.at
        new = change(old)
        if new is old:
            result.append(old)
            continue
        changed = True
        if type(new) is list or type(new) is VECTOR:
            result += new
        else:
            result.append(new)
    return pvector(result) if changed else forms


def map_table(forms: Any, change: Callable[[Any], Any]) -> Any:
    result = {key: change(forms[key]) for key in sorted(forms)}
    return forms if all(new is forms[key] for key, new in result.items()) else pmap(result)


EVERY_FIELD = Traversal(lambda form, name: True)
children, descendants = EVERY_FIELD.children, EVERY_FIELD.descendants
map_children = EVERY_FIELD.map_children


def routes_to(language: Language, wanted: set[type[Form]]) -> Traversal:
    """Goes into only those fields below which a wanted form can occur."""
    holds = language.contents
    leads = set(wanted)
    while more := {
        form
        for form, fields in holds.items()
        if form not in leads and any(leads & inside for inside in fields.values())
    }:
        leads |= more
    return Traversal(lambda form, name: form in leads and bool(leads & holds[form][name]))
