"""Turning scalar operations into vector ones, with one lane for each of several iterations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS, SHIFTS
from languages.blocks.operands import map_atoms
from languages.blocks.types import FLOATS, SIZE, VECTOR_OF, VECTORS, loaded, type_of
from passes.analysis.loops.flattening import Flat
from passes.analysis.loops.interleaving import Group
from passes.analysis.loops.lane_widths import LaneWidths
from passes.analysis.loops.reductions import as_extreme
from passes.analysis.loops.vector_costs import has_vector_form, lane_kind
from passes.analysis.loops.walks import Access
from passes.editing.emitting import Code, integer
from passes.editing.expander import Expander
from passes.editing.fast_loops import Repetition
from passes.editing.quotients import divided
from passes.editing.vector_code import VectorCode
from passes.editing.weaving import Weaving


class Widening:
    """`vectors` has the variables that differ from lane to lane. Any other atom fills a vector.

    `scalars` has those of the others that have new names. A vector of one lane is a scalar.
    """

    def __init__(self, into: Repetition, lanes: int, widths: LaneWidths | None = None) -> None:
        self.into, self.lanes, self.widths = into, lanes, widths or LaneWidths()
        self.code = VectorCode(into.body, into.before)
        self.vectors: dict[str, b.Atom] = {}
        self.scalars: dict[str, b.Atom] = {}
        self.fields: dict[Access, b.Atom] = {}  # What the accesses of a group move.

    def type(self, scalar: b.Type) -> b.Type:
        """Of the vector that stands for a variable."""
        element = lane_kind(scalar, self.widths.bits)
        result: b.Type = scalar if self.lanes == 1 else VECTOR_OF[element, self.lanes]
        return result

    def kind(self, cell: b.Kind) -> Any:
        """Of cells that lie side by side."""
        element = {"u8": "i8", "u16": "i16"}.get(cell, cell)
        return cell if self.lanes == 1 else VECTOR_OF[element, self.lanes]

    def is_varying(self, atom: b.Atom) -> bool:
        return type(atom) is b.Var and atom.name in self.vectors

    def vector(self, atom: b.Atom) -> b.Atom:
        if type(atom) is b.Var and atom.name in self.vectors:
            return self.vectors[atom.name]
        return self.splat(self.scalar(atom, 0), self.into.before)

    def scalar(self, atom: b.Atom, lane: int) -> b.Atom:
        if type(atom) is not b.Var:
            return atom
        if atom.name in self.vectors:
            return self.into.body.atom(b.Lane(self.vectors[atom.name], lane))
        return self.scalars.get(atom.name, atom)

    def splat(self, atom: b.Atom, code: Code) -> b.Atom:
        return self.pack([atom] * self.lanes, code)

    def pack(self, lanes: Sequence[b.Atom], code: Code) -> b.Atom:
        if self.lanes == 1:
            return lanes[0]
        result = self.type(type_of(lanes[0]))
        if type_of(lanes[0]) == "i64" and self.widths.bits < 64:
            lanes = [code.convert("trunc", "i32", each) for each in lanes]
        if len(set(lanes)) == 1:
            return code.atom(b.Convert("splat", result, lanes[0]))
        return code.let(b.Pack(result, lanes))

    def load(self, kind: b.Kind, address: b.Address, *, backward: bool = False) -> b.Atom:
        """Cells that lie side by side, from the lowest."""
        cells: b.Atom = self.into.body.let(b.Load(self.kind(kind), address))
        if self.lanes == 1:
            return cells
        return self.extended(self.code.reversed(cells) if backward else cells, kind)

    def load_field(self, load: b.Load, group: Group, start: b.Address, *, backward: bool) -> b.Atom:
        """The first load of a group makes them all. Their lowest cell is at `start`."""
        if load == group.leader:
            weaving = Weaving(group, self.kind(load.kind), start, self.code)
            self.fields |= weaving.load(backward=backward)
        return self.extended(self.fields[load], load.kind)

    def store_field(
        self, store: b.Store, group: Group, start: b.Address, *, backward: bool
    ) -> None:
        """The last store of a group makes them all."""
        self.fields[store] = self.cut_to_size(store)
        if store == group.leader:
            weaving = Weaving(group, self.kind(store.kind), start, self.code)
            weaving.store({each: self.fields[each] for each in group.fields}, backward=backward)

    def extended(self, cells: b.Atom, kind: b.Kind) -> b.Atom:
        element = lane_kind(loaded(kind), self.widths.bits)
        return self.code.resized(cells, element, is_signed=not kind.startswith("u"))

    def store(self, store: b.Store, address: b.Address, *, backward: bool = False) -> None:
        value = self.cut_to_size(store)
        value = self.code.reversed(value) if backward else value
        self.into.body.append(b.Store(self.kind(store.kind), address, value))

    def cut_to_size(self, store: b.Store) -> b.Atom:
        value, kind = self.vector(store.value), self.kind(store.kind)
        return self.code.resized(value, VECTORS[kind][0]) if self.lanes > 1 else value

    def assign(self, dest: b.Var, expr: b.Expr) -> None:
        result = map_atoms(expr, self.vector) if self.lanes == 1 else self.widened(expr)
        is_named = isinstance(result, b.Atom)
        self.vectors[dest.name] = result if is_named else self.into.body.let(result, dest.name)  # type: ignore[assignment]

    def widened(self, original: b.Expr) -> b.Expr:
        expr, code = self.widths.narrowed(original), self.code
        assert expr, "the lanes were chosen to be wide enough"
        if product := self.short_product(expr):
            return product
        if not has_vector_form(expr, self.widths.bits, self.vectors):
            return self.lane_by_lane(expr)
        match as_extreme(expr):
            case b.Binary() as binary:
                return self.binary(binary)
            case b.Compare(test, left, right):
                choice = b.Select(test, left, right, b.Int(1, "i32"), b.Int(0, "i32"))
                return map_atoms(choice, self.vector)
            case b.Unary("not", operand):
                return code.op("xor", self.vector(operand), -1)
            case b.Unary("neg", operand) if type_of(operand) not in FLOATS:
                return code.negated(self.vector(operand))
            case b.Unary("sext8" | "sext16" as op, operand):
                excess = min(self.widths.bits, 32) - int(op.removeprefix("sext"))
                return code.op("sar", code.op("shl", self.vector(operand), excess), excess)
            case b.Convert(op, result, operand):
                return b.Convert(op, self.type(result), self.vector(operand))
        return map_atoms(expr, self.vector)

    def lane_by_lane(self, expr: b.Expr) -> b.Atom:
        """What has no vector form is done by scalars, in case the rest of the loop pays for it."""
        each = [map_atoms(expr, partial(self.scalar, lane=lane)) for lane in range(self.lanes)]
        return self.pack([self.into.body.let(one) for one in each], self.into.body)

    def binary(self, expr: b.Binary) -> b.Expr:
        op, left, right, code = expr.op, expr.left, expr.right, self.code
        if type(right) is b.Int and op in DIVISIONS:
            return self.divided(op, left, right)
        if type(right) is b.Int and op in ("shr", "sar") and self.widths.is_shifted_product(expr):
            return self.shifted_product(op, left, right.value)
        if type(right) is b.Int:
            return code.op(op, self.vector(left), right.value)
        if op in SHIFTS and not self.is_varying(right):
            count = self.into.before.convert("trunc", "i32", self.scalar(right, 0))
            return b.Binary(op, self.vector(left), count)
        return code.op(op, self.vector(left), self.vector(right))

    def divided(self, op: str, dividend: b.Atom, divisor: b.Int) -> b.Atom:
        steps, bits = Code(), min(self.widths.bits, 8 * SIZE[divisor.type])
        known = self.widths.interval(dividend)
        result = divided(steps, op, dividend, divisor, widen=False, known=known, bits=bits)
        assert result
        for step in steps:
            assert type(step) is b.Assign and type(value := step.value) is b.Binary
            right = value.right.value if type(value.right) is b.Int else self.vector(value.right)
            self.vectors[step.dest.name] = self.code.op(value.op, self.vector(value.left), right)
        return self.vector(result)

    def short_product(self, expr: b.Expr) -> b.Atom | None:
        """64-bit lanes are multiplied by one instruction if the factors have only 32 bits."""
        if (
            type(expr) is b.Binary
            and expr.op == "mul"
            and self.type(type_of(expr)).startswith("i64")
        ):
            factors = expr.left, expr.right
            if self.widths.are_signed(*factors, bits=32):
                return self.code.op("lowmul", self.vector(expr.left), self.vector(expr.right))
            if self.widths.are_unsigned(*factors, bits=32):
                return self.code.op("ulowmul", self.vector(expr.left), self.vector(expr.right))
        return None

    def shifted_product(self, op: b.Operator, product: b.Atom, count: int) -> b.Atom:
        """Sixteen bits from within a product, of which a 16-bit lane has only the low half."""
        factors, code = self.widths.factors(product), self.code
        assert factors
        multiply: b.Operator = "mulh" if self.widths.are_signed(*factors) else "umulh"
        high = code.op(multiply, self.vector(factors[0]), self.vector(factors[1]))
        if count >= 16:
            return code.op(op, high, count - 16)
        low = code.op("shr", self.vector(product), count)
        return code.op("or", code.op("shl", high, 16 - count), low) if count else low

    def progression(self, first: b.Atom, step: b.Atom, order: range) -> b.Atom:
        """An induction variable's values in these iterations, before the loop."""
        before = self.into.before
        offsets = [before.op("mul", step, integer(each, type_of(step))) for each in order]
        return before.let(b.Binary("add", self.splat(first, before), self.pack(offsets, before)))


def first_value(carried: b.Var, flat: Flat, code: Expander) -> b.Atom:
    """What a carried variable starts with. If it stands for a cell, that is in memory."""
    if store := flat.cells.get(carried):
        return code.let(b.Load(store.kind, b.Address(code.value(flat.walks.of(store).first))))
    return flat.loop.starts[carried]


def put_back(cell: b.Var, value: b.Atom, flat: Flat, code: Expander) -> None:
    store = flat.cells[cell]
    code.append(store.set(address=b.Address(code.value(flat.walks.of(store).first)), value=value))
