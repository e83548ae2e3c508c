"""The statements without loops that SysY and C share. A production gives True or `None`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from driver.fuzz.generators.c_family.expressions import (
    COMPARISONS,
    affordable,
    call,
    condition,
    float_operand,
    literal,
    operand,
    value,
)
from driver.fuzz.generators.c_family.model import (
    INT,
    Array,
    Function,
    Type,
    Variable,
    is_floating,
    is_integer,
    is_scalar,
    scalars_in,
)
from driver.fuzz.generators.c_family.variables import array_type, declare, observing
from driver.fuzz.generators.c_family.writer import Writer
from driver.fuzz.generators.dice import Productions

DEEPEST = 5


def statement(w: Writer) -> None:
    w.fuel -= 1
    w.dice.produce(w.statements, w)


def body(w: Writer) -> None:
    """The inside of a block."""
    with observing(w):
        for _ in range(max(1, min(w.fuel, w.dice.between(1, 4)))):
            statement(w)


def can_nest(w: Writer) -> bool:
    return w.fuel > 0 and w.scope.depth < DEEPEST


def local_variable(w: Writer) -> bool:
    declare(w, w.element_type())
    return True


def local_array(w: Writer) -> bool | None:
    if not w.can_repeat(2 * scalars_in(type := array_type(w))):
        return None
    declare(w, type)
    return True


def assignment(w: Writer) -> bool | None:
    if not (found := w.place(lambda type: not isinstance(type, Array), "write")):
        return None
    w.emit(f"{found[0]} = {value(w, found[1], w.dice.between(0, 3))};")
    return True


def update(w: Writer) -> bool | None:
    if not (found := w.place(is_scalar, "write")):
        return None
    target, type = found
    change = w.floating(1) if is_floating(type) else w.integer(w.dice.between(0, 2))
    w.emit(f"{target} = {target} {w.dice.pick('++-*')} {change};")
    return True


def rotation(w: Writer) -> bool | None:
    """In a loop, these become moves that must all happen at once."""
    wanted = is_floating if w.dice.chance(w.float_share) else is_integer
    found = [w.place(wanted, "write", 0) for _ in range(w.dice.between(2, 4))]
    if not found[0]:
        return None
    places = [each[0] for each in found if each]
    first = declare(w, found[0][1], places[0]).name
    w.emit(*[f"{a} = {b};" for a, b in zip(places, [*places[1:], first], strict=True)])
    return True


@contextmanager
def between_loads(w: Writer, place: str, type: Type) -> Iterator[None]:
    """Whether the second load may reuse the first depends on what is written in between."""
    before = declare(w, type, place).name
    yield
    w.emit(f"{before} = {before} * 2 + {place};")


def store_between_loads(w: Writer) -> bool | None:
    arrays = [each for each in w.scope.variables if isinstance(each.type, Array)]
    everything, w.scope.variables = w.scope.variables, tuple(arrays)
    loaded, stored = w.place(is_scalar), w.place(is_scalar, "write")
    w.scope.variables = everything
    if not loaded or not stored:
        return None
    with between_loads(w, *loaded):
        if w.dice.chance(0.6) or not call_statement(w):
            w.emit(f"{stored[0]} = {w.number(stored[1], 1)};")
    return True


def branch(w: Writer) -> bool | None:
    if not can_nest(w):
        return None
    test = condition(w)
    with w.block(f"if ({test})"):
        body(w)
    while w.fuel > 0 and w.dice.chance(0.2):
        with w.block(f"else if ({condition(w)})"):
            body(w)
    if w.dice.chance(0.5):
        with w.block("else"):
            body(w)
    if w.dice.chance(0.2):  # The same test again, whose operands may have changed.
        with w.block(f"if ({test})"):
            body(w)
    return True


def related_tests(w: Writer) -> bool | None:
    """The first test decides the second, or just fails to."""
    if not (found := w.place(is_integer, "write", 0)):
        return None
    dice, subject = w.dice, operand(w)
    known = [each for each in w.scope.variables if each.span and each.span[0] >= 0]
    bound = dice.between(0, 3)
    if known and (counter := dice.recent(known)).span:
        subject, bound = counter.name, dice.pick(counter.span)
    with w.block(f"if ({subject} {dice.pick(COMPARISONS)} {bound})"):
        inner = f"{subject} {dice.pick(COMPARISONS)} {bound - dice.between(0, 1)}"
        w.emit(f"if ({inner}) {found[0]} = {found[0]} + {literal(w)};")
    return True


def selection(w: Writer) -> bool | None:
    """A minimum, a maximum, an absolute value, or any other choice between two values."""
    if not (found := w.place(is_scalar, "write", 0)):
        return None
    target, type = found
    other, test = float_operand(w) if is_floating(type) else operand(w), w.dice.pick(COMPARISONS)
    choices = [
        f"if ({other} {test} {target}) {target} = {other};",
        f"if ({target} {test} 0) {target} = -{target};",
        f"if ({condition(w, 0)}) {target} = {other}; else {target} = {w.number(type, 1)};",
        f"if ({condition(w, 0)}) if ({condition(w, 0)}) {target} = 1; else {target} = {other};",
    ]
    w.emit(w.dice.pick(choices))
    return True


def guarded_hazard(w: Writer) -> bool | None:
    """Something that is defined only under its test, and so must not be moved out of it."""
    if not (found := w.place(is_integer, "write", 0)):
        return None
    target, x = found[0], operand(w)
    choices = [
        f"if ({x} > 0) {target} = {operand(w)} {w.dice.pick('/%')} {x};",
        f"if ({x} % 2 != 0) {target} = {target} + 100 / ({x} % 2);",
        f"if ({x} < 1 || {operand(w)} / {x} > 2) {target} = {target} + 1;",
    ]
    row = w.place(lambda type: isinstance(type, Array) and is_integer(type.element), depth=0)
    if row and isinstance(row[1], Array):
        choices += [f"if ({x} >= 0 && {x} < {row[1].length}) {target} = {row[0]}[{x}];"] * 2
    w.emit(w.dice.pick(choices))
    return True


def truncation(w: Writer) -> bool | None:
    if not (found := w.place(is_floating, depth=0)):
        return None
    name = declare(w, INT, "0").name
    w.emit(f"if ({found[0]} > -2e9 && {found[0]} < 2e9) {name} = {found[0]};")
    return True


def call_statement(w: Writer, function: Function | None = None) -> bool | None:
    choices = [function] if function else [f for f in w.scope.functions if affordable(w, f)]
    if not choices or not (text := call(w, callee := w.dice.pick(choices))):
        return None
    if callee.result is None or w.dice.chance(0.15):
        w.emit(f"{text};")
    else:
        declare(w, callee.result, text)
    return True


def short_circuit(w: Writer) -> bool | None:
    """Calls with side effects, in the one kind of expression that orders its operands."""
    choices = [f for f in w.scope.functions if f.result and is_scalar(f.result)]
    choices = [each for each in choices if affordable(w, each)]
    if not choices or not can_nest(w):
        return None
    tests = [condition(w, 0), *[call(w, w.dice.pick(choices), 0) or "1" for _ in range(2)]]
    first, *rest = w.dice.shuffled(tests)
    with w.block(f"if ({first}{''.join(w.dice.pick([' && ', ' || ']) + t for t in rest)})"):
        body(w)
    return True


def many_live_values(w: Writer) -> bool | None:
    """More values than there are registers, all needed after whatever comes between."""
    if not can_nest(w) or not w.can_repeat(30):
        return None
    type, count = w.scalar_type(), w.dice.pick([5, 8, 14, 20, 34])
    source, names = float_operand if type.floating else operand, []
    for index in range(count):
        names.append(w.dice.name("v"))
        w.emit(f"{type.name} {names[-1]} = {source(w)} {w.dice.pick('+-*')} {index + 2};")
    for name in names:
        w.add(Variable(name, type))
    w.fuel -= count // 5
    statement(w)
    call_statement(w)
    names = [v.name for v in w.scope.variables if v.name in names and v.type == type]
    for name in names:
        w.hide(name)
    declare(w, type, "".join(f"{name} {w.dice.pick('+-')} " for name in names) + "1")
    return True


def early_exit(w: Writer) -> bool | None:
    if not w.scope.exits:
        return None
    with w.block(f"if ({condition(w)})"):
        for line in w.dice.recent(w.scope.exits):
            result = w.scope.result if line == "return" else None
            w.emit(f"return {value(w, result, 1)};" if result else f"{line};")
    return True


def inner_block(w: Writer) -> bool | None:
    if not can_nest(w):
        return None
    with w.block():
        body(w)
    return True


def output(w: Writer) -> bool | None:
    if w.scope.pure or not w.can_repeat(10):
        return None
    w.print(w.number(INT, 3), INT)
    return True


STRAIGHT: Productions[bool] = {
    local_variable: 6,
    local_array: 1.5,
    assignment: 7,
    update: 5,
    rotation: 1.5,
    store_between_loads: 3,
    branch: 5,
    related_tests: 1,
    selection: 2,
    guarded_hazard: 1.5,
    truncation: 1,
    call_statement: 4,
    short_circuit: 1,
    many_live_values: 0.7,
    early_exit: 2,
    inner_block: 0.5,
    output: 3,
}
