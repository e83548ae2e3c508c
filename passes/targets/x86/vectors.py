"""Selection of x86's vector instructions."""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.arithmetic import COMMUTATIVE, EXTREMES, NEGATED, SHIFTS, SWAPPED, unsigned
from languages.blocks.builder import temporary
from languages.blocks.types import FLOATS, SIZE, VECTORS, type_of
from languages.machine.forms import Imm, Operand, Reg
from languages.targets.common import bits_of
from languages.targets.x86.lane_meanings import ROUNDING
from languages.targets.x86.vectors import (
    BINARY,
    BY_SIGN,
    CONVERSION,
    LETTER,
    SHIFT,
    SHIFT_EACH,
    TEST,
)
from passes.backend.vector_rules import element_of, mask_type
from passes.targets.x86.lanes import X86Lanes

ODD_LANES = 0b11_11_01_01  # The shuffle that moves them to the even ones.


class X86Vectors(X86Lanes):
    def source(self, vector: b.Atom) -> Operand:
        """The last operand of AVX's arithmetic may be in memory, if it fills a register."""
        may_load = self.has_avx and SIZE[type_of(vector)] >= 16
        return self.selector.place(vector) if may_load else self.selector.variable(vector)

    # Arithmetic.

    def value(self, expr: b.Expr) -> b.Var:
        return (type(expr) is b.Shuffle and self.alternating(expr)) or super().value(expr)

    def alternating(self, shuffle: b.Shuffle) -> b.Var | None:
        """Differences in the even lanes and sums in the odd ones, as in a complex product."""
        element, count = VECTORS[type_of(shuffle.left)]
        in_turn = [lane + lane % 2 * count for lane in range(count)]
        if element not in FLOATS or list(shuffle.places) != in_turn:
            return None
        even, odd = map(self.selector.definition, (shuffle.left, shuffle.right))
        if type(even) is not b.Binary or even.op != "sub" or odd != even.set(op="add"):
            return None
        self.selector.absorb(shuffle.left)
        self.selector.absorb(shuffle.right)
        left, right = map(self.selector.variable, (even.left, even.right))
        return self.apply(f"addsub{LETTER[element]}", left, right)

    def binary(self, op: str, left: b.Var, right: b.Atom) -> b.Var:
        element = "i32" if op in ("and", "or", "xor") else element_of(left)
        if op in SHIFTS:
            return self.shift(op, left, right)
        right = self.selector.variable(right)
        if (op, element) in BINARY:
            if op in COMMUTATIVE and self.fitness(right) > self.fitness(left):
                left, right = right, left
            return self.apply(BINARY[op, element], left, self.source(right))
        if op in EXTREMES:
            return super().select(b.Select(EXTREMES[op], left, right, left, right))
        if op in ("mulh", "umulh") and element == "i32":
            return self.high_product("pmuldq" if op == "mulh" else "pmuludq", left, right)
        raise self.lacking(op, left.type)

    def fitness(self, vector: b.Var) -> int:
        """How good a left operand it is. SSE overwrites that, and AVX cannot load it."""
        made = self.selector.definition(vector)
        if self.has_avx:
            return type(made) is not b.Load
        return 2 if vector == self.dest else made is not None

    def high_product(self, name: str, left: b.Var, right: b.Var) -> b.Var:
        def odd_lanes(vector: b.Var) -> b.Var:
            return self.make("pshufd", vector.type, vector, Imm(ODD_LANES))

        odd = self.apply(name, odd_lanes(left), odd_lanes(right))
        even = odd_lanes(self.apply(name, left, right))
        return self.apply("blendps", even, odd, Imm(0xAA if SIZE[left.type] == 32 else 0xA))

    def shift(self, op: str, left: b.Var, count: b.Atom) -> b.Var:
        element = element_of(left)
        if element == "i8" and op != "sar" and type(count) is b.Int:
            # Shift pairs of bytes, and clear the bits that have crossed over.
            kept = 0xFF << count.value if op == "shl" else 0xFF >> count.value
            pairs = self.apply(SHIFT[op, "i16"], left, Imm(count.value))
            return self.apply("pand", pairs, self.repeated(left.type, kept))
        if not (name := (SHIFT_EACH if type_of(count) in VECTORS else SHIFT).get((op, element))):
            raise self.lacking(op, left.type)
        if type(count) is b.Int:
            return self.apply(name, left, Imm(unsigned(count.value, 8)))
        if type_of(count) in VECTORS:
            return self.apply(name, left, self.selector.variable(count))
        counts = self.make("movd", "i32x4", self.selector.variable(count))
        return self.apply(f"{name}.by", left, counts)

    def unary(self, op: str, operand: b.Var) -> b.Var:
        element, type = element_of(operand), operand.type
        if element not in FLOATS:
            raise self.lacking(op, type)
        if op == "neg":
            return self.apply("pxor", operand, self.repeated(type, -0.0))
        if op == "abs":
            all_but_sign = (1 << 8 * SIZE[element] - 1) - 1
            return self.apply("pand", operand, self.repeated(mask_type(type), all_but_sign))
        if op == "sqrt":
            return self.make(f"sqrt{LETTER[element]}", type, operand)
        return self.make(f"round{LETTER[element]}", type, operand, Imm(ROUNDING[op]))

    def convert(self, op: b.Conversion, type: b.Type, operand: b.Var) -> b.Var:
        if not (name := CONVERSION.get((op, element_of(operand), VECTORS[type][0]))):
            raise self.lacking(op, operand.type)
        may_load = SIZE[operand.type] < SIZE[type] >= 16
        source = self.selector.place(operand) if may_load else operand
        self.selector.emit(self.opcode(name, type, operand.type), result := temporary(type), source)
        return result

    # Selections.

    def select(self, value: b.Select) -> b.Var:
        test, left, right = value.test, value.left, value.right
        then, otherwise = map(self.selector.variable, (value.then, value.otherwise))
        element = element_of(then)
        if element in FLOATS and test in ("lt", "gt") and {then, otherwise} == {left, right}:
            # minps and maxps give their second operand unless the first is strictly beyond it.
            op = "min" if (test == "lt") == (then == left) else "max"
            return self.apply(op + LETTER[element], then, otherwise)
        tested, size = VECTORS[type_of(left)][0], SIZE[element]
        if test == "lt" and self.is_zero(right) and tested == bits_of(element) and size in BY_SIGN:
            return self.by_signs(self.selector.variable(left), then, otherwise, size)
        return super().select(value)

    def is_zero(self, vector: b.Atom) -> bool:
        return type(vector) is b.Var and vector.name in self.selector.zeros

    def mask(self, test: b.Test, left: b.Var, right: b.Var) -> tuple[b.Var, bool]:
        element = element_of(left)
        is_negated = element not in FLOATS and test in ("ne", "le", "ge", "ult", "ugt", "any")
        test = NEGATED[test] if is_negated else test
        if test == "clear":
            test, left = "eq", self.apply("pandn", left, right)
        elif test in ("ule", "uge") and element == "i64":
            sign = self.repeated(left.type, 1 << 63)
            left, right = self.apply("pxor", left, sign), self.apply("pxor", right, sign)
            test, is_negated = "gt" if test == "ule" else "lt", not is_negated
        elif test in ("ule", "uge"):
            extreme = BINARY["umin" if test == "ule" else "umax", element]
            test, left, right = "eq", self.apply(extreme, left, right), left
        if (test, element) not in TEST:
            test, left, right = SWAPPED[test], right, left
        masks = self.apply(TEST[test, element], left, right)
        self.selector.copy(result := temporary(mask_type(left.type)), masks)
        return result, not is_negated

    def blend(self, mask: b.Var, then: b.Var, otherwise: b.Var) -> b.Var:
        if self.is_zero(otherwise):
            return self.apply("pand", mask, then)
        if self.is_zero(then):
            return self.apply("pandn", mask, otherwise)
        return self.by_signs(mask, then, otherwise, 4 if SIZE[element_of(then)] >= 4 else 1)

    def by_signs(self, mask: b.Var, then: b.Var, otherwise: b.Var, size: int) -> b.Var:
        """Each lane of that size comes from `then` if the mask's is negative."""
        name = BY_SIGN[size]
        if self.has_avx:
            return self.apply(name, otherwise, then, mask)
        self.selector.copy(Reg("xmm0"), mask)
        return self.apply(name, otherwise, then, Reg("xmm0"))
