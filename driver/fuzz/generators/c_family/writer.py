"""A program as it is being written: its lines, what is in scope, and how often this line runs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from driver.fuzz.generators.c_family.model import (
    Array,
    Function,
    Record,
    Scalar,
    Type,
    Variable,
    is_floating,
    parts,
)
from driver.fuzz.generators.dice import Dice, Productions, bare
from driver.fuzz.sample import Sample

MOST_REPEATS = 400  # Of one statement, in one call of its function.
Use = Literal["read", "write", "address"]


@dataclass
class Scope:
    variables: tuple[Variable, ...] = ()
    own: tuple[str, ...] = ()  # The names that the innermost block declares.
    functions: tuple[Function, ...] = ()
    integers: tuple[str, ...] = ()  # Expressions written so far, which may be written again.
    exits: tuple[tuple[str, ...], ...] = ()  # The ways to jump away, each as its statements.
    repeats: int = 1
    depth: int = 0
    pure: bool = False
    result: Type | None = None


class Writer(ABC):
    """An expression is text that needs no more parentheses; a statement goes into `lines`."""

    integers: ClassVar[Productions[str]]
    floats: ClassVar[Productions[str]]
    statements: ClassVar[Productions[bool]]
    operators: ClassVar[tuple[str, ...]]  # Those on integers that are defined for all operands.
    scalings: ClassVar[tuple[str, ...]]  # Those that are defined for a small positive constant.
    no_parameters: ClassVar[str]
    has_prototypes: ClassVar[bool]

    def __init__(self, dice: Dice) -> None:
        self.dice, self.scope = dice, Scope()
        self.lines: list[str] = []
        self.input: list[int] = []
        self.fuel = 0  # How many more statements to write in this function.
        self.cost = 0  # How many run in a call of it.
        # Most arrays are about this long, so that one loop can run over several.
        self.extent = dice.pick([4, 5, 8, 9, 12, 17, 19, 35])
        self.float_share = dice.pick([0, 0, 0.2, 0.3, 0.7])

    # What differs between SysY and C.

    @abstractmethod
    def preamble(self) -> None: ...

    @abstractmethod
    def scalar_type(self) -> Scalar: ...

    @abstractmethod
    def pointer_declarator(self, name: str) -> str: ...

    @abstractmethod
    def unknown(self, number: int) -> str:
        """An expression, for the start of `main`, whose value the compiler cannot know."""

    @abstractmethod
    def print(self, expression: str, type: Scalar) -> None: ...

    @abstractmethod
    def loop(self, counter: str, start: str, test: str, step: int) -> AbstractContextManager[None]:
        """Declare a counter, and repeat what is written inside while the test holds."""

    def element_type(self) -> Type:
        return self.scalar_type()

    def qualifiers(self, *, of_function: bool) -> str:
        return ""

    def address(self, wanted: Array) -> str | None:
        """Something to pass for a pointer."""
        found = self.array_for(wanted)
        return found and found[0]

    def advanced(self, array: str, count: int) -> str:
        """A pointer so many elements into an array, if the language has such pointers."""
        return array

    def element(self, array: str, type: Array, depth: int) -> str:
        return f"{array}[{self.within(range(type.length), depth)}]"

    def member(self, record: str, name: str) -> str:
        return f"{record}.{name}"

    # Lines and scopes.

    def sample(self) -> Sample:
        return Sample("\n".join(self.lines) + "\n", b"".join(b"%d\n" % n for n in self.input))

    def emit(self, *lines: str) -> None:
        self.lines += ["  " * self.scope.depth + line for line in lines]
        self.cost += self.scope.repeats * len(lines)

    @contextmanager
    def block(self, head: str = "", tail: str = "}") -> Iterator[None]:
        self.emit(f"{head} {{".lstrip())
        outer = self.scope
        self.scope = replace(outer, own=(), depth=outer.depth + 1)
        yield
        self.scope = outer
        self.emit(tail)

    def add(self, variable: Variable) -> Variable:
        self.hide(variable.name)
        self.scope.variables += (variable,)
        self.scope.own += (variable.name,)
        return variable

    def hide(self, name: str) -> None:
        visible = tuple(each for each in self.scope.variables if each.name != name)
        if len(visible) < len(self.scope.variables):
            self.scope.variables, self.scope.integers = visible, ()

    def new_name(self, prefix: str) -> str:
        """Now and then it shadows an outer name, which its initializer then cannot use."""
        scope = self.scope
        outer = [v.name for v in scope.variables if v.writable and v.name not in scope.own]
        if not outer or not self.dice.chance(0.12):
            return self.dice.name(prefix)
        self.hide(name := self.dice.pick(outer))
        return name

    def declaration(self, type: Type, name: str) -> str:
        if not isinstance(type, Array):
            return f"{type.name} {name}"
        inner = self.pointer_declarator(name) if type.pointer else f"{name}[{type.length}]"
        return self.declaration(type.element, inner)

    def can_repeat(self, times: int) -> bool:
        return self.scope.repeats * times <= MOST_REPEATS

    # Expressions.

    def integer(self, depth: int = 2) -> str:
        cost = self.cost
        text = self.dice.produce(self.integers, self, depth)
        if depth > 0 and cost == self.cost and len(text) < 60:
            self.scope.integers += (text,)
        return text

    def floating(self, depth: int = 2) -> str:
        return self.dice.produce(self.floats, self, depth)

    def number(self, type: Type, depth: int = 2) -> str:
        """Something that may be assigned to that scalar type."""
        floating = is_floating(type) and self.dice.chance(0.85)
        return bare(self.floating(depth) if floating else self.integer(depth))

    def within(self, span: range, depth: int = 1) -> str:
        """An integer in that span; if it can be, one that follows the loops around it."""
        dice, choices = self.dice, []
        known = [(v.name, v.span) for v in self.scope.variables if v.span][-4:]
        for name, values in known:
            choices += [(name, values[0], values[-1])] * 6
            if 0 <= values[0] <= values[-1] < 100:
                choices.append((f"{name} * 2", values[0] * 2, values[-1] * 2))
                choices.append((f"{name} / 2", values[0] // 2, values[-1] // 2))
                choices.append((f"{values[-1]} - {name}", 0, values[-1] - values[0]))
                other, more = dice.pick(known)
                if 0 <= more[0] <= more[-1] < 100:
                    choices.append(
                        (f"{name} + {other}", values[0] + more[0], values[-1] + more[-1])
                    )
        choices = [(text, low, high) for text, low, high in choices if high - low < len(span)]
        if choices and dice.chance(0.9):
            text, low, high = dice.pick(choices)
            offset = max(span[0] - low, min(dice.pick([0, 0, 0, 1, -1, 2, -2]), span[-1] - high))
            return plus(text, offset)
        if depth > 0 and dice.chance(0.3):
            size = len(span)
            return plus(f"({self.integer(depth - 1)} % {size} + {size}) % {size}", span[0])
        return str(dice.pick(span))

    def place(
        self, wanted: Callable[[Type], bool], use: Use = "read", depth: int = 1
    ) -> tuple[str, Type] | None:
        """A variable, or an element or member of one, of a wanted type."""

        def leads_there(type: Type) -> bool:
            # A pointer into a union would break C's rule on aliasing.
            return any(map(wanted, parts(type, in_unions=use != "address")))

        choices = [v for v in self.scope.variables if self.allows(v, use) and leads_there(v.type)]
        if not choices:
            return None
        variable = self.dice.recent(choices)
        text, type = variable.name, variable.type
        while not wanted(type):
            if isinstance(type, Array):
                text, type = self.element(text, type, depth), type.element
            elif isinstance(type, Record):
                member, type = self.dice.pick([f for f in type.fields if leads_there(f[1])])
                text = self.member(text, member)
        return text, type

    def array_for(self, wanted: Array) -> tuple[str, Type] | None:
        def fits(type: Type) -> bool:
            is_long = isinstance(type, Array) and type.length >= wanted.length
            return is_long and parts(type)[1] == wanted.element

        return self.place(fits, "address")

    def allows(self, variable: Variable, use: Use) -> bool:
        forbidden = use == "write" and variable.shared and self.scope.pure
        return use == "read" or (variable.writable and not forbidden)


def plus(text: str, offset: int) -> str:
    return f"{text} {'-' if offset < 0 else '+'} {abs(offset)}" if offset else text
