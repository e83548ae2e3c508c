"""Fold constants and apply the identities of wrapping integer arithmetic, from a table.

    a = x + 1
    b = a - 5                  =>*     b = x + -4
    c = b * 1                          return b
    return c

This is algebraic simplification, a kind of peephole optimization (McKeeman, 1965).
No rule adds more than a step, even where the inner results have other uses. Floats have hardly any
identities that hold to the last bit; those few are in `editing/float_rules`.
"""

from __future__ import annotations

from typing import Any

from languages.blocks import forms as b
from languages.blocks.arithmetic import COMMUTATIVE, NEGATED, SWAPPED, signed
from languages.blocks.builder import temporary
from languages.blocks.operands import substitute
from languages.blocks.types import FLOATS, INTEGERS, VECTORS, type_of
from languages.kit import here
from passes.analysis.flow.definitions import in_order
from passes.analysis.flow.effects import COPIES
from passes.analysis.loops.reductions import as_extreme
from passes.analysis.numbers.folding import fold
from passes.editing.edits import stand_in, with_blocks, with_body
from passes.editing.float_rules import simplified_float
from passes.editing.optimization import optimization
from passes.editing.patterns import Rules

TABLE = """
    x + 0 -> x
    (x + A) + B -> x + (A + B)
    (A - x) + B -> (A + B) - x
    ~x + A -> (A - 1) - x
    (x - y) + y -> x
    x + -y -> x - y
    x * A + x -> x * (A + 1)
    x * A + x * B -> x * (A + B)
    x - A -> x + -A
    0 - x -> -x
    A - (x + B) -> (A - B) - x
    A - (B - x) -> x + (A - B)
    x - x -> 0
    x - -y -> x + y
    (x + y) - y -> x
    (x + y) - x -> y
    x - (x + y) -> -y
    y - (x + y) -> -x
    x - (x - y) -> y
    (x - y) - x -> -y
    (x + A) - (x + B) -> A - B
    x * A - x -> x * (A - 1)
    x - x / A * A -> x % A
    x - x / y * y -> x % y
    --x -> x
    -(x - y) -> y - x
    -(x * A) -> x * -A
    ~~x -> x

    x * 0 -> 0
    x * 1 -> x
    x * -1 -> -x
    x * A * B -> x * (A * B)
    -x * A -> x * -A
    (x * A + B) * C -> x * (A * C) + B * C
    (x << A) * B -> x * (B << A) if 0 <= A < BITS
    x / 1 -> x
    x / -1 -> -x
    x / A / B -> x / (A * B) if A > 0 and B > 0 and fits(A * B, BITS)
    x % 1 -> 0
    x % -1 -> 0
    x % A -> x % -A if A < 0 and fits(-A, BITS)
    x % A % B -> x % B if B > 0 and A % B == 0
    x % A % B -> x % A if 0 < A <= B
    (x % A + A) % A -> x & (A - 1) if is_power(A) and fits(2 * A - 1, BITS)
    udiv(x, A) -> shr(x, log2(A)) if is_power(A)
    urem(x, A) -> x & (A - 1) if is_power(A)

    x & 0 -> 0
    x & -1 -> x
    x & x -> x
    x & A & B -> x & (A & B)
    (x | A) & B -> x & B if A & B == 0
    (x | A) & B -> B if A & B == B
    (x << A) & B -> 0 if 0 <= B < 1 << (A % BITS)
    ((x & A) | y) & B -> y & B if A & B == 0
    (y | (x & A)) & B -> y & B if A & B == 0
    shr((x & A) | y, B) -> shr(y, B) if 0 <= B < BITS and 0 <= A < 1 << B
    shr(y | (x & A), B) -> shr(y, B) if 0 <= B < BITS and 0 <= A < 1 << B
    shr(x & A, B) & C -> shr(x, B) & C if 0 <= B < BITS and C >= 0 and not C << B & ~A
    x | 0 -> x
    x | -1 -> -1
    x | x -> x
    x | A | B -> x | (A | B)
    x ^ 0 -> x
    x ^ -1 -> ~x
    x ^ x -> 0
    x ^ A ^ B -> x ^ (A ^ B)
    (x ^ y) ^ y -> x
    (x ^ y) ^ x -> y
    (x >> A) ^ (y >> A) -> (x ^ y) >> A
    (x & A) ^ (y & A) -> (x ^ y) & A
    (x ^ A) >> B -> (x >> B) ^ (A >> B) if 0 <= B < BITS
    x << 0 -> x
    x >> 0 -> x
    shr(x, 0) -> x
    x << A << B -> x << (A + B) if 0 <= A <= A + B < BITS
    x >> A >> B -> x >> min(A + B, BITS - 1) if A >= 0 and B >= 0
    shr(shr(x, A), B) -> shr(x, A + B) if 0 <= A <= A + B < BITS
    x >> A << A -> x & -(1 << A) if 0 <= A < BITS
    shr(x << A, A) -> x & ((1 << BITS - A) - 1) if 0 <= A < BITS
    shr(x << A, B) -> shr(x, B - A) & ((1 << BITS - B) - 1) if 0 < A < B < BITS
    (A - x) & B -> -x & B if is_power(B + 1) and A & B == 0

    (x << A) | shr(x, B) -> rotr(x, B) if 0 < A < BITS == A + B
    (x << A) ^ shr(x, B) -> rotr(x, B) if 0 < A < BITS == A + B
    (x << A) + shr(x, B) -> rotr(x, B) if 0 < A < BITS == A + B
    rotr(x, 0) -> x
    rotr(x, y & A) -> rotr(x, y) if A == BITS - 1
    bswap(bswap(x)) -> x

    trunc(sext(x)) -> x
    trunc(zext(x)) -> x
    sext8(sext8(x)) -> sext8(x)
    sext16(sext16(x)) -> sext16(x)
    sext16(sext8(x)) -> sext8(x)
    sext8(x & A) -> sext8(x) if A & 0xFF == 0xFF
    sext8(x) & A -> x & A if 0 <= A <= 0xFF
    sext16(x) & A -> x & A if 0 <= A <= 0xFFFF

    x == x -> 1
    x <= x -> 1
    x >= x -> 1
    x != x -> 0
    x < x -> 0
    x > x -> 0
    ult(x, 0) -> 0
    uge(x, 0) -> 1
    ugt(x, 0) -> x != 0
    ule(x, 0) -> x == 0
    x % A == 0 -> clear(x, A - 1) if is_power(A)
    x % A != 0 -> any(x, A - 1) if is_power(A)
    x % 2 == 1 -> (x & (1 - (1 << BITS - 1))) == 1
    x % 2 != 1 -> (x & (1 - (1 << BITS - 1))) != 1
    (x & A) == A -> any(x, A) if is_power(A)
    (x & A) != A -> clear(x, A) if is_power(A)
    (x & A) == (y & A) -> clear(x ^ y, A)
    (x & A) != (y & A) -> any(x ^ y, A)
    any(x >> A, B) -> any(x, B << A) if 0 <= A < BITS and fits(B << A, BITS) and B > 0
    clear(x >> A, B) -> clear(x, B << A) if 0 <= A < BITS and fits(B << A, BITS) and B > 0
    sext(x) == A -> x == A if fits(A, 32)
    sext(x) != A -> x != A if fits(A, 32)
    sext(x) < sext(y) -> x < y
"""

# Rotations by a variable. The count of an i64 is often an i32, so each is also `wide`ned.
ROTATIONS = """
    shr(x, wide(y)) | x << wide(A - y) -> rotr(x, wide(y)) if A == BITS
    shr(x, wide(y)) | x << wide(-y & A) -> rotr(x, wide(y)) if A == BITS - 1
    shr(x, wide(y & A)) | x << wide(-y & A) -> rotr(x, wide(y)) if A == BITS - 1
    x << wide(y) | shr(x, wide(A - y)) -> rotr(x, -wide(y)) if A == BITS
    x << wide(y) | shr(x, wide(-y & A)) -> rotr(x, -wide(y)) if A == BITS - 1
    x << wide(y & A) | shr(x, wide(-y & A)) -> rotr(x, -wide(y)) if A == BITS - 1
"""

ZEROS = b.Int(0, "i32"), b.Int(0, "i64")
RULES = Rules(
    TABLE + "".join([ROTATIONS.replace("wide", how) for how in ("", "sext", "zext")]),
    fits=lambda number, bits: signed(number, bits) == number,
    is_power=lambda number: number > 0 and number & (number - 1) == 0,
    log2=lambda number: number.bit_length() - 1,
)


@optimization
def simplify_algebra(function: b.Function) -> b.Function:
    simplifier = Simplifier()
    return with_blocks(function, [simplifier.block(block) for block in in_order(function)])


class Simplifier:
    def __init__(self) -> None:
        self.values: dict[str, b.Atom] = {}
        self.definitions: dict[str, b.Expr] = {}
        self.body: list[b.Stmt] = []

    def block(self, block: b.Block) -> b.Block:
        self.body = []
        for stmt in block.body:
            stmt, here.at = substitute(stmt, self.values) if self.values else stmt, stmt.at
            if type(stmt) is b.Assign:
                self.assign(stmt)
            elif type(stmt) is not b.Guard:
                self.body.append(stmt)
            elif (guard := self.test(stmt)) is not True:
                self.body.append(guard or stmt)
        end, here.at = substitute(block.end, self.values), block.end.at
        if type(end) is b.Branch:
            branch = self.test(end)
            end = end.then if branch is True else branch or end.otherwise
        return with_body(block, self.body, end)

    def assign(self, stmt: b.Assign) -> b.Atom:
        value: Any = stmt.value if type(stmt.value) is b.Load else self.simplified(stmt.value)
        if type(value) in COPIES and (atom := stand_in(stmt.dest, value)):
            self.values[stmt.dest.name] = atom
            return atom
        if type(value) in (b.Binary, b.Unary, b.Convert, b.Compare):
            self.definitions[stmt.dest.name] = value
        self.body.append(stmt if value is stmt.value else stmt.set(value=value))
        return stmt.dest

    def name(self, value: b.Expr) -> b.Atom:
        return self.assign(b.Assign(temporary(type_of(value)), value))

    def simplified(self, expr: b.Expr) -> b.Expr:
        if type(expr) is b.Select:
            return self.selection(expr)
        while not (folded := fold(expr)):
            own = operand_type(expr)
            if own in INTEGERS:
                result = RULES.apply(expr := constant_last(expr), self.definitions, self.name)
                if result is not expr:
                    expr = result
                    continue
            if own in VECTORS and type(expr) is b.Binary and expr.op == "add":
                return expr.right if self.is_zeros(expr.left) else expr
            is_on_floats = own in FLOATS or (type(expr) is b.Convert and expr.op == "bits")
            return simplified_float(expr, self.definitions) if is_on_floats else expr
        return folded

    def is_zeros(self, vector: b.Atom) -> bool:
        """As a reduction's lanes are at first, where its loop has turned out to run once."""
        made = self.definition(vector)
        return type(made) is b.Convert and made.op == "splat" and made.operand in ZEROS

    def selection(self, select: b.Select) -> b.Expr:
        if select.then == select.otherwise or (tested := self.test(select)) is True:
            return select.then
        if not tested:
            return select.otherwise
        if type_of(select) in VECTORS:
            return as_extreme(select)
        if mask := self.as_mask(tested):
            return mask
        match select.then, select.otherwise:
            case b.Int(1, "i32"), b.Int(0):
                return b.Compare(tested.test, tested.left, tested.right)
            case b.Int(0, "i32"), b.Int(1) if type_of(tested.left) in INTEGERS:
                return b.Compare(NEGATED[tested.test], tested.left, tested.right)
        return tested  # type: ignore[no-any-return]

    def as_mask(self, select: b.Select) -> b.Expr | None:
        """A remainder by a power of two, which is raised if it is negative."""
        if select.right not in ZEROS or select.test not in ("lt", "ge"):
            return None
        raised, kept = (select.then, select.otherwise)[:: 1 if select.test == "lt" else -1]
        match self.definition(kept):
            case b.Binary("rem", x, b.Int(power) as by) if power > 0 and power.bit_count() == 1:
                if kept == select.left and self.definition(raised) == b.Binary("add", kept, by):
                    return b.Binary("and", x, by.set(value=power - 1))
        return None

    def definition(self, atom: b.Atom) -> b.Expr | None:
        return self.definitions.get(atom.name) if type(atom) is b.Var else None

    def test(self, form: Any) -> Any:
        """A guard, a branch or a selection with a simpler test; or the test's outcome."""
        test = b.Compare(form.test, form.left, form.right)
        result: Any = self.simplified(test)
        if type(result) is b.Int:
            return bool(result.value)
        if result is test:
            return form
        return form.set(test=result.test, left=result.left, right=result.right)


def operand_type(expr: b.Expr) -> str:
    if type(expr) is b.Binary or type(expr) is b.Compare:
        return getattr(expr.left, "type", "i64")  # An address has no `type`.
    if type(expr) is b.Unary or type(expr) is b.Convert:
        return getattr(expr.operand, "type", "i64")
    return ""


def constant_last(expr: b.Expr) -> b.Expr:
    if type(expr) is b.Binary and type(expr.left) is b.Int and expr.op in COMMUTATIVE:
        return expr.set(left=expr.right, right=expr.left)
    if type(expr) is b.Compare and type(expr.left) is b.Int:
        return b.Compare(SWAPPED[expr.test], expr.right, expr.left)
    return expr
