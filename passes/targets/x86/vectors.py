"""Selection of x86's vector instructions."""

from __future__ import annotations

from collections.abc import Sequence

from languages.blocks import forms as b
from languages.blocks.arithmetic import COMMUTATIVE, EXTREMES, NEGATED, SHIFTS, SWAPPED, unsigned
from languages.blocks.builder import temporary
from languages.blocks.types import FLOATS, SIZE, VECTOR_OF, VECTORS, type_of
from languages.machine.forms import Imm, Operand, Reg
from languages.targets.common import filling
from languages.targets.x86.vectors import (
    BINARY,
    CONVERSION,
    LETTER,
    ROUNDING,
    SHIFT,
    SHIFT_EACH,
    TEST,
)
from passes.backend.vector_rules import VectorRules, element_of, mask_type
from passes.targets.x86.two_address import TwoAddressSelector

ODD_LANES = 0b11_11_01_01  # The shuffle that moves them to the even ones.
HALVES_EXCHANGED = 0b01_00_11_10
NO_BYTE = -1  # In a shuffle's order, it gives zero.


class X86Vectors(VectorRules):
    selector: TwoAddressSelector

    def __init__(self, selector: TwoAddressSelector, stmt: b.Assign) -> None:
        super().__init__(selector, stmt)
        self.has_avx = selector.has_avx

    def opcode(self, name: str, *types: b.Type) -> str:
        """The instruction's encoding for the widest of these types."""
        full_name = f"{'v' * self.has_avx}{name}.{max(16, *[SIZE[each] for each in types])}"
        if full_name not in self.selector.target.opcodes:
            raise self.lacking(name, types[0])
        return full_name

    def make(self, name: str, type: b.Type, *operands: Operand) -> b.Var:
        self.selector.emit(self.opcode(name, type), result := temporary(type), *operands)
        return result

    def apply(self, name: str, left: b.Var, *rest: Operand) -> b.Var:
        """An instruction that, in SSE, overwrites its left operand."""
        if self.has_avx:
            return self.make(name, left.type, left, *rest)
        self.selector.copy(result := temporary(left.type), left)
        self.selector.emit(self.opcode(name, left.type), result, *rest)
        return result

    def source(self, vector: b.Atom) -> Operand:
        """The last operand of AVX's arithmetic may be in memory, if it fills a register."""
        may_load = self.has_avx and SIZE[type_of(vector)] >= 16
        return self.selector.place(vector) if may_load else self.selector.variable(vector)

    # Arithmetic.

    def binary(self, op: str, left: b.Var, right: b.Atom) -> b.Var:
        element = "i32" if op in ("and", "or", "xor") else element_of(left)
        if op in SHIFTS:
            return self.shift(op, left, right)
        right = self.selector.variable(right)
        if (op, element) in BINARY:
            if op in COMMUTATIVE and self.fitness(right) > self.fitness(left):
                left, right = right, left
            return self.apply(BINARY[op, element], left, self.source(right))
        if op == "lookup":
            return self.apply("pshufb", left, right)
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
        return super().select(value)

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
        if otherwise.name in self.selector.zeros:
            return self.apply("pand", mask, then)
        if then.name in self.selector.zeros:
            return self.apply("pandn", mask, otherwise)
        name = "blendvps" if SIZE[element_of(then)] >= 4 else "pblendvb"
        if self.has_avx:
            return self.apply(name, otherwise, then, mask)
        self.selector.copy(Reg("xmm0"), mask)
        return self.apply(name, otherwise, then, Reg("xmm0"))

    # Moving lanes. Few instructions cross between the halves of a wide register.

    def shuffle(self, type: b.Type, operand: b.Var, order: Sequence[int]) -> b.Var:
        if SIZE[operand.type] <= 16 or max(order) < 16:
            return self.in_each_half(self.half(operand, 0), order, type)
        if min(order) >= 16:
            return self.in_each_half(self.half(operand, 1), [at - 16 for at in order], type)
        if SIZE[type] == 32:  # Only a reversal keeps them all.
            turned = self.in_each_half(operand, order[16:], operand.type)
            return self.make("permq", type, turned, Imm(HALVES_EXCHANGED))
        # Each half puts its own bytes in place, among zeros.
        padded = [*order, *[NO_BYTE] * (16 - len(order))]
        places = [at - start if start <= at < start + 16 else NO_BYTE
                  for start in (0, 16) for at in padded]  # fmt: skip
        both = self.apply("pshufb", operand, self.constant("i8x32", places))
        return self.make("por", type, both, self.half(both, 1))

    def in_each_half(self, operand: b.Var, order: Sequence[int], type: b.Type) -> b.Var:
        if list(order) == list(range(len(order))):
            return self.low_part(type, operand)
        words = [at // 4 for at in order[::4]]
        if list(order) == [4 * word + byte for word in words for byte in range(4)]:
            packed = sum([word << 2 * index for index, word in enumerate(words)])
            return self.make("pshufd", type, operand, Imm(packed))
        size = max(16, SIZE[operand.type])
        places = [*order, *[NO_BYTE] * (16 - len(order))] * (size // 16)
        table = self.constant(filling("i8", size), places)
        return self.low_part(type, self.apply("pshufb", operand, table))

    def half(self, vector: b.Var, index: int) -> b.Var:
        if SIZE[vector.type] <= 16:
            return vector
        type = filling(element_of(vector), 16)
        if index == 0:
            return self.low_part(type, vector)
        self.selector.emit("vextracti128.32", result := temporary(type), vector, Imm(1))
        return result

    def low_part(self, type: b.Type, vector: b.Var) -> b.Var:
        """This is no plain move, as the two variables do not hold the same."""
        return vector if SIZE[type] == SIZE[vector.type] else self.make("movaps.low", type, vector)

    def lane(self, dest: b.Var, vector: b.Var, index: int) -> None:
        element = element_of(vector)
        which, index = divmod(index, 16 // SIZE[element])
        vector = self.half(vector, which) if which else vector
        if element in FLOATS:
            order = index if element == "f32" else (0b01_00, 0b11_10)[index]
            self.selector.emit(
                self.opcode(f"pshufd.{element}", dest.type), dest, vector, Imm(order)
            )
            return
        if index == 0 and SIZE[element] >= 4:
            name = self.opcode(f"mov{LETTER[element]}.first", "i32")
            self.selector.emit(name, dest, vector)
            return
        self.selector.emit(self.opcode(f"pextr{LETTER[element]}", "i32"), dest, vector, Imm(index))
        if SIZE[element] < 4:
            self.selector.assign(dest, b.Unary("sext8" if element == "i8" else "sext16", dest))

    # Making vectors of scalars.

    def starting_with(self, type: b.Type, value: b.Atom) -> b.Var:
        """A vector of which only the first lane matters, unless it is of floats: that is full."""
        element, selector = VECTORS[type][0], self.selector
        if element == "f32":
            return self.make("pshufd.fill", type, selector.variable(value), Imm(0))
        name = {"f64": "movddup", "i64": "movq"}.get(element, "movd")
        return self.make(name, type, selector.place(value))

    def splat(self, type: b.Type, value: b.Atom) -> b.Var:
        element = VECTORS[type][0]
        if not self.has_avx:
            first = self.starting_with(type, value)
            order = list(range(SIZE[element])) * (16 // SIZE[element])
            return first if element in FLOATS else self.in_each_half(first, order, type)
        if element in FLOATS:
            name = {"f32": "broadcastss", "f64x2": "movddup", "f64x4": "broadcastsd"}
            return self.make(name.get(element) or name[type], type, self.selector.place(value))
        load, broadcast = self.selector.definition(value), f"pbroadcast{LETTER[element]}"
        if isinstance(load, b.Load) and SIZE[load.kind] == SIZE[element]:
            self.selector.absorb(value)
            return self.make(f"{broadcast}.load", type, self.selector.memory(load.address, element))
        return self.make(broadcast, type, self.starting_with(filling(element, 16), value))

    def pack(self, type: b.Type, lanes: Sequence[b.Atom]) -> b.Var:
        (element, count), selector = VECTORS[type], self.selector
        if SIZE[type] == 32:
            half, middle = VECTOR_OF[element, count // 2], count // 2
            halves = self.pack(half, lanes[:middle]), self.pack(half, lanes[middle:])
            return self.make("inserti128", type, *halves)
        result = self.starting_with(type, lanes[0])
        for index, lane in enumerate(lanes[1:], start=1):
            if element == "f64":
                result = self.apply("unpcklpd", result, selector.variable(lane))
            elif element == "f32":
                result = self.apply("insertps", result, selector.variable(lane), Imm(index << 4))
            else:
                given = selector.place(lane) if SIZE[element] >= 4 else selector.variable(lane)
                result = self.apply(f"pinsr{LETTER[element]}", result, given, Imm(index))
        return result

    def constant(self, type: b.Type, lanes: Sequence[float]) -> b.Var:
        if all(repr(lane) in ("0", "0.0") for lane in lanes):
            return self.make("pxor.zero", type)
        return super().constant(type, lanes)
