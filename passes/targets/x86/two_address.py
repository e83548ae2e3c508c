"""What x86's rules are written with. Its instructions overwrite an operand, and can read memory.

t: i32 = load [p]             movl a, x
x: i32 = a + t         =>     addl (p), x
"""

from __future__ import annotations

from functools import cache, partial

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.types import loaded, plain, type_of
from languages.machine.forms import Imm, Mem, Operand, Reg
from languages.targets.x86.operands import SUFFIX, fits_32_bits
from passes.backend.selector import Selector
from passes.targets.x86.upper_halves import zero_extended


def suffix(atom: b.Atom) -> str:
    return SUFFIX[plain(type_of(atom))]


class TwoAddressSelector(Selector):
    def __init__(self, unit: b.Unit) -> None:
        super().__init__(unit)
        prefix = "r" if self.word == "i64" else "e"
        self.ax, self.cx, self.dx = (Reg(prefix + name) for name in ("ax", "cx", "dx"))
        self.has_avx = self.has_bmi = unit.cpu == "avx2"

    def enter_function(self, function: b.Function) -> None:
        super().enter_function(function)
        self.zero_extended = cache(partial(zero_extended, function))  # Most functions never ask.

    def place(self, atom: b.Atom) -> b.Var | Mem:
        """A variable, or the memory that the atom would be loaded from."""
        if type(atom) is b.Float:
            return self.constant_in_memory(atom)
        load = self.definition(atom)
        if type(load) is b.Load and loaded(load.kind) == load.kind:
            self.absorb(atom)
            return self.memory(load.address, load.kind)
        return self.variable(atom)

    def simple(self, atom: b.Atom) -> b.Var | Imm:
        """A variable, or a constant that an instruction can hold."""
        if type(atom) is b.Int and fits_32_bits(atom.value):
            return Imm(atom.value)
        return self.variable(atom)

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
            return 4 if atom.name == dest.name else 3 if self.is_last_read(atom) else 2

        # Of two equals, the older may have had to wait in memory, where it can stay.
        lead = fitness(right) - fitness(left) or self.age(left) - self.age(right)
        return (right, left) if lead > 0 else (left, right)
