"""The methods of each form, written out for its own fields. For `Not(operand)`:

    def __new__(cls, operand, *, at=None):
        new = allocate(Draft)
        new.operand = operand
        new.at = at or here.at
        ...

`PClass`'s general methods are twenty times slower. A method is written when it is first called,
so a form that a command does not use costs nothing at start-up.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from pyrsistent import pmap, pvector

from languages.kit.context import here

VECTOR: Any = type(pvector())
MAP: Any = type(pmap())
REQUIRED: Any = object()


class Field(NamedTuple):
    name: str
    annotation: str
    default: Any
    keyword_only: bool

    @property
    def collection(self) -> str:
        """The kind that it holds, "Sequence" or "Mapping", if any."""
        origin = self.annotation.partition("[")[0]
        return origin if origin in ("Sequence", "Mapping") else ""


def construction(form: Any, value_of: Callable[[str], str]) -> str:
    """The statements that make and return a form, given the expression for each of its fields.

    It is filled in as a `Draft`, which allows assignment, and frozen by changing its class.
    """
    fields = [f"new.{name} = {value_of(name)}" for name in form.field_names]
    last = [f"new.at = ({value_of('at')}) or here.at", "new.answers = None", "new.__class__ = Form"]
    return "; ".join(["new = allocate(Draft)", *fields, *last, "return new"])


def frozen(form: Any, name: str) -> str:
    """The expression for an argument, with a list or a dict made persistent."""
    collection = next(each.collection for each in form.declared if each.name == name)
    if not collection:
        return name
    kind, freeze = ("VECTOR", "pvector") if collection == "Sequence" else ("MAP", "pmap")
    return f"{name} if {name}.__class__ is {kind} or {name} is None else {freeze}({name})"


def source_of_new(form: Any) -> str:
    parameters = [
        each.name if each.default is REQUIRED else f"{each.name}=defaults[{each.name!r}]"
        for each in form.declared
    ]
    parameters.insert(len(form.__match_args__), "*")
    body = construction(form, lambda name: frozen(form, name))
    return f"def __new__(cls, {', '.join(parameters)}): {body}"


def source_of_set(form: Any) -> str:
    parameters = ", ".join(f"{each.name}=KEEP" for each in form.declared)
    body = construction(
        form, lambda name: f"self.{name} if {name} is KEEP else {frozen(form, name)}"
    )
    return f"def set(self, *, {parameters}): {body}"


def source_of_eq(form: Any) -> str:
    pairs = zip(compared(form, "self"), compared(form, "other"), strict=True)
    same = " and ".join(["other.__class__ is Form", *(f"{a} == {b}" for a, b in pairs)])
    return f"def __eq__(self, other): return self is other or ({same})"


def source_of_hash(form: Any) -> str:
    return f"def __hash__(self): return hash((Form, {', '.join(compared(form, 'self'))}))"


def compared(form: Any, owner: str) -> list[str]:
    """Comparing a float's bits keeps 0.0 apart from -0.0, and makes a NaN equal to itself."""
    floats = [each.name for each in form.declared if each.annotation == "float"]
    return [f"bits({owner}.{n})" if n in floats else f"{owner}.{n}" for n in form.field_names]


@cache
def scope_of(form: Any) -> dict[str, Any]:
    """The names that the code written for a form may use."""
    writable = {"__setattr__": object.__setattr__, "__delattr__": object.__delattr__}
    return {
        "Form": form,
        "Draft": type.__new__(type(form), form.__name__, (form,), {"__slots__": (), **writable}),
        "defaults": {f.name: pvector() if f.default == () else f.default for f in form.declared},
        "allocate": object.__new__,
        "bits": struct.Struct("d").pack,
        "here": here,
        "KEEP": REQUIRED,
        "VECTOR": VECTOR,
        "MAP": MAP,
        "pvector": pvector,
        "pmap": pmap,
    }


def define(form: Any, source: str, **names: Any) -> Any:
    """The one function that this source defines."""
    defined: dict[str, Any] = {}
    exec(source, scope_of(form) | names, defined)
    return defined.popitem()[1]


def unwritten(name: str, source_of: Callable[[Any], str]) -> Callable[..., Any]:
    """Stands in for a method until its first call, and then puts the real one in its place."""

    def first_call(receiver: Any, /, *values: Any, **named: Any) -> Any:
        form = receiver if name == "__new__" else type(receiver)
        setattr(form, name, method := define(form, source_of(form)))
        return method(receiver, *values, **named)

    return first_call


METHODS = {
    "__new__": unwritten("__new__", source_of_new),
    "set": unwritten("set", source_of_set),
    "__eq__": unwritten("__eq__", source_of_eq),
    "__hash__": unwritten("__hash__", source_of_hash),
}
