"""Globals, functions and `main`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from driver.fuzz.generators.c_family.expressions import (
    argument,
    initializer,
    literal,
    value,
)
from driver.fuzz.generators.c_family.model import (
    INT,
    Array,
    Function,
    Record,
    Scalar,
    Variable,
    is_floating,
    is_integer,
    parts,
)
from driver.fuzz.generators.c_family.statements import call_statement, statement
from driver.fuzz.generators.c_family.variables import (
    array_type,
    declare,
    declare_bounded,
    fill,
    observe,
    observing,
)
from driver.fuzz.generators.c_family.writer import Writer
from driver.fuzz.generators.dice import bare

DEEPEST_RECURSION = 5


def general_program(w: Writer, size: int) -> None:
    dice = w.dice
    for _ in range(dice.between(1, 2 + min(size // 6, 8))):
        define_global(w)
    count = dice.between(0, 1 + size // 7)
    for _ in range(count):
        define_function(w, dice.between(0, max(1, size // count)))
    define_main(w, max(1, size // 2 if count else size))


def define_global(w: Writer) -> None:
    dice, name = w.dice, w.dice.name("g")
    type = array_type(w) if dice.chance(0.55) else w.element_type()
    constant = dice.chance(0.12)
    text = w.qualifiers(of_function=False) + "const " * constant + w.declaration(type, name)
    if constant or dice.chance(0.6):
        text += f" = {initializer(w, type, constant=True)}"
    w.emit(f"{text};")
    w.add(Variable(name, type, writable=not constant, shared=True))


def parameters(w: Writer) -> list[Variable]:
    """Several pointers often have one type, so that a caller may pass one array for both."""
    dice, params = w.dice, []
    types = [t for v in w.scope.variables if v.writable for t in parts(v.type, in_unions=False)]
    arrays = dice.shuffled([type for type in types if isinstance(type, Array)])[:2]
    for _ in range(dice.pick([0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 10, 19])):
        name = dice.name("p")
        if arrays and dice.chance(0.35):
            array = dice.pick(arrays)
            length = max(1, array.length - dice.pick([0, 0, 2]))
            params.append(Variable(name, Array(array.element, length, pointer=True), shared=True))
        elif dice.chance(0.15):
            params.append(Variable(name, INT, writable=False, span=range(w.extent)))
        else:
            params.append(Variable(name, w.element_type()))
    return params


def signature(w: Writer) -> Function:
    dice, name = w.dice, w.dice.name("f")
    if w.scope.functions and dice.chance(0.2):  # Twins, for one pointer to point to either.
        return replace(dice.pick(w.scope.functions), name=name)
    pure = dice.chance(0.45)
    result = w.element_type() if pure or dice.chance(0.65) else None
    return Function(name, tuple(parameters(w)), result, pure)


def heading(w: Writer, function: Function) -> str:
    params = ", ".join(w.declaration(each.type, each.name) for each in function.params)
    name = f"{function.name}({params or w.no_parameters})"
    return w.declaration(function.result or Scalar("void"), name)


@contextmanager
def function_body(w: Writer, function: Function, prefix: str = "") -> Iterator[None]:
    w.lines.append("")
    w.cost = 0
    with w.block(prefix + heading(w, function)):
        w.scope.pure, w.scope.result = function.pure, function.result
        for param in function.params:
            w.add(param)
        yield


def define_function(w: Writer, size: int) -> None:
    function, calls = signature(w), 1
    if recursive := w.dice.chance(0.3):
        depth = Variable(w.dice.name("n"), INT, writable=False, span=range(DEEPEST_RECURSION + 1))
        function = replace(function, params=(depth, *function.params))
    with function_body(w, function, w.qualifiers(of_function=True)):
        w.scope.exits, w.fuel = (("return",),), size // 2 if recursive else size
        if recursive:
            w.scope.repeats = calls = 15
            base = f" {value(w, function.result, 1)}" if function.result else ""
            w.emit(f"if ({depth.name} < 2) return{base};")
        while w.fuel > 0:
            statement(w)
        if not function.pure:
            for variable in w.scope.variables:
                if not variable.shared and variable.writable and w.dice.chance(0.4):
                    observe(w, variable)
        if not (recursive and recur(w, function)) and function.result:
            w.emit(f"return {summary(w, function)};")
    w.scope.functions += (replace(function, cost=w.cost + calls),)


def summary(w: Writer, function: Function) -> str:
    """A result that depends on most parameters and variables, and on their order."""
    assert function.result
    if isinstance(function.result, Record):
        return value(w, function.result)
    scalars = [v for v in w.scope.variables if v.name in w.scope.own and w.dice.chance(0.85)]
    terms = [
        f"{each.name} * {index + 2}"
        for index, each in enumerate(scalars)
        if is_integer(each.type) or (is_floating(each.type) and is_floating(function.result))
    ]
    return " + ".join([*terms, f"({w.number(function.result, 1)})"])


def recur(w: Writer, function: Function) -> bool:
    """End with one or two calls of the function itself, in tail position or nearly."""
    dice, (depth, *params) = w.dice, function.params

    def again(smaller: str) -> str | None:
        args = [argument(w, param, dice.between(0, 1)) for param in params]
        text = ", ".join([f"{depth.name} {smaller}", *filter(None, args)])
        return None if None in args else f"{function.name}({text})"

    first, second = again("- 1"), again(dice.pick(["- 2", "/ 2"]))
    if not first or not second:
        return False
    if function.result is None:
        w.emit(*[f"{first};", f"{second};"][: dice.between(1, 2)])
    elif isinstance(function.result, Record) or dice.chance(0.3):
        w.emit(f"return {first};")
    elif function.pure:
        other = second if dice.chance(0.5) else f"({summary(w, function)})"
        left, right = dice.shuffled([first, other])
        w.emit(f"return {left} {dice.pick('++-*')} {right};")
    else:
        declare(w, function.result, first)
        w.emit(f"return {summary(w, function)};")
    return True


def define_main(w: Writer, size: int) -> None:
    dice, globals = w.dice, w.scope.variables
    with function_body(w, Function("main", (), INT, pure=False)):
        w.scope.own = tuple(each.name for each in globals)  # Not to be shadowed: they are printed.
        with observing(w):
            for _ in range(dice.between(1, 3)):
                number = dice.pick([dice.between(-9, 9), dice.between(-999, 999), dice.edge(32)])
                declare(w, w.scalar_type() if dice.chance(0.3) else INT, w.unknown(number))
            if dice.chance(0.6):
                span = range(w.extent + 1)
                declare_bounded(w, span, w.unknown(dice.pick([*span, *span[-3:]])))
            for each in globals:
                if isinstance(each.type, Array) and each.writable and dice.chance(0.7):
                    fill(w, each.name, each.type)
            uncalled, w.fuel = dice.shuffled(w.scope.functions), size
            while w.fuel > 0 or uncalled:
                if uncalled and (w.fuel <= 0 or dice.chance(0.4)):
                    call_statement(w, uncalled.pop())
                else:
                    statement(w)
        status = bare(w.integer(1)) if dice.chance(0.5) else literal(w)
        for each in globals:
            if each.writable:
                observe(w, each)
        w.emit(f"return {status};")
