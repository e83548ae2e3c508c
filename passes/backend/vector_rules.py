"""The rules for selecting vector instructions that all targets share.

Each rule emits instructions, and returns the variable that holds the result. Whatever moves lanes
about is a shuffle of bytes, and a vector of constants is loaded from memory.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.types import SIZE, VECTOR_OF, VECTORS, type_of
from languages.machine.bits import encoder
from languages.source import CompileError
from languages.targets.common import bits_of
from passes.backend.selector import Selector


class Byte(NamedTuple):
    vector: b.Var
    place: int


# Where each byte of a result comes from, in at most two vectors; None if it does not matter.
Picks = Sequence[Byte | None]


class VectorRules(ABC):
    def __init__(self, selector: Selector, stmt: b.Assign) -> None:
        self.selector, self.dest, self.expr = selector, stmt.dest, stmt.value

    # What each target must say.

    @abstractmethod
    def binary(self, op: str, left: b.Var, right: b.Atom) -> b.Var: ...

    @abstractmethod
    def unary(self, op: str, operand: b.Var) -> b.Var: ...

    @abstractmethod
    def convert(self, op: b.Conversion, type: b.Type, operand: b.Var) -> b.Var:
        """Lane by lane: an extension, or a conversion to or from floats."""

    @abstractmethod
    def shuffle(self, type: b.Type, picks: Picks) -> b.Var: ...

    @abstractmethod
    def mask(self, test: b.Test, left: b.Var, right: b.Var) -> tuple[b.Var, bool]:
        """All ones in the lanes where the test holds, and True; or where it fails, and False."""

    @abstractmethod
    def blend(self, mask: b.Var, then: b.Var, otherwise: b.Var) -> b.Var: ...

    @abstractmethod
    def splat(self, type: b.Type, value: b.Atom) -> b.Var: ...

    @abstractmethod
    def pack(self, type: b.Type, lanes: Sequence[b.Atom]) -> b.Var: ...

    @abstractmethod
    def lane(self, dest: b.Var, vector: b.Var, index: int) -> None: ...

    # The rest.

    def assign(self) -> None:
        if type(expr := self.expr) is b.Lane:
            self.lane(self.dest, self.selector.variable(expr.vector), expr.index)
        else:
            self.selector.copy(self.dest, self.value(expr))

    def value(self, expr: b.Expr) -> b.Var:
        variable = self.selector.variable
        match expr:
            case b.Binary(op, left, right):
                return self.binary(op, variable(left), right)
            case b.Unary(op, operand):
                return self.unary(op, variable(operand))
            case b.Select():
                return self.select(expr)
            case b.Convert("splat", result, operand):
                copies = [operand] * VECTORS[result][1]
                return self.constants(result, copies) or self.splat(result, operand)
            case b.Convert(op, result, operand):
                return self.any_conversion(op, result, variable(operand))
            case b.Shuffle(left, right, places):
                lanes = [*lanes_in(variable(left)), *lanes_in(variable(right))]
                anything = [None] * len(lanes[0])
                picks = [byte for at in places for byte in (lanes[at] if at >= 0 else anything)]
                return self.shuffle(type_of(expr), picks)
            case b.Pack(result, given):
                return self.constants(result, given) or self.pack(result, list(given))
        raise self.lacking(type(expr).__name__, type_of(expr))

    def any_conversion(self, op: b.Conversion, type: b.Type, operand: b.Var) -> b.Var:
        if op == "trunc":
            return self.truncated(type, operand)
        return operand if op == "bits" else self.convert(op, type, operand)

    def truncated(self, type: b.Type, operand: b.Var) -> b.Var:
        kept = SIZE[VECTORS[type][0]]
        return self.shuffle(type, [byte for lane in lanes_in(operand) for byte in lane[:kept]])

    def select(self, value: b.Select) -> b.Var:
        left, right, then, otherwise = map(
            self.selector.variable, (value.left, value.right, value.then, value.otherwise)
        )
        mask, holds = self.mask(value.test, left, right)
        if SIZE[left.type] != SIZE[then.type]:
            op: b.Conversion = "sext" if SIZE[left.type] < SIZE[then.type] else "trunc"
            mask = self.any_conversion(op, mask_type(then.type), mask)
        return self.blend(mask, *((then, otherwise) if holds else (otherwise, then)))

    def constants(self, type: b.Type, lanes: Sequence[b.Atom]) -> b.Var | None:
        numbers = [lane.value for lane in lanes if isinstance(lane, b.Int | b.Float)]
        return self.constant(type, numbers) if len(numbers) == len(lanes) else None

    def constant(self, type: b.Type, lanes: Sequence[float]) -> b.Var:
        contents = encoder(type)(lanes).to_bytes(SIZE[type], "little")
        return self.selector.variable(b.Load(type, b.Address(self.selector.pooled_bytes(contents))))

    def repeated(self, type: b.Type, number: float) -> b.Var:
        return self.constant(type, [number] * VECTORS[type][1])

    def lacking(self, op: str, type: str) -> CompileError:
        """The optimizer asks for nothing of the kind, but Blocks may be written by hand."""
        return CompileError(f"{self.selector.target.name} has no instruction for {op} on {type}")


def element_of(vector: b.Var) -> b.Kind:
    return VECTORS[vector.type][0]


def mask_type(vector: b.Type) -> b.Type:
    element, lanes = VECTORS[vector]
    result: b.Type = VECTOR_OF[bits_of(element), lanes]
    return result


def lanes_in(vector: b.Var) -> list[list[Byte]]:
    size = SIZE[element_of(vector)]
    starts = range(0, SIZE[vector.type], size)
    return [[Byte(vector, start + each) for each in range(size)] for start in starts]


def sources_of(picks: Picks) -> list[b.Var]:
    return list(dict.fromkeys([pick.vector for pick in picks if pick]))


def places_in(vector: b.Var, picks: Picks) -> list[int]:
    """The picks from one vector, with -1 for the others."""
    return [pick.place if pick and pick.vector == vector else -1 for pick in picks]


def fits(picks: Picks, pattern: Sequence[Byte]) -> bool:
    return all(pick in (None, byte) for pick, byte in zip(picks, pattern, strict=False))


def zipped(left: b.Var, right: b.Var, size: int, start: int) -> list[Byte]:
    """Lanes of that size from each in turn, out of eight bytes of each."""
    lanes = range(start, start + 8, size)
    return [Byte(each, at + n) for at in lanes for each in (left, right) for n in range(size)]
