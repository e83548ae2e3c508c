"""Walking over forms without naming each one.

These recurse through plain Python calls and list comprehensions only. Recursion through a
generator or `map` uses the C stack, which Python 3.12 and later limit whatever we ask.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

from languages.kit.context import here
from languages.kit.forms import MAP, VECTOR, Form
from languages.kit.grammar import Language, declared_hints, mentioned_forms

F = TypeVar("F", bound=Form)


@cache
def child_fields(form: type[Form]) -> tuple[str, ...]:
    return tuple(name for name, hint in declared_hints(form).items() if mentioned_forms(hint))


def children(form: Form) -> list[Any]:
    """The forms directly inside this one, in the order of its fields."""
    found: list[Any] = []
    for name in child_fields(type(form)):
        value = getattr(form, name)
        if type(value) is VECTOR:
            found += value
        elif type(value) is MAP:
            found += [value[key] for key in sorted(value)]
        elif value is not None:
            found.append(value)
    return found


def descendants(form: Form) -> Iterator[Any]:
    """This form and every form inside it, parents first."""
    waiting = [form]
    while waiting:
        form = waiting.pop()
        yield form
        if isinstance(form, Form):
            waiting += reversed(children(form))


def map_children(form: F, change: Callable[..., Any], *context: Any) -> F:
    """Replace each child by `change(child, *context)`: the default case of a top-down pass.

    In a sequence, a child may be replaced by a list of any length. If nothing changes, the result
    is the form itself. Forms that `change` builds inherit the position of the child.
    """
    return map_fields(form, child_fields(type(form)), change, context)


def map_fields(
    form: F, names: tuple[str, ...], change: Callable[..., Any], context: tuple[Any, ...] = ()
) -> F:
    changes = {}
    for name in names:
        old = getattr(form, name)
        if old is None:
            continue
        if type(old) is VECTOR:
            new = map_sequence(old, change, context)
        elif type(old) is MAP:
            new = {key: change(old[key], *context) for key in sorted(old)}
        else:
            here.at = old.at or form.at
            new = change(old, *context) if context else change(old)
        if new is not old:
            changes[name] = new
    here.at = form.at
    return form.set(**changes) if changes else form


def map_sequence(forms: Any, change: Callable[..., Any], context: tuple[Any, ...]) -> Any:
    result: list[Any] = []
    changed = False
    for old in forms:
        here.at = old.at
        new = change(old, *context) if context else change(old)
        if new is old:
            result.append(old)
            continue
        changed = True
        if type(new) is list or type(new) is VECTOR:
            result += new
        else:
            result.append(new)
    return result if changed else forms


def routes_to(language: Language, wanted: set[type[Form]]) -> dict[type, tuple[str, ...]]:
    """For each form, the fields below which a wanted form can occur. The rest need no visit."""
    holds = {
        form: {name: set(language.forms_in(hint)) for name, hint in language.fields(form).items()}
        for form in language.forms
    }
    leads = set(wanted)
    while more := {
        form
        for form, fields in holds.items()
        if form not in leads and any(leads & inside for inside in fields.values())
    }:
        leads |= more
    return {
        form: tuple(name for name, inside in holds[form].items() if leads & inside)
        for form in leads
    }
