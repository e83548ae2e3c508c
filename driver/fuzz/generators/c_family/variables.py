"""Declaring variables, and making what they hold show in the output."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from driver.fuzz.generators.c_family.expressions import initializer, value
from driver.fuzz.generators.c_family.model import (
    INT,
    Array,
    Record,
    Scalar,
    Type,
    Variable,
    is_floating,
    is_integer,
    scalars_in,
)
from driver.fuzz.generators.c_family.writer import Writer


def array_type(w: Writer) -> Array:
    dice, element = w.dice, w.element_type()
    if not isinstance(element, Scalar):
        return Array(element, dice.between(1, 4))
    row = Array(element, w.extent + dice.pick([0, 0, 0, 1, 3]))
    if dice.chance(0.6):
        return row if dice.chance(0.85) else Array(element, dice.between(1, 4))
    matrix = Array(row, w.extent if w.extent <= 12 else dice.between(2, 5))
    return Array(matrix, dice.between(2, 4)) if w.extent <= 5 and dice.chance(0.3) else matrix


def declare(w: Writer, type: Type, text: str | None = None) -> Variable:
    """A local variable that starts as `text`, or as anything."""
    name = w.dice.name("v") if text else w.new_name("a" if isinstance(type, Array) else "v")
    if not isinstance(type, Array):
        w.emit(f"{w.declaration(type, name)} = {text or value(w, type)};")
    elif isinstance(type.element, Record) or w.dice.chance(0.5):
        w.emit(f"{w.declaration(type, name)} = {initializer(w, type, constant=False)};")
    else:
        w.emit(f"{w.declaration(type, name)};")
        fill(w, name, type)
    return w.add(Variable(name, type))


def declare_bounded(w: Writer, span: range, text: str) -> Variable:
    w.emit(f"int {(name := w.dice.name('n'))} = {text};")
    return w.add(Variable(name, INT, writable=False, span=span))


def each_scalar(w: Writer, text: str, type: Type, visit: Callable[[str, Scalar], None]) -> None:
    match type:
        case Scalar():
            visit(text, type)
        case Array(element, 1):
            each_scalar(w, f"{text}[0]", element, visit)
        case Array(element, length):
            counter = w.dice.name("i")
            with w.loop(counter, "0", f"{counter} < {length}", 1):
                w.scope.repeats *= length
                w.add(Variable(counter, INT, writable=False, span=range(length)))
                each_scalar(w, f"{text}[{counter}]", element, visit)
        case Record(_, fields):
            for name, field in fields[: 1 if type.is_union else None]:
                each_scalar(w, f"{text}.{name}", field, visit)


def fill(w: Writer, name: str, type: Type) -> None:
    """Give the elements values that differ, so that it matters which one is read."""

    def assign(text: str, _: Scalar) -> None:
        counters = [each.name for each in w.scope.variables if each.span][-3:]
        terms = [f"{counter} * {w.dice.between(2, 40)}" for counter in counters]
        w.emit(f"{text} = {' + '.join([*terms, w.integer(0)])} - {w.dice.between(0, 50)};")

    each_scalar(w, name, type, assign)


def observe(w: Writer, variable: Variable) -> None:
    """Print it; or, where printing is too much or not allowed, mix it into another variable."""

    def mix(text: str, type: Scalar) -> None:
        if found := w.place(is_floating if type.floating else is_integer, "write", 0):
            w.emit(f"{found[0]} = {found[0]}{' * 3' * (not type.floating)} + {text};")

    if w.can_repeat(scalars_in(variable.type)):
        quiet = w.scope.pure or w.scope.repeats > 8
        each_scalar(w, variable.name, variable.type, mix if quiet else w.print)


@contextmanager
def observing(w: Writer) -> Iterator[None]:
    """Observes most of what is declared inside. The rest is dead code, which matters too."""
    outer = w.scope.variables
    yield
    for variable in reversed(w.scope.variables):
        if variable not in outer and variable.writable and w.dice.chance(0.85):
            w.hide(variable.name)
            observe(w, variable)
