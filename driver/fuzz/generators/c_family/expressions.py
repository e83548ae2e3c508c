"""The expressions that SysY and C share. Each production takes the depth that it may still use."""

from __future__ import annotations

from collections.abc import Callable

from driver.fuzz.generators.c_family.model import (
    Array,
    Function,
    Record,
    Scalar,
    Type,
    Variable,
    is_floating,
    is_integer,
)
from driver.fuzz.generators.c_family.writer import Writer
from driver.fuzz.generators.dice import Productions, bare

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
DIVISORS = (1, 2, 2, 3, 4, 5, 6, 7, 8, 10, 16, 100, 641, 1000, 65536, 998244353, 1000000007)
# Each is what some simplification looks for, or looks just like it.
IDENTITIES = (
    "{x} - {x}", "{x} + {x}", "{x} * 0", "{x} * 1", "{x} * (-1)", "0 - {x}", "{x} + 0",
    "{x} + {c} + {d}", "{x} - {c} + {d}", "{c} - ({x} + {d})", "{c} - ({d} - {x})",
    "{x} * {c} * {d}", "({x} + {c}) * {d}", "{x} * {c} + {x} * {d}", "{x} * {c} - {x}",
    "{x} + {y} - {x}", "{x} - ({x} - {y})", "{x} - {y} + ({y} - {x})", "{x} + (-{y})",
    "{x} * {n} / {n}", "{x} / {n} * {n}", "{x} / {n} / {m}", "{x} % {n} % {m}",
    "{x} - {x} / {n} * {n}", "{x} / 2 / (-1)", "{x} % 2 == 1", "{x} % {n} == 0", "{x} % {n} < 0",
    "{x} + {c} < {x}", "{x} + {c} > {d}", "{x} - {y} < 0", "{x} - {y} == 0", "-{x} < {c}",
    "{x} <= {x}", "!({x} < {y})", "({x} < {y}) == 0", "({x} > {y}) != 1", "{c} < {x}",
    "{x} >= {c} && {x} <= {d}", "{x} < {y} || {x} == {y}", "!(!{x})", "-(-{x})",
)  # fmt: skip
FLOAT_IDENTITIES = (
    "{x} + 0.0", "{x} * 0.0", "{x} - {x}", "{x} * 1.0", "0.0 - {x}", "{x} / {x}", "{x} * 2.0",
    "{x} / 4.0", "{x} / 3.0", "{x} + {c} + {d}", "{x} * {c} * {d}", "{x} + {c} - {c}",
    "{x} * {c} + {d}",
)  # fmt: skip
FLOATS = (
    "0.0", "(-0.0)", "1.0", "(-1.0)", "0.1", ".5", "1e-3", "16777216.0", "2147483648.0",
    "0x1.8p1", "3.14159265", "1e10", "1e30", "1e-30",
)  # fmt: skip


def spelled(number: int) -> str:
    if number in (-(1 << 31), -(1 << 63)):
        return f"({number + 1} - 1)"
    return f"({number})" if number < 0 else str(number)


def literal(w: Writer, depth: int = 0) -> str:
    dice = w.dice
    if dice.chance(0.7):
        return spelled(dice.between(-4, 12))
    number = dice.edge(32) if dice.chance(0.7) else dice.between(-(1 << 31), (1 << 31) - 1)
    if number > 0 and dice.chance(0.2):
        return dice.pick([f"0x{number:X}", f"0{number:o}"])
    return spelled(number)


def float_literal(w: Writer, depth: int = 0) -> str:
    return w.dice.pick(FLOATS) if w.dice.chance(0.3) else f"({w.dice.between(-300, 900) / 100})"


def leaf_literal(w: Writer, depth: int) -> str | None:
    return literal(w) if depth <= 0 or w.dice.chance(0.2) else None


def read(wanted: Callable[[Type], bool]) -> Callable[[Writer, int], str | None]:
    def production(w: Writer, depth: int) -> str | None:
        found = w.place(wanted, depth=depth) if depth <= 0 or w.dice.chance(0.3) else None
        return found and found[0]

    return production


def operand(w: Writer) -> str:
    """An integer that is a variable if there is one, and short enough to be written twice."""
    found = w.place(is_integer, depth=0)
    return found[0] if found else literal(w)


def float_operand(w: Writer) -> str:
    found = w.place(is_floating, depth=0)
    return found[0] if found else float_literal(w)


def inner(production: Callable[[Writer, int], str | None]) -> Callable[[Writer, int], str | None]:
    """A production that has operands: it gets their depth, and its text gets parentheses."""

    def guarded(w: Writer, depth: int) -> str | None:
        text = production(w, depth - 1) if depth > 0 else None
        return text and f"({text})"

    return guarded


@inner
def arithmetic(w: Writer, depth: int) -> str:
    return f"{w.integer(depth)} {w.dice.pick(w.operators)} {w.integer(depth)}"


@inner
def chain(w: Writer, depth: int) -> str:
    """Leaves the grouping to the parser."""
    operators = w.operators * 4 + COMPARISONS + ("&&", "||")
    rest = [f" {w.dice.pick(operators)} {w.integer(0)}" for _ in range(w.dice.between(2, 5))]
    return w.integer(depth) + "".join(rest)


@inner
def negation(w: Writer, depth: int) -> str:
    return w.dice.pick("--!+") + w.integer(depth)


def constant_divisor(w: Writer) -> str:
    number = w.dice.pick(DIVISORS) if w.dice.chance(0.7) else w.dice.edge(32)
    number *= -1 if number > 0 and w.dice.chance(0.2) else 1
    return spelled(number if number not in (0, -1) else 2)


@inner
def division_by_constant(w: Writer, depth: int) -> str:
    return f"{w.integer(depth)} {w.dice.pick('/%')} {constant_divisor(w)}"


@inner
def division(w: Writer, depth: int) -> str:
    divisor = w.dice.pick(["% 7 + 8", "% 5 - 7", "% 1000 + 1001"])
    return f"{w.integer(depth)} {w.dice.pick('/%')} ({w.integer(0)} {divisor})"


@inner
def identity(w: Writer, depth: int) -> str:
    return filled(w, w.dice.pick(IDENTITIES))


def filled(w: Writer, pattern: str) -> str:
    divisors = {"n": constant_divisor(w), "m": constant_divisor(w)}
    return pattern.format(x=operand(w), y=operand(w), c=literal(w), d=literal(w), **divisors)


def repetition(w: Writer, depth: int) -> str | None:
    """What was computed before. Its operands may have changed since."""
    return w.dice.recent(w.scope.integers) if w.scope.integers and depth > 0 else None


@inner
def truth(w: Writer, depth: int) -> str:
    return f"({condition(w, depth)}) {w.dice.pick(['!= 0', '&& 1', '|| 0'])}"  # It may be a float.


def condition(w: Writer, depth: int = 1) -> str:
    """It comes without parentheses."""
    dice, test = w.dice, w.dice.pick(COMPARISONS)
    if depth > 0 and dice.chance(0.25):
        return f"{condition(w, depth - 1)} {dice.pick(['&&', '||'])} {condition(w, depth - 1)}"
    if dice.chance(0.08):
        return f"!({condition(w, depth - 1)})" if depth >= 0 else operand(w)
    if dice.chance(w.float_share / 2):
        left = w.floating(depth)
        return dice.pick([left, f"!{left}", *[f"{left} {test} {w.floating(0)}"] * 6])
    if dice.chance(0.2):  # Random operands are seldom equal, and only then do < and <= differ.
        known = [each for each in w.scope.variables if each.span]
        if known and (variable := dice.recent(known)).span:
            return f"{variable.name} {test} {spelled(dice.pick(variable.span))}"
    return w.integer(depth) if dice.chance(0.1) else f"{operand(w)} {test} {w.integer(depth)}"


@inner
def float_arithmetic(w: Writer, depth: int) -> str:
    other = w.integer(depth) if w.dice.chance(0.25) else w.floating(depth)
    left, right = w.dice.shuffled([w.floating(depth), other])
    return f"{left} {w.dice.pick('++--**/')} {right}"


@inner
def float_negation(w: Writer, depth: int) -> str:
    return f"-{w.floating(depth)}"


@inner
def float_identity(w: Writer, depth: int) -> str:
    pattern = w.dice.pick(FLOAT_IDENTITIES)
    return pattern.format(x=float_operand(w), c=float_literal(w), d=float_literal(w))


def affordable(w: Writer, function: Function) -> bool:
    return w.can_repeat(function.cost // 2) and (function.pure or not w.scope.pure)


def call(w: Writer, function: Function, depth: int = 1) -> str | None:
    depth = depth if len(function.params) < 5 else 0
    args = [argument(w, param, depth) for param in function.params]
    if None in args:
        return None
    w.cost += w.scope.repeats * function.cost
    return f"{function.name}({', '.join(filter(None, args))})"


def argument(w: Writer, param: Variable, depth: int) -> str | None:
    if param.span:
        return str(param.span[-1]) if w.dice.chance(0.4) else w.within(param.span, depth)
    return w.address(param.type) if isinstance(param.type, Array) else value(w, param.type, depth)


def pure_call(wanted: Callable[[Type], bool]) -> Callable[[Writer, int], str | None]:
    def production(w: Writer, depth: int) -> str | None:
        choices = [f for f in w.scope.functions if f.pure and f.result and wanted(f.result)]
        choices = [each for each in choices if affordable(w, each)]
        return call(w, w.dice.pick(choices), depth - 1) if choices and depth > 0 else None

    return production


def value(w: Writer, type: Type, depth: int = 2) -> str:
    """Something that may be assigned to a scalar or a record."""
    if not isinstance(type, Record):
        return w.number(type, depth)
    if w.dice.chance(0.3) and (text := pure_call(lambda each: each == type)(w, depth)):
        return text
    found = w.place(lambda each: each == type) if w.dice.chance(0.8) else None
    return found[0] if found else f"({type.name}) {initializer(w, type, constant=False)}"


def initializer(w: Writer, type: Type, *, constant: bool) -> str:
    """Lists are often short, and those of an array of arrays may leave out inner braces."""
    dice = w.dice
    match type:
        case Scalar() if constant:
            return bare(float_literal(w) if type.floating else literal(w))
        case Array(Array(Scalar() as element, width), length) if dice.chance(0.4):
            items = []
            for _ in range(dice.between(1, min(length, 3))):
                if width > 9 or dice.chance(0.5):
                    items.append(initializer(w, Array(element, width), constant=constant))
                else:
                    items += [initializer(w, element, constant=constant) for _ in range(width)]
        case Array(element, length):
            count = min(length, dice.pick([1, 3, 12, 12]) if isinstance(element, Scalar) else 3)
            items = [initializer(w, element, constant=constant) for _ in range(count)]
        case Record(_, fields):
            named = not type.is_union and dice.chance(0.3)
            fields = tuple(dice.shuffled(fields)) if named else fields
            items = [
                f".{name} = " * named + initializer(w, field, constant=constant)
                for name, field in fields[: 1 if type.is_union else dice.between(1, 8)]
            ]
        case _:
            return w.number(type, 0)
    return f"{{{', '.join(items)}}}"


INTEGERS: Productions[str] = {
    leaf_literal: 3,
    read(is_integer): 10,
    arithmetic: 8,
    chain: 1,
    negation: 1,
    division_by_constant: 3,
    division: 1,
    identity: 3,
    repetition: 2,
    truth: 1,
    pure_call(is_integer): 3,
}
FLOATING: Productions[str] = {
    float_literal: 1,
    read(is_floating): 10,
    float_arithmetic: 8,
    float_negation: 1,
    float_identity: 2,
    pure_call(is_floating): 3,
}
