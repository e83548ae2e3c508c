"""Selection of x86's arithmetic and conversions."""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.arithmetic import (
    COMMUTATIVE,
    DIVISIONS,
    conversion,
)
from languages.blocks.builder import temporary
from languages.blocks.types import FLOATS, SIZE
from languages.machine.forms import Imm, Mem
from languages.targets.x86.operands import fits_32_bits
from passes.backend.selector import exponent
from passes.targets.x86.two_address import TwoAddressSelector, suffix

MASKS = {0xFF: "movzbl", 0xFFFF: "movzwl", 0xFFFFFFFF: "movl.zext"}
WIDENING_LOADS = {
    ("sext", "i8"): "movsbq", ("sext", "u8"): "movzbl.wide", ("zext", "u8"): "movzbl.wide",
    ("sext", "i16"): "movswq", ("sext", "u16"): "movzwl.wide", ("zext", "u16"): "movzwl.wide",
}  # fmt: skip


class Arithmetic(TwoAddressSelector):
    def binary(self, dest: b.Var, value: b.Binary) -> None:
        op, left, right, s = value.op, value.left, value.right, suffix(dest)
        if op in COMMUTATIVE:
            left, right = self.commuted(dest, left, right)
        if dest.type in FLOATS and self.has_avx:
            second = self.place(right)
            self.emit(f"v{op}{s}", dest, self.variable(left), second)
        elif dest.type in FLOATS:
            self.overwrite(op + s, dest, left, self.place(right))
        elif op in DIVISIONS:
            self.divide(dest, op, left, right)
        elif op in ("mulh", "umulh"):
            self.multiply_high(dest, op, left, right)
        elif op in ("shl", "shr", "sar"):
            self.shift(dest, op, left, right)
        elif op == "rotr":
            self.rotate(dest, left, right)
        elif op == "mul":
            self.multiply(dest, left, right)
        elif op == "and" and self.word == "i64" and type(right) is b.Int and right.value in MASKS:
            self.keep_low_bits(dest, left, right.value)
        elif op == "and" and type(right) is b.Int and right.value >> 31 == 1:
            self.and_low_half(dest, left, right.value)
        elif op == "and" and self.has_bmi and type(right) is b.Var:
            self.and_maybe_not(dest, left, right)
        elif op == "add":
            self.add(dest, left, right)
        else:
            self.overwrite(op + s, dest, left, self.source(right))

    def add(self, dest: b.Var, left: b.Atom, right: b.Atom) -> None:
        """`base + (index << 2)` is as good as an address, which `lea` computes."""
        for base, scaled in (left, right), (right, left):
            match self.definition(scaled) if type(base) is not b.Int else None:
                case b.Binary("shl", b.Var() as index, b.Int(1 | 2 | 3 as bits)):
                    self.absorb(scaled)
                    address = Mem(self.variable(base), 0, index, 1 << bits)
                    return self.emit(f"lea{suffix(dest)}", dest, address)
        return self.overwrite(f"add{suffix(dest)}", dest, left, self.source(right))

    def and_maybe_not(self, dest: b.Var, left: b.Atom, right: b.Atom) -> None:
        for inverted, other in (left, right), (right, left):
            match self.definition(inverted):
                case b.Unary("not", mask):
                    self.absorb(inverted)
                    return self.emit(
                        f"andn{suffix(dest)}", dest, self.variable(mask), self.place(other)
                    )
        return self.overwrite(f"and{suffix(dest)}", dest, left, self.source(right))

    def keep_low_bits(self, dest: b.Var, whole: b.Atom, mask: int) -> None:
        """A move that extends need not overwrite its operand, and may take no time."""
        wide = dest.type == "i64" and mask <= 0xFFFF
        self.emit(MASKS[mask] + ".wide" * wide, dest, self.variable(whole))

    def and_low_half(self, dest: b.Var, whole: b.Atom, mask: int) -> None:
        """A 64-bit instruction would extend the mask's sign, and a 32-bit one clears the rest."""
        low = self.variable(b.Convert("trunc", "i32", self.variable(whole)))
        kept = self.variable(b.Binary("and", low, b.Int(mask - (1 << 32), "i32")))
        self.move(dest, kept, "i64")

    def multiply(self, dest: b.Var, left: b.Atom, right: b.Atom) -> None:
        s = suffix(dest)
        if type(right) is not b.Int or not fits_32_bits(right.value):
            self.overwrite(f"imul{s}", dest, left, self.place(right))
        elif right.value in (3, 5, 9):
            factor = self.variable(left)
            self.emit(f"lea{s}", dest, Mem(factor, 0, factor, right.value - 1))
        elif (bits := exponent(right.value)) is not None:
            self.overwrite(f"shl{s}", dest, left, Imm(bits))
        elif bits := exponent(right.value - 1) or exponent(right.value + 1):
            factor = self.variable(left)  # A shift and a sum take two cycles, and `imul` three.
            shifted = self.variable(b.Binary("shl", factor, b.Int(bits, right.type)))
            self.overwrite(("add" if right.value > 1 << bits else "sub") + s, dest, shifted, factor)
        else:
            self.emit(f"imul{s}.3", dest, self.place(left), Imm(right.value))

    def multiply_high(self, dest: b.Var, op: str, left: b.Atom, right: b.Atom) -> None:
        if self.word == "i64" != dest.type:
            widen: b.Conversion = "sext" if op == "mulh" else "zext"
            factors = [
                b.Int(conversion(widen, "i32", "i64")(each.value), "i64")
                if type(each) is b.Int
                else self.variable(b.Convert(widen, "i64", each))
                for each in (left, right)
            ]
            product = self.variable(b.Binary("mul", *factors))
            return self.convert(dest, b.Convert("high", "i32", product))
        factor = self.place(left)
        self.copy(self.ax, right)
        self.emit(f"{'imul' if op == 'mulh' else 'mul'}{suffix(dest)}.wide", factor)
        return self.move(dest, self.dx, dest.type)

    def divide(self, dest: b.Var, op: str, left: b.Atom, right: b.Atom) -> None:
        divisor = self.variable(right)
        self.copy(self.ax, left)
        if op[0] == "u":
            self.move(self.dx, Imm(0), dest.type)
        else:
            self.emit("cqto" if dest.type == "i64" else "cltd")
        self.emit(f"{'div' if op[0] == 'u' else 'idiv'}{suffix(dest)}", divisor)
        self.move(dest, self.ax if op.endswith("div") else self.dx, dest.type)

    def shift(self, dest: b.Var, op: str, left: b.Atom, count: b.Atom) -> None:
        match self.definition(count):  # The machine itself keeps only the count's low bits.
            case b.Binary("and", b.Var() as whole, b.Int(mask)) if mask == 8 * SIZE[dest.type] - 1:
                self.absorb(count)
                count = whole
        if self.has_bmi and op != "rol" and (op == "ror") == (type(count) is b.Int):
            by = (
                Imm(count.value % (8 * SIZE[dest.type]))
                if type(count) is b.Int
                else self.variable(count)
            )
            return self.emit(f"{op}x{suffix(dest)}", dest, self.place(left), by)
        if type(count) is b.Int:
            bits = Imm(count.value % (8 * SIZE[dest.type]))
            return self.overwrite(op + suffix(dest), dest, left, bits)
        result = temporary(dest.type)
        self.copy(result, left)
        self.copy(self.cx, count)
        self.emit(op + suffix(dest), result, self.cx)
        return self.copy(dest, result)

    def rotate(self, dest: b.Var, left: b.Atom, count: b.Atom) -> None:
        match self.definition(count):
            case b.Unary("neg", leftward):
                self.absorb(count)
                return self.shift(dest, "rol", left, leftward)
        return self.shift(dest, "ror", left, count)

    def checked(self, dest: b.Var, value: b.Checked) -> None:
        left, right = value.left, value.right
        if value.op != "sub":
            left, right = self.commuted(dest, left, right)
        op = "imul" if value.op == "mul" else value.op
        self.overwrite(f"{op}l.checked", dest, left, self.source(right))
        self.emit("jo", b.Symbol(value.error))

    def unary(self, dest: b.Var, value: b.Unary) -> None:
        if value.op in ("sext8", "sext16"):
            name = "movsbl" if value.op == "sext8" else "movswl"
            self.emit(name, dest, self.variable(value.operand))
        elif value.op in ("clz", "ctz"):
            self.count_zeros(dest, value)
        elif value.op == "popcount":
            self.emit(f"popcnt{suffix(dest)}", dest, self.place(value.operand))
        elif value.op == "abs":
            number = self.variable(value.operand)
            self.overwrite(f"andnps.{suffix(dest)}", dest, b.Float(-0.0, dest.type), number)
        elif value.op == "neg" and dest.type in FLOATS:
            sign_bit = self.variable(b.Float(-0.0, dest.type))
            self.overwrite(f"xorps.{suffix(dest)}", dest, value.operand, sign_bit)
        else:
            self.copy(dest, value.operand)
            self.emit(value.op + suffix(dest), dest)

    def count_zeros(self, dest: b.Var, value: b.Unary) -> None:
        """Scan for a set bit. The zeros above bit n are `top - n`, which is `top ^ n`."""
        s, bits, place = suffix(dest), 8 * SIZE[dest.type], temporary(dest.type)
        scan, top = ("bsr", bits - 1) if value.op == "clz" else ("bsf", 0)
        self.overwrite(scan + s, place, b.Int(bits ^ top, dest.type), self.place(value.operand))
        self.assign(dest, b.Binary("xor", place, b.Int(top, dest.type)) if top else place)

    def is_only_a_copy(self, dest: b.Var, value: b.Convert) -> bool:
        """Then both ends may share a register. A value is an address, so can have no junk above."""
        if value.op == "zext" and type(value.operand) is b.Var:
            return value.operand.name in self.zero_extended()
        return value.op == "trunc" and not self.unit.has_heap

    def convert(self, dest: b.Var, value: b.Convert) -> None:
        operand, before, after = value.operand, suffix(value.operand), suffix(dest)
        load = self.definition(operand) if value.op in ("sext", "zext") else None
        if type(load) is b.Load and (name := WIDENING_LOADS.get((value.op, load.kind))):
            self.absorb(operand)
            self.emit(name, dest, self.memory(load.address, load.kind))
        elif value.op == "high":
            shifted = self.variable(b.Binary("shr", operand, b.Int(32, "i64")))
            self.emit("movl.trunc", dest, shifted)
        elif self.is_only_a_copy(dest, value):
            # All of the register: the two may share one, and a narrow copy would cut the wide one.
            self.move(dest, self.variable(operand), "i64")
        elif value.op == "bits":
            name = "movd" if SIZE[dest.type] == 4 else "movq"
            bank = "float" if dest.type in FLOATS else "integer"
            self.emit(f"{name}.to_{bank}", dest, self.variable(operand))
        else:
            names = {
                "sext": "movslq",
                "zext": "movl.zext",
                "trunc": "movl.trunc",
                "itof": f"cvtsi2{after}{before}",
                "ftoi": f"cvtt{before}2si.{after}",
                "fconv": f"cvt{before}2{after}",
            }
            self.emit(names[value.op], dest, self.place(operand))
