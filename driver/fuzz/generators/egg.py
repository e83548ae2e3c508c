"""Random Egg-Eater.

Every Egg-Eater program that ends has one defined result, but a careless one ends at once with an
error. So expressions are written to a type, and an error is made only on purpose.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import isqrt
from typing import Literal, NamedTuple

from driver.fuzz.generators.dice import Dice, Productions, bare

LARGEST = (1 << 30) - 1
MOST_CALLS = 300
# An `int` is a number of about that size at most, a tuple holds its elements' types, and a list is
# `false` or a pair of a small number and a list.
Type = int | Literal["bool", "list", "any"] | tuple["Type", ...]
SMALL = 100
# Names that an assembler or the runtime has its own use for.
AWKWARD_NAMES = ("eax", "error", "main", "equal", "r1", "sp", "_")
OVERFLOWS = (
    ("{} + {}", LARGEST, 1), ("{} + {}", -LARGEST, -2), ("{} - {}", -LARGEST, 2),
    ("{} - {}", 0, -LARGEST - 1), ("{} * {}", 32768, 32768), ("{} * {}", -LARGEST - 1, -1),
    ("{} * {}", 65536, 65536), ("{} * {}", 1 << 29, 2), ("add1({})", LARGEST, 0),
    ("sub1({})", -LARGEST - 1, 0), ("{0} + {1} - {1}", LARGEST, 5),
)  # fmt: skip


class Function(NamedTuple):
    name: str
    params: Sequence[Type]
    result: Type
    counts: int = 0  # If it calls itself, the most that its first parameter counts down from.
    cost: int = 1  # About how many calls a call makes.


def fits(type: Type, wanted: Type) -> bool:
    if isinstance(type, int) and isinstance(wanted, int):
        return type <= wanted
    if isinstance(type, tuple) and isinstance(wanted, tuple):
        return len(type) == len(wanted) and all(map(fits, type, wanted))
    return wanted in (type, "any")


def tuple_of(elements: Sequence[str]) -> str:
    return f"({', '.join(map(bare, elements))}{',' * (len(elements) == 1)})"


class EggWriter:
    """An expression is text that needs no more parentheses."""

    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.variables: dict[str, Type] = {}
        self.functions: list[Function] = []
        self.lines: list[str] = []
        self.repeats = self.cost = 1

    def program(self, size: int) -> str:
        dice = self.dice
        for _ in range(dice.between(0, 1 + size // 5)):
            dice.produce(DEFINITIONS, self)
        self.repeats = 1
        bindings = []
        for function in [*self.functions, *[None] * max(1, size // 3)]:
            type = function.result if function else self.type()
            text = self.call(function, 1) if function else self.expression(type, 3)
            bindings.append(f"{(name := dice.name('x'))} = print({bare(text)})")
            self.variables[name] = type
        if dice.chance(0.4):
            bindings.append(f"unused = {bare(self.mistake())}")
        main = ["let " + ",\n    ".join(bindings), f"in {bare(self.expression(self.type(), 2))}"]
        return "\n".join([*dice.shuffled(self.lines), *main]) + "\n"

    def type(self, depth: int = 2) -> Type:
        dice = self.dice
        if depth > 0 and dice.chance(0.25):
            return tuple(self.type(depth - 1) for _ in range(dice.pick([1, 2, 2, 3, 4, 5])))
        choices: list[Type] = [SMALL, SMALL, 30_000, 30_000, LARGEST, "bool", "list", "any"]
        return dice.pick(choices)

    @contextmanager
    def binding(self, names: dict[str, Type]) -> Iterator[None]:
        outer, self.variables = self.variables, {**self.variables, **names}
        yield
        self.variables = outer

    def expression(self, type: Type, depth: int) -> str:
        if depth <= 0:
            return (self.dice.chance(0.8) and self.variable(type, 0)) or self.construct(type, 0)
        own = NUMBERS if isinstance(type, int) else BOOLEANS if type == "bool" else {}
        return self.dice.produce({**ANY_TYPE, **own}, self, type, depth - 1)

    def test(self, depth: int) -> str:
        if self.dice.chance(0.3):
            return bare(self.expression("bool", depth))
        return bare(self.dice.produce(BOOLEANS, self, "bool", depth))

    # Expressions of any type. A production gets the depth that its operands may have.

    def variable(self, wanted: Type, depth: int) -> str | None:
        """A variable, or an element of one."""
        places = list(self.variables.items())
        for text, type in places:
            if isinstance(type, tuple):
                places += [(f"{text}[{index}]", each) for index, each in enumerate(type)]
        choices = [text for text, type in places if fits(type, wanted)]
        return self.dice.recent(choices) if choices else None

    def construct(self, type: Type, depth: int) -> str:
        dice = self.dice
        if isinstance(type, int):
            if type == LARGEST and dice.chance(0.7):
                return str(dice.edge(31))
            return str(dice.between(-type, type) if dice.chance(0.3) else dice.between(-2, 5))
        if isinstance(type, tuple):
            return tuple_of([self.expression(each, depth) for each in type])
        if type == "list":
            return self.construct((SMALL, "list"), depth) if dice.chance(0.6) else "false"
        if type == "any":
            return self.expression(self.type(1), depth)
        return dice.pick(["true", "false"])

    def let(self, type: Type, depth: int) -> str:
        dice, bound = self.dice, {}
        count = dice.pick([1, 1, 1, 2, 2, 3, 9])
        with self.binding({}):
            for _ in range(count):
                shadowed = [name for name in self.variables if name not in bound and name != "n"]
                name = dice.pick(shadowed) if shadowed and dice.chance(0.25) else dice.name("x")
                kind = self.type()
                bound[name] = bare(self.expression(kind, depth if count < 4 else min(depth, 1)))
                self.variables[name] = kind
            body = self.expression(type, depth)
        if count > 3:  # Keeps them all alive at once.
            body = f"{tuple_of([body, f'print({tuple_of(list(bound))})'])}[0]"
        return f"(let {', '.join(f'{n} = {text}' for n, text in bound.items())} in {bare(body)})"

    def conditional(self, type: Type, depth: int) -> str:
        then, otherwise = self.expression(type, depth), self.expression(type, depth)
        return f"(if {self.test(depth)}: {then} else: {otherwise})"

    def type_test(self, type: Type, depth: int) -> str | None:
        """Inside the test a variable has a narrower type. Outside it, using that would fail."""
        names = [name for name, kind in self.variables.items() if kind in ("any", "list")]
        if not names:
            return None
        name = self.dice.recent(names)
        tests: list[tuple[str, Type]] = [("isnum", LARGEST), ("isbool", "bool")]
        test, narrow = self.dice.pick(tests)
        if self.variables[name] == "list":
            test, narrow = "istuple", (SMALL, "list")
        with self.binding({name: narrow}):
            then = self.expression(type, depth)
        return f"(if {test}({name}): {then} else: {self.expression(type, depth)})"

    def access(self, type: Type, depth: int) -> str:
        length = self.dice.between(1, 4)
        first, second = self.dice.between(0, length - 1), self.dice.between(0, length - 1)
        types = tuple(type if i in (first, second) else self.type(0) for i in range(length))
        computed = f"(if {self.test(0)}: {first} else: {second})"
        index = self.dice.pick([str(first), computed, f"sub1({first + 1})"])
        return f"{self.expression(types, depth)}[{index}]"

    def printing(self, type: Type, depth: int) -> str | None:
        return f"print({bare(self.expression(type, depth))})" if self.repeats < 30 else None

    def calling(self, type: Type, depth: int) -> str | None:
        choices = [f for f in self.functions if fits(f.result, type)]
        choices = [f for f in choices if f.cost * self.repeats <= MOST_CALLS]
        return self.call(self.dice.pick(choices), depth) if choices else None

    def call(self, function: Function, depth: int, count: str = "") -> str:
        self.cost += self.repeats * function.cost
        depth = depth if len(function.params) < 4 else min(depth, self.dice.between(0, 1))
        args = [bare(self.expression(type, depth)) for type in function.params]
        if function.counts:
            args[0] = count or str(self.dice.between(function.counts // 4, function.counts))
        return f"{function.name}({', '.join(args)})"

    def avoided_mistake(self, type: Type, depth: int) -> str:
        """An error that must not happen, however the code around it is moved."""
        x = self.variable("any", 0) or "0"
        return f"(if {x} == {x}: {self.expression(type, depth)} else: {self.mistake()})"

    # Numbers and booleans.

    def sum(self, most: int, depth: int) -> str:
        # A counter may grow a little past its size, but not one that is near the limit.
        sizes = [most // 2, most // 2] if most > LARGEST // 4 else [most, max(most // 8, 5)]
        left, right = [self.expression(size, depth) for size in self.dice.shuffled(sizes)]
        return f"({left} {self.dice.pick('+-')} {right})"

    def product(self, most: int, depth: int) -> str:
        factor = self.dice.pick([isqrt(most), 5]) or 1
        sizes = self.dice.shuffled([factor, most // factor // 2])
        return f"({self.expression(sizes[0], depth)} * {self.expression(sizes[1], depth)})"

    def step(self, most: int, depth: int) -> str:
        operand = self.expression(min(most, LARGEST - 1), depth)
        return f"{self.dice.pick(['add1', 'sub1'])}({bare(operand)})"

    def chain(self, most: int, depth: int) -> str | None:
        """Leaves the grouping to the parser."""
        if most < 30_000:
            return None
        a, b, c = [self.expression(SMALL, 0) for _ in range(3)]
        return f"({a} {self.dice.pick('+-')} {b} * {c} -{self.dice.between(0, 9)})"

    def clamp(self, most: int, depth: int) -> str | None:
        x, default = self.variable(LARGEST, 0), self.construct(most, 0)
        return x and f"(if {x} < {most}: (if {x} > {-most}: {x} else: {default}) else: 1)"

    def comparison(self, type: Type, depth: int) -> str:
        size = self.dice.pick([SMALL, 30_000, LARGEST])
        left = self.expression(size, depth)
        right = left if len(left) < 12 and self.dice.chance(0.2) else self.expression(size, depth)
        return f"({left} {self.dice.pick('<>')} {right})"

    def equality(self, type: Type, depth: int) -> str:
        """Often of two tuples that are equal, or all but equal, and not the same."""
        kind = self.type()
        left, right = self.expression(kind, depth), self.expression(kind, depth)
        if self.dice.chance(0.4):
            common = [self.expression("any", 0) for _ in range(self.dice.between(1, 3))]
            extra = self.dice.pick([[], [], [right]])
            left, right = tuple_of(common), tuple_of(common + extra)
        return f"({left} == {right})"

    def predicate(self, type: Type, depth: int) -> str:
        test = self.dice.pick(["isnum", "isbool", "istuple"])
        return f"{test}({bare(self.expression('any', depth))})"

    def mistake(self) -> str:
        """An expression that stops the program, often with operands that are only just wrong."""
        dice = self.dice
        number, pair = self.expression(SMALL, 0), self.expression((SMALL, "any"), 0)
        boolean = self.expression("bool", 0)
        no_number, operator = dice.pick([boolean, pair]), dice.pick("+-*<>")
        mistakes: list[tuple[str, str | int, str | int]] = [
            dice.pick(OVERFLOWS),
            dice.pick(OVERFLOWS),
            (f" {operator} ".join(dice.shuffled(["{0}", "{1}"])), number, no_number),
            (dice.pick(["add1({})", "sub1({})", "{} * 0", "{0} - {0}"]), no_number, 0),
            ("if {}: 1 else: {}", dice.pick([number, pair]), dice.between(1, 2)),
            ("{}[{}]", dice.pick([number, boolean]), dice.pick(["0", no_number])),
            ("{}[{}]", pair, dice.pick([no_number, "-1", str(-LARGEST - 1)])),
            ("{}[{}]", pair, dice.pick([2, 2, 3, LARGEST])),
        ]
        pattern, left, right = dice.pick(mistakes)
        if dice.chance(0.5):
            return f"({pattern.format(left, right)})"
        # A function that calls itself keeps the operands from an optimizer.
        name = dice.name("late")
        body = pattern.format("a", right if isinstance(right, int) and dice.chance(0.5) else "b")
        self.lines.append(f"def {name}(n, a, b):\n  if n > 0: {name}(n - 1, a, b) else: {body}")
        return f"{name}(2, {left}, {right})"

    # Functions.

    def signature(self, result: Type, count: int = 0) -> Function:
        dice = self.dice
        params = [self.type(1) for _ in range(dice.pick([0, 1, 1, 2, 2, 3, 4, 7, 11]))]
        unused = [name for name in AWKWARD_NAMES if f"def {name}(" not in "".join(self.lines)]
        name = dice.pick(unused) if unused and not count and dice.chance(0.2) else dice.name("f")
        return Function(name, [count, *params, result] if count else params, result, count)

    @contextmanager
    def definition(self, function: Function, repeats: int) -> Iterator[list[str]]:
        """Gives the lines of the body, to be added to."""
        names = [self.dice.name("p") for _ in function.params]
        if function.counts:
            names[0] = "n"
        lines = [f"def {function.name}({', '.join(names)}):"]
        self.repeats = repeats
        with self.binding(dict(zip(names, function.params, strict=True))):
            yield lines
        self.lines.append("\n  ".join(lines))

    def plain_function(self) -> bool:
        function, self.cost = self.signature(self.type()), 1
        with self.definition(function, 1) as lines:
            lines.append(bare(self.expression(function.result, 3)))
        self.functions.append(function._replace(cost=self.cost))
        return True

    def tail_calls(self) -> bool:
        """A loop through one function, or through several that differ in their parameters."""
        result, count, self.cost = self.type(), self.dice.pick([3, 8, 20]), 1
        ring = [self.signature(result, count) for _ in range(self.dice.pick([1, 1, 2, 3]))]
        for function, following in zip(ring, [*ring[1:], ring[0]], strict=True):
            with self.definition(function, count) as lines:
                *others, last = self.variables
                if len(others) > 2 and self.dice.chance(0.6):
                    last = f"{tuple_of([last, f'print({tuple_of(others)})'])}[0]"
                lines.append(f"if n < 1: {last}")
                again = self.call(following, 2, "n - 1")
                if self.dice.chance(0.3):
                    test = self.test(0)
                    again = f"if {test}: {again} else: {self.call(following, 1, 'sub1(n)')}"
                lines.append(f"else: {again}")
        self.functions.append(ring[0]._replace(cost=self.cost))
        return True

    def recursion(self) -> bool:
        """Calls that return to their caller, which keeps its own values across them."""
        result, calls, self.cost = self.type(), self.dice.between(1, 2), 1
        function = self.signature(result, 12 if calls == 1 else 4)
        with self.definition(function, 16) as lines:
            lines.append(f"if n < 1: {self.expression(result, 1)}")
            results = {self.dice.name("r"): self.call(function, 1, "n - 1") for _ in range(calls)}
            lines.append(f"else: let {', '.join(f'{r} = {text}' for r, text in results.items())}")
            with self.binding(dict.fromkeys(results, result)):
                lines.append(f"in {bare(self.expression(result, 2))}")
        self.functions.append(function._replace(cost=self.cost))
        return True


ANY_TYPE: Productions[str] = {
    EggWriter.variable: 2,
    EggWriter.construct: 3,
    EggWriter.let: 2.5,
    EggWriter.conditional: 2.5,
    EggWriter.type_test: 2,
    EggWriter.access: 1.5,
    EggWriter.printing: 1,
    EggWriter.calling: 4,
    EggWriter.avoided_mistake: 0.3,
}
NUMBERS: Productions[str] = {
    EggWriter.sum: 8,
    EggWriter.product: 4,
    EggWriter.step: 2,
    EggWriter.chain: 1,
    EggWriter.clamp: 1,
}
BOOLEANS: Productions[str] = {
    EggWriter.comparison: 12,
    EggWriter.equality: 8,
    EggWriter.predicate: 5,
}
DEFINITIONS: Productions[bool] = {
    EggWriter.plain_function: 2,
    EggWriter.tail_calls: 2,
    EggWriter.recursion: 1,
}
