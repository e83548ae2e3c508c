"""Loops: with any body, and the tight nests over arrays that loop optimizers look for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from math import prod

from driver.fuzz.generators.c_family.expressions import (
    COMPARISONS,
    condition,
    constant_divisor,
    float_literal,
    literal,
    operand,
    spelled,
)
from driver.fuzz.generators.c_family.model import INT, Array, Scalar, Variable, parts
from driver.fuzz.generators.c_family.statements import body, can_nest
from driver.fuzz.generators.c_family.variables import declare, declare_bounded
from driver.fuzz.generators.c_family.writer import Writer, plus
from driver.fuzz.generators.dice import Productions


@contextmanager
def counting(w: Writer, span: range) -> Iterator[None]:
    """A loop whose counter stays in that span. Its bounds may vary, and it may not run at all."""
    dice, counter = w.dice, w.dice.name("i")
    low, high, step = spelled(span.start), spelled(span.stop), 1
    tests = ["<", "<", "<", "<="]
    if not 0 <= span.start < 100 or dice.chance(0.5):
        tests.append("!=")
    elif dice.chance(0.7):
        high = w.within(range(span.stop + 1))
    else:
        low = w.within(range(span.start, span.stop + 1))
    test = dice.pick(tests)
    if test != "!=" and abs(span.start) < 100:
        step = dice.pick([1, 1, 1, 1, 1, 2, 3])
    if dice.chance(0.8):
        start, end = low, plus(high, -1) if test == "<=" else high
    else:
        start, end = plus(high, -1), low if test == "<=" else plus(low, -1)
        test, step = test.replace("<", ">"), -step
    if not end.strip("(-)").isdigit():  # What it is made of could change, or be unsigned.
        w.emit(f"int {counter}_end = {end};")
        end = f"{counter}_end"
    with w.loop(counter, start, f"{counter} {test} {end}", step):
        w.scope.repeats *= len(span)
        w.add(Variable(counter, INT, writable=False, span=span))
        yield


def counted_loop(w: Writer) -> bool | None:
    dice = w.dice
    trips = dice.pick([1, 2, 3, 4, 5, 7, w.extent, w.extent])
    if not can_nest(w) or not w.can_repeat(trips * 3):
        return None
    start = dice.pick([0] * 10 + [1, 1, 2, -3, 2**31 - 1 - trips, 1 - 2**31])
    with counting(w, range(start, start + trips)):
        body(w)
    return True


def uncounted_loop(w: Writer) -> bool | None:
    """One that ends when a value runs out, or from its middle."""
    if not can_nest(w) or not w.can_repeat(24):
        return None
    name = w.dice.name("n")
    w.emit(f"int {name} = {w.number(INT, 1)};")
    test = w.dice.pick([name, f"{name} > 0", f"{name} != 0 && ({condition(w, 0)})", "1"])
    w.add(Variable(name, INT, writable=False))
    with w.block(f"while ({test})"):
        w.scope.repeats *= 8
        w.scope.exits = (*leaving_loops(w), ("break",))
        with w.block():
            body(w)
        if test == "1":
            w.emit(f"if ({name} == 0) break;")
        w.emit(f"{name} = {name} / {w.dice.pick([10, 16, 37])};")
    return True


def leaving_loops(w: Writer) -> list[tuple[str, ...]]:
    """The exits that mean the same inside one more loop."""
    return [lines for lines in w.scope.exits if lines[-1] not in ("break", "continue")]


def bounded_variable(w: Writer) -> bool:
    span = range(w.dice.pick([2, 4, w.extent]))
    declare_bounded(w, span, f"({operand(w)} % {len(span)} + {len(span)}) % {len(span)}")
    return True


def recurrence(w: Writer) -> bool | None:
    """Only scalars change, and by so little that the loop may have a closed form."""
    trips = w.dice.between(1, 20)
    if not w.can_repeat(trips):
        return None
    a, b = [declare(w, INT, w.number(INT, 0)).name for _ in range(2)]
    with counting(w, range(trips)):
        i = w.scope.variables[-1].name
        steps = [literal(w), operand(w), i, f"{i} * {literal(w)}", f"{i} * {i}", b]
        choices = [f"{a} = {a} + {step};" for step in steps]
        choices += [f"{b} = {b} - {literal(w)};", f"{b} = {a};", f"{b} = {i};", f"{a} = {a} * 2;"]
        choices.append(f"{a} = ({a} + {operand(w)}) % {constant_divisor(w)};")
        w.emit(*w.dice.shuffled(choices)[: w.dice.between(1, 3)])
    return True


def kernel(w: Writer) -> bool | None:
    """A nest of loops over arrays of one type, whose iterations may or may not be independent."""
    dice = w.dice
    arrays = [v for v in w.scope.variables if isinstance(v.type, Array) and v.type.length > 1]
    arrays = [v for v in arrays if all(isinstance(part, Array) for part in parts(v.type)[:-1])]
    if not arrays:
        return None
    *dimensions, element = parts(dice.recent(arrays).type)
    assert isinstance(element, Scalar)
    arrays = [each for each in arrays if parts(each.type)[-1] == element]
    lengths = [each.length for each in dimensions if isinstance(each, Array)]
    if dice.chance(0.25):
        lengths.append(dice.pick([2, 3, lengths[0]]))
    while lengths and not w.can_repeat(prod(lengths)):
        lengths.pop(0)
    if not lengths:
        return None
    total = declare(w, element, dice.pick(["0", "1", w.number(element, 0)])).name
    with ExitStack() as nest:
        for length in dice.shuffled(lengths):
            margins = [dice.pick([0, 0, 1, 2]) if length > 4 else 0 for _ in range(2)]
            nest.enter_context(counting(w, range(margins[0], length - margins[1])))
            if dice.chance(0.1):
                w.emit(kernel_statement(w, arrays, element, total))
        for _ in range(dice.pick([1, 1, 1, 2, 3])):
            w.emit(kernel_statement(w, arrays, element, total))
    return True


def kernel_statement(w: Writer, arrays: list[Variable], element: Scalar, total: str) -> str:
    dice = w.dice

    def cell(choices: list[Variable]) -> str:
        variable = dice.pick(choices)
        text = variable.name
        for type in parts(variable.type):
            if isinstance(type, Array):
                text += f"[{w.within(range(type.length), 0)}]"
        return text

    def term(depth: int) -> str:
        if depth > 0 and dice.chance(0.7):
            operator = dice.pick("+-*" if element.floating else w.operators)
            return f"({term(depth - 1)} {operator} {term(depth - 1)})"
        if dice.chance(0.7):
            return cell(arrays)
        return float_literal(w) if element.floating and dice.chance(0.6) else w.integer(0)

    source, test = cell(arrays), dice.pick(COMPARISONS)
    choices = [
        f"{total} = {total} + {term(1)};",
        f"{total} = {total} {dice.pick(['-', '*', '* 3 +'])} {source};",
        f"if ({source} {test} {total}) {total} = {source};",
    ]
    if writable := [each for each in arrays if w.allows(each, "write")]:
        target = cell(writable)
        choices += [
            f"{target} = {source};",
            f"{target} = {dice.pick(['0', literal(w), total])};",
            f"{target} = {target} + {term(1)};",
            f"{target} = {target} + {source} * {cell(arrays)};",
            f"if ({source} {test} {term(0)}) {target} = {term(1)};",
            *[f"{target} = {term(2)};"] * 3,
        ]
        if not element.floating:
            choices.append(f"{target} = {term(1)} {dice.pick('/%')} {constant_divisor(w)};")
    return dice.pick(choices)


LOOPS: Productions[bool] = {
    counted_loop: 6,
    uncounted_loop: 1,
    bounded_variable: 1,
    recurrence: 1.5,
    kernel: 6,
}
