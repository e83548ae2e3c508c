"""Filling in the types that the text leaves out, by unification.

Atoms that must have one type go into one set, with that type if anything gives it. What is still
open at the end is a word if it serves as an address, and else an i32 or an f64.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from languages.analysis.sets import DisjointSets
from languages.blocks import forms as b
from languages.blocks.arithmetic import SHIFTS, single
from languages.blocks.operands import atoms, jumps, map_atoms, statements, written
from languages.blocks.types import FLOATS, SIZE, VECTOR_OF, VECTORS, loaded, plain
from languages.source import CompileError

UNKNOWN: Any = "?"
RESULT = b.Var("the result", UNKNOWN)

Alike = Sequence[Any]  # Atoms and types that are all of one type.

# What a conversion takes and gives, if nothing else says.
USUAL_CONVERSIONS = {
    "sext": ("i32", "i64"), "zext": ("i32", "i64"), "trunc": ("i64", "i32"), "high": ("i64", "i32"),
    "itof": ("i32", "f32"), "utof": ("i32", "f32"), "ftoi": ("f32", "i32"), "ftou": ("f32", "i32"),
    "fconv": ("f32", "f64"), "bits": ("f32", "i32"), "splat": ("i32", "i32x4"),
}  # fmt: skip


def with_types(function: b.Function, unset: Sequence[b.Var], word: b.Type) -> b.Function:
    return Inference(function, unset, word).typed_function()


def typed_constant(atom: Any, type: b.Type) -> Any:
    """A number in the type that it shows, or else in this one."""
    if not isinstance(atom, b.Int | b.Float):
        return atom
    type = type if atom.type == UNKNOWN else atom.type
    if type not in FLOATS:
        return atom.set(type=type)
    if isinstance(atom, b.Int) and atom.value.bit_length() > 1000:
        raise CompileError(f"this number is too large for an {type}", atom.at)
    return b.Float(single(atom.value) if type == "f32" else float(atom.value), type, at=atom.at)


class Inference:
    def __init__(self, function: b.Function, unset: Sequence[b.Var], word: b.Type) -> None:
        self.function, self.word, self.sets = function, word, DisjointSets[Hashable]()
        self.params = {block.label: block.params for block in function.blocks}
        self.declared: dict[str, b.Type] = {}
        dests = [dest for stmt in statements(function) if (dest := written(stmt))]
        for group in (function.params, unset, *self.params.values(), dests):
            for variable in group:
                self.declare(variable, variable.type)
        self.declare(RESULT, function.result or UNKNOWN)
        for rules in (self.demands, self.guesses):
            for stmt in statements(function):
                for alike in rules(stmt):
                    self.unify(alike)

    def declare(self, variable: b.Var, type: b.Type) -> None:
        if type != UNKNOWN:
            if (known := self.declared.setdefault(variable.name, type)) != type:
                raise CompileError(f"{variable.name} is both {known} and {type}", variable.at)
            self.unify([variable, type])

    def key(self, member: Any) -> Hashable:
        """A set that has a type is known by it."""
        match member:
            case str():
                return plain(member)  # type: ignore[arg-type]
            case b.Var(name):
                return self.sets.find(("variable", name))
            case b.Int(_, type) | b.Float(_, type):
                return self.sets.find(id(member)) if type == UNKNOWN else plain(type)
        return self.word

    def unify(self, alike: Alike) -> None:
        """Two types that clash stay apart, for `well_typed` to report."""
        for other in alike[1:]:
            keeper, merged = sorted(map(self.key, (alike[0], other)), key=SIZE.__contains__)[::-1]
            if merged not in SIZE:
                self.sets.merge(keeper, merged)

    def demands(self, stmt: b.Stmt | b.End) -> Iterator[Alike]:
        match stmt:
            case b.Assign(dest, value):
                yield from self.demands_of_value(dest, value)
            case b.Store(kind, _, value):
                yield value, loaded(kind)
            case b.Guard(_, left, right) | b.Branch(_, left, right):
                yield left, right
            case b.Call(_, callee):
                yield callee, self.word
            case b.Return(b.Atom() as value):
                yield value, RESULT
        for jump in jumps(stmt) if isinstance(stmt, b.End) else ():
            yield from zip(jump.args, self.params.get(jump.label, ()), strict=False)

    def demands_of_value(self, dest: b.Var, value: b.Expr) -> Iterator[Alike]:
        match value:
            case b.Binary(op, left, b.Int()) if op in SHIFTS:
                yield dest, left
            case b.Atom() | b.Unary() | b.Binary():
                yield dest, *atoms(value)
            case b.Compare(_, left, right):
                yield from [(dest, "i32"), (left, right)]
            case b.Select(_, left, right, then, otherwise):
                yield from [(dest, then, otherwise), (left, right)]
            case b.Load("value") | b.Allocate():
                self.declare(dest, self.declared.get(dest.name, "value"))
            case b.Load(kind):
                yield dest, loaded(kind)
            case b.StackPointer():
                yield dest, self.word

    def guesses(self, stmt: b.Stmt | b.End) -> Iterator[Alike]:
        match stmt:
            case b.Store(address=address) | b.Assign(value=b.Load(address=address)):
                yield address.base, self.word
            case b.Assign(dest, b.Convert(op, _, operand)):
                source, result = USUAL_CONVERSIONS[op]
                yield from [(dest, result), (operand, source)][: 1 + (type(operand) is b.Var)]
            case b.Assign(dest, b.Lane(vector)):
                yield dest, loaded(VECTORS.get(self.type_of(vector), ("i32", 1))[0])
            case b.Assign(dest, b.Shuffle(left, right, places)):
                element, _ = VECTORS.get(self.type_of(left), ("i32", 4))
                shuffled = VECTOR_OF.get((element, len(places)), "i32x4")
                yield from [(dest, shuffled), (left, shuffled), (right, shuffled)]
            case b.Assign(dest, b.Pack()):
                yield dest, "i32x4"
        for atom in atoms(stmt):
            if type(atom) is b.Float:
                yield atom, "f64"

    def type_of(self, atom: b.Atom) -> Any:
        if type(atom) is b.Var and atom.name in self.declared:
            return self.declared[atom.name]
        return key if (key := self.key(atom)) in SIZE else "i32"

    def typed(self, atom: Any) -> Any:
        if type(atom) is b.Var:
            return atom.set(type=self.type_of(atom))
        return typed_constant(atom, self.type_of(atom))

    def typed_statement(self, stmt: Any) -> Any:
        match stmt:
            case b.Assign(dest, b.Binary(op, _, b.Int() as count)) if op in SHIFTS:
                self.unify([count, "i32" if self.type_of(dest) in VECTORS else dest])
            case b.Assign(dest, b.Convert() | b.Pack() as value):
                stmt = stmt.set(value=value.set(type=plain(self.type_of(dest))))
        stmt = map_atoms(stmt, self.typed)
        return stmt.set(dest=self.typed(stmt.dest)) if written(stmt) else stmt

    def typed_function(self) -> b.Function:
        function = self.function
        blocks = [
            block.set(
                params=[self.typed(param) for param in block.params],
                body=[self.typed_statement(stmt) for stmt in block.body],
                end=self.typed_statement(block.end),
            )
            for block in function.blocks
        ]
        returns = any(type(block.end) is b.Return and block.end.value for block in blocks)
        result = function.result or (self.type_of(RESULT) if returns else None)
        params = [self.typed(param) for param in function.params]
        return function.set(params=params, result=result, blocks=blocks)
