"""Selection for x86, where most instructions overwrite an operand and can read memory."""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.arithmetic import (
    COMMUTATIVE,
    DIVISIONS,
    NEGATED,
    SWAPPED,
    conversion,
    unsigned,
)
from languages.blocks.builder import temporary
from languages.blocks.types import FLOATS, SIZE, loaded, plain, type_of
from languages.machine.bits import encoder
from languages.machine.forms import Imm, Label, Mem, Operand, Procedure, Reg
from languages.placed.forms import Get, Invoke, Put
from languages.targets.x86.instructions import SUFFIX
from languages.targets.x86.operands import fits_32_bits
from passes.backend.selector import Selector

CONDITION = {
    "eq": "e", "ne": "ne", "lt": "l", "le": "le", "gt": "g", "ge": "ge",
    "ult": "b", "ule": "be", "ugt": "a", "uge": "ae", "clear": "e", "any": "ne",
}  # fmt: skip
X87 = {"f32": "s", "f64": "l"}


def suffix(atom: b.Atom) -> str:
    return SUFFIX[plain(type_of(atom))]


class Selection(Selector):
    def __init__(self, unit: b.Unit) -> None:
        super().__init__(unit)
        prefix = "r" if self.word == "i64" else "e"
        self.ax, self.cx, self.dx = (Reg(prefix + name) for name in ("ax", "cx", "dx"))

    # Operands.

    def place(self, atom: b.Atom) -> b.Var | Mem:
        """A variable, or the memory that the atom would be loaded from."""
        if type(atom) is b.Float:
            return Mem(self.pooled(atom))
        load = self.definition(atom)
        if type(load) is b.Load and loaded(load.kind) == load.kind:
            self.absorb(atom)
            return self.memory(load.address, load.kind)
        return self.variable(atom)

    def simple(self, atom: b.Atom) -> b.Var | Imm:
        is_short = type(atom) is b.Int and fits_32_bits(atom.value)
        return Imm(atom.value) if is_short and type(atom) is b.Int else self.variable(atom)

    def source(self, atom: b.Atom) -> b.Var | Mem | Imm:
        return self.simple(atom) if type(atom) is b.Int else self.place(atom)

    def overwrite(self, op: str, dest: b.Var, left: b.Atom, right: Operand) -> None:
        """`dest = left op right`, by an instruction that overwrites its left operand."""
        parts = (right.base, right.index) if type(right) is Mem else (right,)
        result = temporary(dest.type) if dest in parts and dest != left else dest
        self.copy(result, left)
        self.emit(op, result, right)
        self.copy(dest, result)

    def commuted(self, dest: b.Var, left: b.Atom, right: b.Atom) -> tuple[b.Atom, b.Atom]:
        """The order in which the left operand is the cheaper to overwrite."""

        def fitness(atom: b.Atom) -> int:
            if type(atom) is not b.Var:
                return 0 if type(atom) in (b.Int, b.Float) else 3
            if type(self.definition(atom)) is b.Load:
                return 1
            return 4 if atom.name == dest.name else 3 if self.uses[atom.name] == 1 else 2

        # Of two equals, the older may have had to wait in memory, where it can stay.
        lead = fitness(right) - fitness(left) or self.age(left) - self.age(right)
        return (right, left) if lead > 0 else (left, right)

    # Copies.

    def load_float(self, dest: b.Var | Reg, value: b.Float) -> None:
        if encoder(value.type)(value.value) == 0:
            self.emit(f"xorps.zero{SUFFIX[value.type]}", dest)
        else:
            self.move(dest, Mem(self.pooled(value)), value.type)

    def load_address(self, dest: b.Var | Reg, of: b.Symbol | b.Slot) -> None:
        lea, start = f"lea{SUFFIX[self.word]}", of.set(offset=0)
        if type(of) is b.Symbol and self.word == "i64" and not self.is_near(of):
            self.emit("movq.got", dest, b.Symbol(of.name))  # It may be in a shared library.
        elif abs(of.offset) < 1 << 29:
            return self.emit(lea, dest, Mem(start, of.offset))
        else:
            self.emit(lea, dest, Mem(start))
        if of.offset:
            self.emit(f"add{SUFFIX[self.word]}", dest, self.simple(b.Int(of.offset, self.word)))
        return None

    def add_constant(self, dest: b.Var | Reg, source: b.Var | Reg, amount: int) -> None:
        if dest == source:
            self.emit("addl", dest, Imm(amount))
        else:
            self.emit("leal", dest, Mem(source, amount))

    def store(self, store: b.Store) -> None:
        kind, value = store.kind, store.value
        if type(value) is b.Float and kind == "f32":
            kind, value = "i32", b.Int(conversion("bits", "f32", "i32")(value.value), "i32")
        if type(value) is b.Int and SIZE[kind] < 4:
            value = b.Int(unsigned(value.value, 8 * SIZE[kind]), "i32")
        if not self.update_in_memory(store):
            source = self.simple(value)
            self.move(self.memory(store.address, kind), source, kind)

    def update_in_memory(self, store: b.Store) -> bool:
        """`[a] = [a] + x` is one instruction."""
        value = self.definition(store.value)
        if store.volatile or store.kind not in ("i32", "i64") or type(value) is not b.Binary:
            return False
        orders = [(value.left, value.right), (value.right, value.left)]
        for old, amount in orders[: 1 + (value.op in COMMUTATIVE)]:
            same_place = self.definition(old) == b.Load(store.kind, store.address)
            if same_place and value.op in ("add", "sub", "and", "or", "xor"):
                self.absorb(store.value)
                self.absorb(old)
                source = self.simple(amount)
                self.emit(value.op + suffix(old), self.memory(store.address, store.kind), source)
                return True
        return False

    # The 32-bit ABI returns floats on the x87 stack, which they reach only through memory.

    def x87_slot(self) -> Mem:
        if b.Storage("x87", 8, 8) not in self.storage:
            self.storage.append(b.Storage("x87", 8, 8))
        return Mem(b.Slot("x87"))

    def get(self, dest: b.Var, get: Get) -> None:
        if get.register != "st0":
            return super().get(dest, get)
        self.emit(f"fstp{X87[get.type]}", self.x87_slot())
        return self.move(dest, self.x87_slot(), get.type)

    def put(self, put: Put) -> None:
        if put.register != "st0":
            return super().put(put)
        self.move(self.x87_slot(), self.variable(put.value), type_of(put.value))
        return self.emit(f"fld{X87[type_of(put.value)]}", self.x87_slot())

    def invoke(self, call: Invoke) -> None:
        super().invoke(call)
        ignores_result = call.site.convention == "c" and not call.site.results
        if ignores_result and self.word == "i32" and self.unit.runtime != "egg":
            self.emit("ffree")  # It may have been a float, and the x87 stack holds only eight.

    # Arithmetic.

    def binary(self, dest: b.Var, value: b.Binary) -> None:
        op, left, right, s = value.op, value.left, value.right, suffix(dest)
        if op in COMMUTATIVE:
            left, right = self.commuted(dest, left, right)
        if dest.type in FLOATS:
            self.overwrite(op + s, dest, left, self.place(right))
        elif op in DIVISIONS:
            self.divide(dest, op, left, right)
        elif op in ("mulh", "umulh"):
            self.multiply_high(dest, op, left, right)
        elif op in ("shl", "shr", "sar"):
            self.shift(dest, op, left, right)
        elif op == "mul":
            self.multiply(dest, left, right)
        elif op != "add" or not (
            self.add_scaled(dest, left, right) or self.add_scaled(dest, right, left)
        ):
            self.overwrite(op + s, dest, left, self.source(right))

    def add_scaled(self, dest: b.Var, base: b.Atom, scaled: b.Atom) -> bool:
        match self.definition(scaled):
            case b.Binary("shl", b.Var() as index, b.Int(1 | 2 | 3 as bits)) if (
                type(base) is not b.Int
            ):
                self.absorb(scaled)
                self.emit(f"lea{suffix(dest)}", dest, Mem(self.variable(base), 0, index, 1 << bits))
                return True
        return False

    def multiply(self, dest: b.Var, left: b.Atom, right: b.Atom) -> None:
        s = suffix(dest)
        if type(right) is not b.Int or not fits_32_bits(right.value):
            self.overwrite(f"imul{s}", dest, left, self.place(right))
        elif right.value in (3, 5, 9):
            factor = self.variable(left)
            self.emit(f"lea{s}", dest, Mem(factor, 0, factor, right.value - 1))
        elif right.value > 0 and right.value.bit_count() == 1:
            self.overwrite(f"shl{s}", dest, left, Imm(right.value.bit_length() - 1))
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
            return self.convert(
                dest, b.Convert("high", "i32", self.variable(b.Binary("mul", *factors)))
            )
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
        if type(count) is b.Int:
            return self.overwrite(
                op + suffix(dest), dest, left, Imm(count.value % (8 * SIZE[dest.type]))
            )
        result = temporary(dest.type)
        self.copy(result, left)
        self.copy(self.cx, count)
        self.emit(op + suffix(dest), result, self.cx)
        return self.copy(dest, result)

    def checked(self, dest: b.Var, value: b.Checked) -> None:
        left, right = value.left, value.right
        if value.op != "sub":
            left, right = self.commuted(dest, left, right)
        op = "imul" if value.op == "mul" else value.op
        self.overwrite(f"{op}l.checked", dest, left, self.source(right))
        self.emit("jo", b.Symbol(value.error))

    def unary(self, dest: b.Var, value: b.Unary) -> None:
        if value.op in ("sext8", "sext16"):
            self.emit(
                "movsbl" if value.op == "sext8" else "movswl", dest, self.variable(value.operand)
            )
        elif dest.type in FLOATS:
            sign_bit = self.variable(b.Float(-0.0, dest.type))
            self.overwrite(f"xorps.{suffix(dest)}", dest, value.operand, sign_bit)
        else:
            self.copy(dest, value.operand)
            self.emit(value.op + suffix(dest), dest)

    def convert(self, dest: b.Var, value: b.Convert) -> None:
        operand, before, after = value.operand, suffix(value.operand), suffix(dest)
        if value.op == "high":
            shifted = self.variable(b.Binary("shr", operand, b.Int(32, "i64")))
            self.emit("movl.trunc", dest, shifted)
        elif value.op == "bits":
            name = "movd" if SIZE[dest.type] == 4 else "movq"
            self.emit(
                f"{name}.to_{'float' if dest.type in FLOATS else 'integer'}",
                dest,
                self.variable(operand),
            )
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

    def vector(self, stmt: b.Assign) -> None:
        from passes.x86.vectors import select_vector  # Few programs need it.

        select_vector(self, stmt)

    def procedure(self, function: b.Function) -> Procedure:
        selected = super().procedure(function)
        if self.unit.cpu != "avx2":
            return selected
        from passes.x86.vectors import with_upper_halves_cleared

        return with_upper_halves_cleared(selected, function)

    # Tests.

    def set_flags(self, test: b.Test, left: b.Atom, right: b.Atom) -> str:
        """Compare, and return the condition under which the test holds.

        For floats, "e" also needs "np", and "ne" also holds on "p": the flags of a NaN.
        """
        s = suffix(left)
        if type_of(left) in FLOATS:
            if test in ("lt", "le"):  # "Above" is false of a NaN, and "below" is not.
                test, left, right = SWAPPED[test], right, left
            self.emit(f"ucomi{s}", self.variable(left), self.place(right))
            return {"gt": "a", "ge": "ae", "eq": "e", "ne": "ne"}[test]
        if type(left) is b.Int:
            test, left, right = SWAPPED[test], right, left
        if test in ("eq", "ne") and right == b.Int(0, type_of(right)):
            masked = self.definition(left)
            if type(masked) is b.Binary and masked.op == "and":
                self.absorb(left)
                return self.set_flags("clear" if test == "eq" else "any", masked.left, masked.right)
        if test in ("clear", "any"):
            self.emit(f"test{s}", self.place(left), self.simple(right))
        else:
            first = self.place(left)
            self.emit(
                f"cmp{s}", first, self.simple(right) if type(first) is Mem else self.source(right)
            )
        return CONDITION[test]

    def branch(self, test: b.Test, left: b.Atom, right: b.Atom, to: Label | b.Symbol) -> None:
        if type_of(left) in FLOATS and test == "eq":
            equal = self.variable(b.Compare(test, left, right))
            return self.branch("ne", equal, b.Int(0, "i32"), to)
        self.emit(f"j{self.set_flags(test, left, right)}", to)
        return self.emit("jp", to) if type_of(left) in FLOATS and test == "ne" else None

    def compare(self, dest: b.Var, value: b.Compare) -> None:
        condition = self.set_flags(value.test, value.left, value.right)
        self.emit(f"set{condition}", dest)
        if type_of(value.left) in FLOATS and condition in ("e", "ne"):
            parity = temporary("i32")
            self.emit("setnp" if condition == "e" else "setp", parity)
            self.emit("andl" if condition == "e" else "orl", dest, parity)

    def select(self, dest: b.Var, value: b.Select) -> None:
        test, left, right, then, otherwise = (
            value.test,
            value.left,
            value.right,
            value.then,
            value.otherwise,
        )
        if dest.type in FLOATS and test in ("lt", "gt") and {then, otherwise} == {left, right}:
            # minss and maxss give their second operand unless the first is strictly beyond it.
            op = "min" if (test == "lt") == (then == left) else "max"
            return self.overwrite(op + suffix(dest), dest, then, self.variable(otherwise))
        if dest.type in FLOATS or (type_of(left) in FLOATS and test in ("eq", "ne")):
            return super().select(dest, value)
        if type_of(left) not in FLOATS and (then == dest or type(then) is not b.Var):
            test, then, otherwise = NEGATED[test], otherwise, then
        chosen, other = temporary(dest.type), self.variable(then)
        if type(otherwise) is not b.Var:  # Loading it may change the flags.
            otherwise = self.variable(otherwise)
        condition = self.set_flags(test, left, right)
        self.copy(chosen, otherwise)
        self.emit(f"cmov{condition}.{suffix(dest)}", chosen, other)
        return self.copy(dest, chosen)
