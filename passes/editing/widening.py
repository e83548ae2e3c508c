"""Turning scalar operations into vector ones, with one lane for each of several rounds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS, SHIFTS
from languages.blocks.operands import atoms, map_atoms
from languages.blocks.types import VECTORS, loaded, type_of
from languages.kit import here
from passes.analysis.loops.reductions import as_extreme
from passes.editing.emitting import Code
from passes.editing.fast_loops import Repetition
from passes.editing.quotients import divided

ELEMENTS = ("i32", "f32")
VECTOR_OF = {shape: name for name, shape in VECTORS.items()}


def lane_count() -> int:
    """How many 32-bit elements the target's vectors hold: 1 if it has none."""
    if here.target.startswith("x86"):
        return 8 if here.cpu == "avx2" else 4
    return 4 if here.target == "aarch64" else 1


def has_vector_form(expr: b.Expr) -> bool:
    if any(type_of(each) not in ELEMENTS for each in (expr, *atoms(expr))):
        return False
    match expr:
        case b.Binary(op, _, right) if op in DIVISIONS and type_of(right) == "i32":
            return type(right) is b.Int and abs(right.value) > 1
        case b.Binary(op, _, right) if op in SHIFTS:
            return type(right) is b.Int and 0 <= right.value < 32
        case b.Convert(op):
            return op in ("itof", "ftoi")
        case b.Unary(op):
            return op in ("neg", "not")
    return isinstance(expr, b.Binary | b.Select | b.Compare | b.Atom)


class Widening:
    """`vectors` has the variables that differ from lane to lane. Any other atom fills a vector.

    A vector of one lane is a scalar.
    """

    def __init__(self, into: Repetition, lanes: int) -> None:
        self.into, self.lanes = into, lanes
        self.vectors: dict[str, b.Atom] = {}

    def type(self, element: b.Kind) -> b.Type:
        return cast(b.Type, VECTOR_OF.get((loaded(element), self.lanes), element))

    def vector(self, atom: b.Atom) -> b.Atom:
        if type(atom) is b.Var and atom.name in self.vectors:
            return self.vectors[atom.name]
        return self.splat(atom, self.into.before)

    def splat(self, atom: b.Atom, code: Code) -> b.Atom:
        if self.lanes == 1:
            return atom
        return code.atom(b.Convert("splat", self.type(type_of(atom)), atom))

    def pack(self, lanes: Sequence[b.Atom], code: Code) -> b.Atom:
        if len(set(lanes)) == 1:
            return self.splat(lanes[0], code)
        return code.let(b.Pack(self.type(type_of(lanes[0])), lanes))

    def store(self, store: b.Store, address: b.Address) -> None:
        self.into.body.append(b.Store(self.type(store.kind), address, self.vector(store.value)))

    def assign(self, dest: b.Var, expr: b.Expr) -> None:
        body = self.into.body
        match as_extreme(expr):
            case _ if self.lanes == 1:
                expr = map_atoms(expr, self.vector)
            case b.Binary(op, left, b.Int() as divisor) if op in DIVISIONS:
                steps = Code()
                result = divided(steps, op, left, divisor, widen=False)
                assert result
                for step in steps:
                    assert type(step) is b.Assign
                    self.assign(step.dest, step.value)
                expr = self.vector(result)
            case b.Compare(test, left, right):
                choice = b.Select(test, left, right, b.Int(1, "i32"), b.Int(0, "i32"))
                expr = map_atoms(choice, self.vector)
            case b.Binary(op, left, count) if op in SHIFTS:
                expr = b.Binary(op, self.vector(left), count)
            case b.Binary("mul", left, b.Int(factor)) if factor > 0 and factor.bit_count() == 1:
                expr = b.Binary("shl", self.vector(left), b.Int(factor.bit_length() - 1, "i32"))
            case b.Unary("not", operand):
                expr = map_atoms(b.Binary("xor", operand, b.Int(-1, "i32")), self.vector)
            case b.Unary("neg", operand) if dest.type == "i32":
                expr = map_atoms(b.Binary("sub", b.Int(0, "i32"), operand), self.vector)
            case b.Convert(op, result_type, operand):
                expr = b.Convert(op, self.type(result_type), self.vector(operand))
            case scalar:
                expr = map_atoms(scalar, self.vector)
        self.vectors[dest.name] = expr if isinstance(expr, b.Atom) else body.let(expr, dest.name)
