"""What is particular to C: its types, its pointers and its library."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from driver.fuzz.generators.c_family.c_expressions import (
    C_FLOATING,
    C_INTEGERS,
    FLOAT_TYPES,
    INTEGER_TYPES,
)
from driver.fuzz.generators.c_family.c_statements import C_STATEMENTS, without_nan
from driver.fuzz.generators.c_family.expressions import spelled
from driver.fuzz.generators.c_family.loops import leaving_loops
from driver.fuzz.generators.c_family.model import INT, Array, Record, Scalar, Type, Variable
from driver.fuzz.generators.c_family.writer import Writer, plus
from driver.fuzz.generators.dice import Dice

# All are eight bytes long, so writing one member leaves no byte of another unspecified.
UNION_MEMBERS: list[Type] = [
    Scalar("long long"),
    Array(Scalar("unsigned"), 2),
    Array(Scalar("short"), 4),
    Array(Scalar("unsigned char"), 8),
]
NEVER_NEGATIVE = ("n", "m", "l")  # The bounds in `shapes.py`.


class CWriter(Writer):
    integers, floats, statements = C_INTEGERS, C_FLOATING, C_STATEMENTS
    operators = ("+", "+", "-", "-", "*", "*", "&", "|", "^")
    scalings = ("*", "/", "<<", ">>")
    no_parameters, has_prototypes = "void", True

    def __init__(self, dice: Dice) -> None:
        super().__init__(dice)
        # With few types, a program has more pointers that can point to the same thing.
        self.integer_types = [INT, *dice.shuffled(INTEGER_TYPES)[: dice.pick([0, 1, 2, 4, 12])]]
        self.records: list[Record] = []

    def preamble(self) -> None:
        dice = self.dice
        self.emit(
            "int printf(const char *, ...);",
            "void *memmove(void *, const void *, unsigned long);",
            "void *memset(void *, int, unsigned long);",
        )
        if dice.chance(0.2):
            self.emit(f"typedef {dice.pick(INTEGER_TYPES).name} number;")
            self.integer_types.append(Scalar("number"))
        if dice.chance(0.2):
            self.emit(f"enum {{ FIRST = {dice.between(-5, 300)}, SECOND }};")
            self.add(Variable("SECOND", INT, writable=False))
        for _ in range(dice.pick([0, 0, 1, 2, 3])):
            self.define_record()

    def define_record(self) -> None:
        dice, types = self.dice, []
        if union := dice.chance(0.2):
            types = dice.shuffled(UNION_MEMBERS)[:3]
        for _ in range(0 if union else dice.between(1, 4)):
            type = self.element_type()
            is_array = isinstance(type, Scalar) and dice.chance(0.25)
            types.append(Array(type, dice.between(1, 5)) if is_array else type)
        fields = tuple((f"m{index}", type) for index, type in enumerate(types))
        self.records.append(record := Record(dice.name("union u" if union else "struct s"), fields))
        members = " ".join(f"{self.declaration(type, name)};" for name, type in fields)
        self.emit(f"{record.name} {{ {members} }};")

    def scalar_type(self) -> Scalar:
        floating = self.dice.chance(self.float_share)
        return self.dice.pick(FLOAT_TYPES if floating else self.integer_types)

    def element_type(self) -> Type:
        if self.records and self.dice.chance(0.25):
            return self.dice.pick(self.records)
        return self.scalar_type()

    def qualifiers(self, *, of_function: bool) -> str:
        return self.dice.pick(["", "static ", "static inline " if of_function else "static "])

    def pointer_declarator(self, name: str) -> str:
        return f"*{name}"

    def declaration(self, type: Type, name: str) -> str:
        needs_parentheses = isinstance(type, Array) and not type.pointer and name.startswith("*")
        return super().declaration(type, f"({name})" if needs_parentheses else name)

    def advanced(self, array: str, count: int) -> str:
        return plus(array, count)

    def element(self, array: str, type: Array, depth: int) -> str:
        if self.dice.chance(0.85):
            return super().element(array, type, depth)
        return f"(*({array} + ({self.within(range(type.length), depth)})))"

    def member(self, record: str, name: str) -> str:
        return f"{record[:-3]}->{name}" if record.endswith("[0]") else f"{record}.{name}"

    def address(self, wanted: Array) -> str | None:
        if wanted.length == 1 and (one := self.place(lambda t: t == wanted.element, "address")):
            return f"&{one[0]}"
        found = self.array_for(wanted)
        if not found or not isinstance(found[1], Array):
            return None
        spare = found[1].length - wanted.length
        return f"{found[0]} + ({self.within(range(spare + 1), 0)})" if spare else found[0]

    def unknown(self, number: int) -> str:
        self.emit(f"volatile int {(name := self.dice.name('unknown'))} = {spelled(number)};")
        return name

    def print(self, expression: str, type: Scalar) -> None:
        if type.floating:
            self.emit(f'printf("%.17g\\n", {without_nan(expression)});')
        else:
            self.emit(f'printf("%lld\\n", (long long) ({expression}));')

    @contextmanager
    def loop(self, counter: str, start: str, test: str, step: int) -> Iterator[None]:
        types = ["int"] * 6 + ["long", "long long"] * start.isdigit()
        _, comparison, bound = test.split(" ", 2)
        if start.isdigit() and comparison == "<" and (bound.isdigit() or bound in NEVER_NEGATIVE):
            types += ["unsigned", "unsigned long"]
            types += ["unsigned char", "short"] * (bound.isdigit() and int(bound) < 250)
        advance = {1: f"{counter}++", -1: f"--{counter}"}.get(step, f"{counter} += {step}")
        with self.block(f"for ({self.dice.pick(types)} {counter} = {start}; {test}; {advance})"):
            self.scope.exits = (*leaving_loops(self), ("break",), ("continue",))
            yield
