"""What is particular to SysY: its library, its one loop, and constants as array lengths."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from driver.fuzz.generators.c_family.expressions import FLOATING, INTEGERS
from driver.fuzz.generators.c_family.loops import LOOPS, leaving_loops
from driver.fuzz.generators.c_family.model import FLOAT, INT, Scalar, Type, Variable
from driver.fuzz.generators.c_family.statements import STRAIGHT
from driver.fuzz.generators.c_family.writer import Writer, plus


class SysYWriter(Writer):
    integers, floats, statements = INTEGERS, FLOATING, {**STRAIGHT, **LOOPS}
    operators = ("+", "+", "-", "*")
    scalings = ("*", "/")
    no_parameters, has_prototypes = "", False
    has_named_extent = False

    def preamble(self) -> None:
        if self.dice.chance(0.3):
            factor = self.dice.between(2, 9)
            self.emit(f"const int N = {self.extent * factor + 1} / {factor};")
            self.add(Variable("N", INT, writable=False))
            self.has_named_extent = True

    def declaration(self, type: Type, name: str) -> str:
        text = super().declaration(type, name)
        return text.replace(f"[{self.extent}]", "[N]") if self.has_named_extent else text

    def scalar_type(self) -> Scalar:
        return FLOAT if self.dice.chance(self.float_share) else INT

    def pointer_declarator(self, name: str) -> str:
        return f"{name}[]"

    def unknown(self, number: int) -> str:
        self.input.append(number)
        return "getint()"

    def print(self, expression: str, type: Scalar) -> None:
        if type.floating:  # The sign of a NaN differs between machines.
            self.emit(f"if ({expression} == {expression}) putfloat({expression}); putch(10);")
        else:
            self.emit(f"putint({expression}); putch(10);")

    @contextmanager
    def loop(self, counter: str, start: str, test: str, step: int) -> Iterator[None]:
        advance = f"{counter} = {plus(counter, step)}"
        self.emit(f"int {counter} = {start};")
        with self.block(f"while ({test})"):
            self.scope.exits = (*leaving_loops(self), ("break",), (advance, "continue"))
            yield
            self.emit(f"{advance};")
        if self.dice.chance(0.3):  # Its last value may be used.
            self.add(Variable(counter, INT, writable=False))
