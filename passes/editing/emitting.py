"""Writing integer arithmetic as statements, with constants folded on the way."""

from __future__ import annotations

from languages.blocks.arithmetic import wrap
from languages.blocks.builder import Statements
from languages.blocks.forms import (
    Assign,
    Atom,
    Binary,
    Conversion,
    Convert,
    Expr,
    Int,
    Kind,
    Type,
    Unary,
    Var,
)
from languages.blocks.types import SIZE, plain, type_of
from languages.targets import data_model
from passes.analysis.numbers.folding import fold

# The right operand that leaves the left one as it is.
NEUTRAL = {"add": 0, "sub": 0, "mul": 1, "or": 0, "xor": 0, "shl": 0, "shr": 0, "sar": 0}


def integer(value: int, type: Type) -> Int:
    return Int(wrap(value, type), plain(type))


class Code(Statements):
    def atom(self, value: Expr) -> Atom:
        return value if isinstance(value, Atom) else fold(value) or self.let(value)

    def op(self, op: str, left: Atom, right: Atom | int) -> Atom:
        """`code.op("add", x, 1)` appends `tmp = x + 1`, and returns `tmp`."""
        if isinstance(right, int):
            right = integer(right, type_of(left))
        if type(right) is Int and right.value == NEUTRAL.get(op):
            return left
        return self.atom(Binary(op, left, right))  # type: ignore[arg-type]

    def convert(self, op: Conversion, type: Type, operand: Atom) -> Atom:
        return operand if plain(type_of(operand)) == type else self.atom(Convert(op, type, operand))

    def resized(self, number: Atom, type: Type) -> Atom:
        """An unsigned number, extended or cut short."""
        return self.convert("zext" if type == "i64" else "trunc", type, number)

    def subscript(self, index: Atom) -> Atom:
        """An index into one object, as wide as an address."""
        word = data_model().word
        is_wide = plain(type_of(index)) == word
        return index if is_wide else self.atom(Convert("sext", word, index, subscript=True))

    def finish(self, dest: Var, result: Atom) -> Code:
        """Leave the result in `dest`."""
        if self and type(last := self[-1]) is Assign and last.dest is result:
            self[-1] = last.set(dest=dest)
        else:
            self.append(Assign(dest, result))
        return self


def as_loaded(value: Atom, kind: Kind) -> Expr:
    """What a load of that kind would give, of a cell that the value was stored in."""
    if kind in ("u8", "u16"):
        return Binary("and", value, Int((1 << 8 * SIZE[kind]) - 1, "i32"))
    return Unary("sext8" if kind == "i8" else "sext16", value) if SIZE[kind] < 4 else value
