"""Integers in lanes that keep only their low bits.

C computes `c[i] = (a[i] + b[i]) / 2` on ints, though its bytes never need over nine bits. Sixteen
bits to a lane give the same results, with twice the lanes. The low bits of a sum or a product come
from those of the operands, whatever is above. A comparison or a shift to the right looks at all the
bits, so its operands' ranges must fit. GCC calls the waste that this avoids over-widening.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import chain

from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS
from languages.blocks.operands import atoms
from languages.blocks.types import FLOATS, SIZE, type_of
from passes.analysis.flow.definitions import homes
from passes.analysis.loops.vector_costs import has_vector_form, lane_kind
from passes.analysis.numbers.folding import is_constant
from passes.analysis.numbers.intervals import WHOLE, Interval, exact, hull, within
from passes.analysis.numbers.ranges import magnitude_of, ranges

MODULAR = ("add", "sub", "mul", "and", "or", "xor", "neg", "not")
UNSIGNED: dict[str, b.Test] = {"lt": "ult", "le": "ule", "gt": "ugt", "ge": "uge"}
UNSIGNED_OPERATOR: dict[str, b.Operator] = {"div": "udiv", "rem": "urem"}


class LaneWidths:
    """The flattened `code` of a loop in the `function`, with at most so many `bits` to an integer.

    A lane that the program would have skipped may be out of range, but is never selected.
    """

    def __init__(
        self, code: Sequence[b.Stmt] = (), function: b.Function | None = None, bits: int = 64
    ) -> None:
        self.function, self.bits = function, bits
        self.defined = {s.dest.name: s.value for s in code if type(s) is b.Assign}
        self.known: dict[b.Atom, Interval] = {}

    def interval(self, atom: b.Atom) -> Interval:
        if type(atom) is b.Int:
            return atom.value, atom.value
        if atom not in self.known:
            self.known[atom] = self.find_interval(atom)
        return self.known[atom]

    def find_interval(self, atom: b.Atom) -> Interval:
        whole = WHOLE[type_of(atom)]
        if type(atom) is not b.Var or not self.function:
            return whole
        if atom.name in homes(self.function):
            return ranges(self.function).of(atom)
        match self.defined.get(atom.name):  # Flattening has made it.
            case b.Load(kind):
                return WHOLE[kind]
            case b.Unary("sext8" | "sext16" as op):
                return WHOLE[op.replace("sext", "i")]
            case b.Select() as choice if number := magnitude_of(choice, self.defined):
                low, high = self.interval(number)
                return (0, max(-low, high)) if low > whole[0] else whole
            case b.Select(then=then, otherwise=otherwise):  # Or a shuffle that stands as one.
                return hull(self.interval(then), self.interval(otherwise))
            case b.Binary(op, left, right):
                found = exact(op, self.interval(left), self.interval(right), whole)
                return found if found and within(found, whole) else whole
            case b.Compare():
                return 0, 1
        return whole

    def is_narrowed(self, value: b.Expr) -> bool:
        return type_of(value) not in FLOATS and 8 * SIZE[type_of(value)] > self.bits

    def sizes(self, values: Sequence[b.Expr]) -> list[int]:
        """Of the lanes that these take. An operand that is the same in all still fills a vector."""
        operands = [() if type(each) is b.Load else atoms(each) for each in values]
        return [SIZE[lane_kind(type_of(x), self.bits)] for x in chain(values, *operands)]

    def are_signed(self, *values: b.Atom, bits: int = 0) -> bool:
        """Each is what its low bits say, if they are read with a sign."""
        half = 1 << (bits or self.bits) - 1
        return all(within(self.interval(each), (-half, half - 1)) for each in values)

    def are_unsigned(self, *values: b.Atom, bits: int = 0) -> bool:
        limit = 1 << (bits or self.bits)
        return all(within(self.interval(each), (0, limit - 1)) for each in values)

    def factors(self, product: b.Atom) -> tuple[b.Atom, b.Atom] | None:
        """If the lanes have 16 bits, two numbers that fit in them and have this product."""
        match self.defined.get(product.name) if type(product) is b.Var else None:
            case b.Binary("mul", left, right) if self.bits == 16:
                if self.are_signed(left, right) or self.are_unsigned(left, right):
                    return left, right
        return None

    def signed_factors(self, term: b.Atom) -> tuple[b.Atom, b.Atom] | None:
        """The same for a product that may have been extended."""
        match self.defined.get(term.name) if type(term) is b.Var else None:
            case b.Convert("sext", _, operand):
                term = operand
        found = self.factors(term)
        return found if found and self.are_signed(*found) else None

    def difference(self, atom: b.Atom) -> tuple[b.Atom, b.Atom] | None:
        """The numbers that it is the difference of, if they fit in the lanes and it cannot wrap."""
        match self.defined.get(atom.name) if type(atom) is b.Var else None:
            case b.Binary("sub", left, right) if self.is_narrowed(atom):
                if self.are_signed(left, right) or self.are_unsigned(left, right):
                    return left, right
        return None

    def distant_bytes(self, term: b.Atom) -> tuple[b.Atom, b.Atom] | None:
        """If the lanes have 8 bits, two unsigned bytes that are so far apart."""
        if self.bits != 8 or not self.are_unsigned(term):
            return None
        made = self.defined.get(term.name) if type(term) is b.Var else None
        number = magnitude_of(made, self.defined) if type(made) is b.Select else None
        ends = self.difference(number) if number else None
        return ends if ends and self.are_unsigned(*ends) else (term, b.Int(0, type_of(term)))

    def narrowed(self, expr: b.Expr) -> b.Expr | None:
        """What to do to the operands' low bits to get the result's; None if they do not tell it."""
        if type(expr) is b.Convert and expr.op == "utof" and self.interval(expr.operand)[0] >= 0:
            expr = expr.set(op="itof")
        if not any(map(self.is_narrowed, (expr, *atoms(expr)))):
            return expr
        match expr:
            case b.Atom():
                return expr
            case b.Binary(op) | b.Unary(op) if op in MODULAR:
                return expr
            case b.Convert("sext" | "zext" | "trunc", _, operand):
                return operand
            case b.Convert("itof", _, operand) if self.bits == 32 and self.are_signed(operand):
                return expr
            case b.Unary("sext8" | "sext16" as op, operand):
                return operand if self.bits <= int(op.removeprefix("sext")) else expr
            case b.Binary("shl", _, b.Int(count)) if 0 <= count < self.bits:
                return expr
            case b.Binary("shr" | "sar" as op, left, b.Int(count)) if 0 <= count < 32:
                if count < self.bits and self.are_unsigned(left):
                    return expr.set(op="shr")
                if op == "sar" and self.are_signed(left):
                    return expr.set(right=b.Int(min(count, self.bits - 1), type_of(left)))
                return expr if self.is_shifted_product(expr) else None
            case b.Binary(op, left, b.Int(by) as right) if op in DIVISIONS:
                if by > 0 and self.are_unsigned(left, right):
                    return expr.set(op=UNSIGNED_OPERATOR.get(op, op))
                return expr if op in UNSIGNED_OPERATOR and self.are_signed(left, right) else None
            case b.Compare(test, left, right) | b.Select(test, left, right):
                if test in UNSIGNED and is_constant(right, 0) and not self.are_signed(left):
                    left, right = self.difference(left) or (left, right)
                narrow_test = self.narrowed_test(test, left, right)
                return expr.set(test=narrow_test, left=left, right=right) if narrow_test else None
        return None

    def is_shifted_product(self, shift: b.Binary) -> bool:
        """It needs more than its operand's lanes hold, but the factors give the high half too."""
        left = shift.left
        is_too_wide = self.bits == 16 and not (self.are_unsigned(left) or self.are_signed(left))
        return is_too_wide and type_of(left) == "i32" and self.factors(left) is not None

    def narrowed_test(self, test: b.Test, left: b.Atom, right: b.Atom) -> b.Test | None:
        # Extending their signs keeps numbers in their unsigned order too.
        if not self.is_narrowed(left) or self.are_signed(left, right):
            return test
        if test in ("clear", "any"):
            return test if self.are_unsigned(left) or self.are_unsigned(right) else None
        return UNSIGNED.get(test, test) if self.are_unsigned(left, right) else None

    def can_compute(self, expr: b.Expr, varying: Collection[str]) -> bool:
        if not any(map(self.is_narrowed, (expr, *atoms(expr)))):
            return True
        narrowed = self.narrowed(expr)
        return narrowed is not None and has_vector_form(narrowed, self.bits, varying)

    def can_accumulate(self, op: str, total: b.Var, terms: Sequence[b.Atom]) -> bool:
        """The lanes tell all of each term of a reduction."""
        if not self.is_narrowed(total):
            return True
        if op == "add":
            return all(
                self.are_signed(each) or self.are_unsigned(each) or self.signed_factors(each)
                for each in terms
            )
        return op != "mul" and (self.are_signed(*terms) or self.are_unsigned(*terms))


def narrowest(
    code: Sequence[b.Stmt],
    function: b.Function,
    varying: Collection[str],
    accesses: Sequence[b.Load | b.Store],
    reductions: Sequence[tuple[str, b.Var, Sequence[b.Atom]]] = (),
) -> LaneWidths:
    """Lanes that hold what the accesses move, and give every `varying` variable and reduction."""
    values = [s.value for s in code if type(s) is b.Assign and s.dest.name in varying]
    arithmetic = [value for value in values if type(value) is not b.Load]
    types = [type_of(each) for expr in arithmetic for each in (expr, *atoms(expr))]
    kinds = [*[each.kind for each in accesses], *FLOATS.intersection(types)]
    least = 8 * max([4 if kind in FLOATS else SIZE[kind] for kind in kinds], default=1)
    widths = LaneWidths(code, function, least)
    while not (
        all(widths.can_compute(expr, varying) for expr in arithmetic)
        and all(widths.can_accumulate(*each) for each in reductions)
    ):
        widths.bits *= 2
    return widths
