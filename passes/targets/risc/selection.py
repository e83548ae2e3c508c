"""Selection for any machine whose instructions take registers, and only load and store memory.

A rule here restates an operation in simpler ones, as a tree: the high half of a 32-bit product is
`sar(mul(sext a, sext b), 32)`. The family's rules then cover the tree, as they would statements.
"""

from __future__ import annotations

from abc import abstractmethod

from languages.blocks import forms as b
from languages.blocks.arithmetic import COMMUTATIVE, conversion, wrap
from languages.blocks.types import FLOATS, SIZE, plain, type_of
from languages.machine.forms import Imm, Mem, Operand
from passes.backend.selector import Dest, Selector, exponent, is_zero

SHIFTS = ("shl", "shr", "sar", "rotr")


class Subtree(b.Atom):
    """An operand that is still to be computed. It exists only while one statement is selected.

    If `value` is a variable, this is its register, read as `type`.
    """

    value: b.Expr
    type: b.Type


def tree(op: b.Operator, left: b.Atom, right: b.Atom | int) -> Subtree:
    type = plain(type_of(left))
    return Subtree(
        b.Binary(op, left, b.Int(right, type) if isinstance(right, int) else right), type
    )


def widened(atom: b.Atom, how: b.Conversion = "sext") -> b.Atom:
    if type(atom) is b.Int:
        return b.Int(conversion(how, "i32", "i64")(atom.value), "i64")
    return Subtree(b.Convert(how, "i64", atom), "i64")


class LoadStoreSelector(Selector):
    SYMBOL_OFFSETS = range(-(1 << 20), 1 << 20)  # What may be added to a symbol by the linker.
    # The opcodes for the address of a slot, of a symbol nearby, and of one in a shared library.
    SLOT_ADDRESS: str
    NEAR_ADDRESS: str
    SHARED_ADDRESS: str

    @abstractmethod
    def operate(self, op: str, type: b.Type, dest: Dest, left: Operand, right: b.Atom) -> None:
        """One plain instruction, with a constant on its right if it can take that."""

    def arithmetic(self, dest: b.Var, op: b.Operator, left: b.Atom, right: b.Atom) -> None:
        """An integer operation. A family looks here for instructions that do two at once."""
        self.operate(op, plain(type_of(left)), dest, self.variable(left), right)

    # Operands.

    def definition(self, atom: b.Atom) -> b.Expr | None:
        return atom.value if type(atom) is Subtree else super().definition(atom)

    def absorb(self, atom: b.Atom) -> None:
        if type(atom) is not Subtree:
            super().absorb(atom)

    def assign(self, dest: b.Var, value: b.Expr) -> None:
        super().assign(dest, value.value if type(value) is Subtree else value)

    def copy(self, dest: Dest, source: b.Atom) -> None:
        super().copy(dest, self.variable(source) if type(source) is Subtree else source)

    def variable(self, value: b.Expr) -> b.Var:
        return super().variable(value.value if type(value) is Subtree else value)

    def shared(self, atom: b.Atom) -> b.Atom:
        """An operand that a rule reads twice, and whose definition must therefore stay."""
        if type(atom) is b.Int:
            return atom
        variable = self.variable(atom)
        self.uses[variable.name] += 2
        return variable

    def variable_or_zero(self, atom: b.Atom) -> b.Var | Imm:
        return Imm(0) if is_zero(atom) else self.variable(atom)

    def stored(self, store: b.Store) -> tuple[b.Kind, b.Atom]:
        """What a store writes. A float's zero is an integer's, which needs no register."""
        if store.value == b.Float(0.0, "f32"):
            return "i32", b.Int(0, "i32")
        return store.kind, store.value

    def takes(self, op: str, number: int) -> bool:
        """Is there such an opcode, and may its last operand be this constant?"""
        opcode = self.target.opcodes.get(op)
        fits = opcode.operands[-1].immediate if opcode else None
        return fits is not None and fits(number)

    def is_spent(self, atom: b.Atom, dest: b.Var) -> bool:
        """Is its value needed no more, so that the result can take over its register?"""
        return type(atom) is not b.Var or atom == dest or self.uses[atom.name] <= 1

    # Addresses.

    def load_address(self, dest: Dest, of: b.Symbol | b.Slot) -> None:
        if isinstance(of, b.Slot):
            return self.emit(self.SLOT_ADDRESS, dest, Mem(b.Slot(of.name), of.offset))
        is_near = self.is_near(of)
        if of.offset == 0 or (is_near and of.offset in self.SYMBOL_OFFSETS):
            return self.emit(self.NEAR_ADDRESS if is_near else self.SHARED_ADDRESS, dest, of)
        offset = b.Int(wrap(of.offset, self.word), self.word)
        return self.operate("add", self.word, dest, self.variable(b.Symbol(of.name)), offset)

    def memory(self, address: b.Address, kind: b.Kind) -> Mem:
        base, index, scale = address.base, address.index, address.scale
        if index is None or type(index) is b.Int or self.target.addresses(kind, True, scale, 0):
            return super().memory(address, kind)
        index = index if type_of(index) == self.word or self.word == "i32" else widened(index)
        scaled = index if scale == 1 else Subtree(self.times(index, scale), self.word)
        offset = address.offset
        if not self.target.addresses(kind, False, 1, offset):  # The base varies less often.
            base, offset = tree("add", self.whole(base), wrap(offset, self.word)), 0
        return super().memory(b.Address(tree("add", self.whole(base), scaled), offset), kind)

    def whole(self, base: b.Atom) -> b.Atom:
        """A value that is an address is below 2 GiB, so its register holds all of it already."""
        if self.word == "i32" or type_of(base) == "i64":
            return base
        return Subtree(self.variable(base), "i64")

    def add_constant(self, dest: Dest, source: Dest, amount: int) -> None:
        self.operate("add", "i32", dest, source, b.Int(amount, "i32"))

    # Arithmetic.

    def binary(self, dest: b.Var, value: b.Binary) -> None:
        op, left, right, kind = value.op, value.left, value.right, type_of(value)
        if kind in FLOATS:
            return self.operate(op, kind, dest, self.variable(left), right)
        if op in COMMUTATIVE and type(left) is b.Int:
            left, right = right, left
        if op in ("mulh", "umulh") and kind != self.word:
            return self.binary(dest, b.Binary("sar", product(op, left, right), b.Int(32, "i64")))
        if type(right) is b.Int:
            return self.by_constant(dest, op, left, right.value)
        return self.arithmetic(dest, op, left, right)

    def by_constant(self, dest: b.Var, op: b.Operator, left: b.Atom, number: int) -> None:
        kind = plain(type_of(left))
        if op == "sub":
            op, number = "add", wrap(-number, kind)
        elif op == "mul" and (bits := exponent(number)) is not None:
            op, number = "shl", bits
        elif op in SHIFTS:
            number %= 8 * SIZE[kind]
        if op == "add" and isinstance(left, b.Symbol | b.Slot):
            return self.load_address(dest, left.set(offset=left.offset + number))
        if op in ("sar", "shr") and kind != self.word and number:
            match self.definition(left):  # As in a division by a constant: one shift does for two.
                case b.Binary("mulh" | "umulh" as high, x, y):
                    self.absorb(left)
                    return self.by_constant(dest, op, product(high, x, y), 32 + number)
        return self.arithmetic(dest, op, left, b.Int(number, kind))

    def checked(self, dest: b.Var, value: b.Checked) -> None:
        """With no overflow flag: compare the result with what it should have been."""
        op, error = value.op, b.Symbol(value.error)
        left, right = self.shared(value.left), self.shared(value.right)
        result = self.shared(tree(op, left, right))
        if self.word == "i64":
            self.branch("ne", tree(op, widened(left), widened(right)), widened(result), error)
        elif op == "mul":
            self.branch("ne", tree("mulh", left, right), tree("sar", result, 31), error)
        elif type(right) is b.Int:
            grows = (right.value >= 0) == (op == "add")
            self.branch("lt" if grows else "gt", result, left, error)
        else:
            fell = Subtree(b.Compare("lt", result, left), "i32")
            should = Subtree(
                b.Compare("lt" if op == "add" else "gt", right, b.Int(0, "i32")), "i32"
            )
            self.branch("ne", fell, should, error)
        self.copy(dest, result)


def product(op: str, left: b.Atom, right: b.Atom) -> Subtree:
    """All 64 bits of the product whose high half `op` gives."""
    how: b.Conversion = "sext" if op == "mulh" else "zext"
    return tree("mul", widened(left, how), widened(right, how))
