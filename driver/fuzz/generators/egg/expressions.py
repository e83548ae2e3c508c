"""The ways to write an expression. Each gets a type, and the depth that its operands may have."""

from __future__ import annotations

from math import isqrt

from driver.fuzz.generators.dice import Productions, bare
from driver.fuzz.generators.egg.generic import generic_call
from driver.fuzz.generators.egg.mistakes import mistake
from driver.fuzz.generators.egg.model import LARGEST, SMALL, Type, fits, tuple_of
from driver.fuzz.generators.egg.writer import Writer

MOST_CALLS = 300


def productions(type: Type) -> Productions[str]:
    own = NUMBERS if isinstance(type, int) else BOOLEANS if type == "bool" else {}
    return {**ANY_TYPE, **own}


def condition(w: Writer, depth: int) -> str:
    if w.dice.chance(0.3):
        return bare(w.expression("bool", depth))
    return bare(w.dice.produce(BOOLEANS, w, "bool", depth))


def let(w: Writer, type: Type, depth: int) -> str:
    dice, bound = w.dice, {}
    count = dice.pick([1, 1, 1, 2, 2, 3, 9])
    with w.binding({}):
        for _ in range(count):
            shadowed = [name for name in w.variables if name not in bound and name != "n"]
            name = dice.pick(shadowed) if shadowed and dice.chance(0.25) else dice.name("x")
            kind = w.type()
            bound[name] = bare(w.expression(kind, depth if count < 4 else min(depth, 1)))
            w.variables[name] = kind
        body = w.expression(type, depth)
    if count > 3:  # Keeps them all alive at once.
        body = f"{tuple_of([body, f'print({tuple_of(list(bound))})'])}[0]"
    return f"(let {', '.join(f'{n} = {text}' for n, text in bound.items())} in {bare(body)})"


def conditional(w: Writer, type: Type, depth: int) -> str:
    then, otherwise = w.expression(type, depth), w.expression(type, depth)
    return f"(if {condition(w, depth)}: {then} else: {otherwise})"


def type_test(w: Writer, type: Type, depth: int) -> str | None:
    """Inside the test a variable has a narrower type. Outside it, using that would fail."""
    names = [name for name, kind in w.variables.items() if kind in ("any", "list")]
    if not names:
        return None
    name = w.dice.recent(names)
    tests: list[tuple[str, Type]] = [("isnum", LARGEST), ("isbool", "bool")]
    test, narrow = w.dice.pick(tests)
    if w.variables[name] == "list":
        test, narrow = "istuple", (SMALL, "list")
    with w.binding({name: narrow}):
        then = w.expression(type, depth)
    return f"(if {test}({name}): {then} else: {w.expression(type, depth)})"


def either(w: Writer, type: Type, depth: int) -> str:
    """A variable whose type depends on a flag, which the program tests again before using it."""
    flag, name, kinds = w.dice.name("x"), w.dice.name("x"), (w.type(), w.type())
    values, uses = [w.expression(kind, min(depth, 1)) for kind in kinds], []
    for kind in kinds:
        with w.binding({name: kind}):
            uses.append(w.expression(type, depth))
    value, use = [f"if {flag}: {then} else: {otherwise}" for then, otherwise in (values, uses)]
    return f"(let {flag} = {condition(w, 0)}, {name} = ({value}) in {use})"


def counted_access(w: Writer, type: Type, depth: int) -> str | None:
    """A loop's counter as an index, under a test that is enough, or now and then one short."""
    if "n" not in w.variables:
        return None
    length, otherwise = w.dice.between(1, 5), w.expression(type, depth)
    elements = w.expression((type,) * length, 0)
    return f"(if n < {length + w.dice.chance(0.03)}: {elements}[n] else: {otherwise})"


def access(w: Writer, type: Type, depth: int) -> str:
    length = w.dice.between(1, 4)
    first, second = w.dice.between(0, length - 1), w.dice.between(0, length - 1)
    types = tuple(type if i in (first, second) else w.type(0) for i in range(length))
    computed = f"(if {condition(w, 0)}: {first} else: {second})"
    index = w.dice.pick([str(first), computed, f"sub1({first + 1})"])
    return f"{w.expression(types, depth)}[{index}]"


def printing(w: Writer, type: Type, depth: int) -> str | None:
    return f"print({bare(w.expression(type, depth))})" if w.repeats < 30 else None


def calling(w: Writer, type: Type, depth: int) -> str | None:
    choices = [f for f in w.functions if fits(f.result, type)]
    choices = [f for f in choices if f.cost * w.repeats <= MOST_CALLS]
    return w.call(w.dice.pick(choices), depth) if choices else None


def avoided_mistake(w: Writer, type: Type, depth: int) -> str:
    """An error that must not happen, however the code around it is moved."""
    x = w.variable("any", 0) or "0"
    return f"(if {x} == {x}: {w.expression(type, depth)} else: {mistake(w)})"


def possible_mistake(w: Writer, type: Type, depth: int) -> str:
    """An error that, if it happens, must come after all that is printed before it."""
    return f"(if {condition(w, 0)}: {w.expression(type, depth)} else: {mistake(w)})"


# Numbers and booleans.


def addition(w: Writer, most: int, depth: int) -> str:
    # A counter may grow a little past its size, but not one that is near the limit.
    sizes = [most // 2, most // 2] if most > LARGEST // 4 else [most, max(most // 8, 5)]
    left, right = [w.expression(size, depth) for size in w.dice.shuffled(sizes)]
    return f"({left} {w.dice.pick('+-')} {right})"


def product(w: Writer, most: int, depth: int) -> str:
    factor = w.dice.pick([isqrt(most), 5]) or 1
    sizes = w.dice.shuffled([factor, most // factor // 2])
    return f"({w.expression(sizes[0], depth)} * {w.expression(sizes[1], depth)})"


def step(w: Writer, most: int, depth: int) -> str:
    operand = w.expression(min(most, LARGEST - 1), depth)
    return f"{w.dice.pick(['add1', 'sub1'])}({bare(operand)})"


def chain(w: Writer, most: int, depth: int) -> str | None:
    """Leaves the grouping to the parser."""
    if most < 30_000:
        return None
    a, b, c = [w.expression(SMALL, 0) for _ in range(3)]
    return f"({a} {w.dice.pick('+-')} {b} * {c} -{w.dice.between(0, 9)})"


def clamp(w: Writer, most: int, depth: int) -> str | None:
    x, default = w.variable(LARGEST, 0), w.construct(most, 0)
    return x and f"(if {x} < {most}: (if {x} > {-most}: {x} else: {default}) else: 1)"


def comparison(w: Writer, type: Type, depth: int) -> str:
    size = w.dice.pick([SMALL, 30_000, LARGEST])
    left = w.expression(size, depth)
    right = left if len(left) < 12 and w.dice.chance(0.2) else w.expression(size, depth)
    return f"({left} {w.dice.pick('<>')} {right})"


def equality(w: Writer, type: Type, depth: int) -> str:
    """Often of two tuples that are equal, or all but equal, and not the same."""
    kind = w.type()
    left, right = w.expression(kind, depth), w.expression(kind, depth)
    if w.dice.chance(0.4):
        common = [w.expression("any", 0) for _ in range(w.dice.between(1, 3))]
        extra = w.dice.pick([[], [], [right]])
        left, right = tuple_of(common), tuple_of(common + extra)
    return f"({left} == {right})"


def predicate(w: Writer, type: Type, depth: int) -> str:
    test = w.dice.pick(["isnum", "isbool", "istuple"])
    return f"{test}({bare(w.expression('any', depth))})"


ANY_TYPE: Productions[str] = {
    Writer.variable: 2,
    Writer.construct: 3,
    let: 2.5,
    conditional: 2.5,
    type_test: 2,
    either: 1,
    counted_access: 1.5,
    access: 1.5,
    printing: 1,
    calling: 4,
    generic_call: 2,
    avoided_mistake: 0.3,
    possible_mistake: 0.03,
}
NUMBERS: Productions[str] = {
    addition: 8,
    product: 4,
    step: 2,
    chain: 1,
    clamp: 1,
}
BOOLEANS: Productions[str] = {
    comparison: 12,
    equality: 8,
    predicate: 5,
}
