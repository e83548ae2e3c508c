"""Selection of x86's comparisons, and of the branches and moves that read their flags."""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.arithmetic import (
    NEGATED,
    SWAPPED,
)
from languages.blocks.builder import temporary
from languages.blocks.types import FLOATS, type_of
from languages.machine.forms import Label, Mem, Reg
from languages.targets.x86.floats import BLEND, MASK
from passes.targets.x86.two_address import TwoAddressSelector, suffix

CONDITION = {
    "eq": "e", "ne": "ne", "lt": "l", "le": "le", "gt": "g", "ge": "ge",
    "ult": "b", "ule": "be", "ugt": "a", "uge": "ae", "clear": "e", "any": "ne",
}  # fmt: skip


class Conditions(TwoAddressSelector):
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
        test, left, right = self.tested(test, left, right)
        if test in ("clear", "any"):
            self.emit(f"test{s}", self.place(left), self.simple(right))
        else:
            first = self.place(left)
            second = self.simple(right) if type(first) is Mem else self.source(right)
            self.emit(f"cmp{s}", first, second)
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
        test, left, right = value.test, value.left, value.right
        then, otherwise = value.then, value.otherwise
        if dest.type in FLOATS and dest.type == type_of(left):
            return self.select_float(dest, value)
        if (then, otherwise) == (b.Int(1, "i64"), b.Int(0, "i64")):
            return self.move(dest, self.variable(b.Compare(test, left, right)), "i64")
        if dest.type in FLOATS or (type_of(left) in FLOATS and test in ("eq", "ne")):
            return super().select(dest, value)
        if type_of(left) not in FLOATS and (then == dest or type(then) is not b.Var):
            test, then, otherwise = NEGATED[test], otherwise, then
        chosen, other = temporary(dest.type), self.variable(then)
        if type(otherwise) is not b.Var:  # Loading it may change the flags.
            otherwise = self.variable(otherwise)
        has_flags = self.repeats_test(value)
        condition = CONDITION[test] if has_flags else self.set_flags(test, left, right)
        self.copy(chosen, otherwise)
        self.emit(f"cmov{condition}.{suffix(dest)}", chosen, other)
        return self.copy(dest, chosen)

    def select_float(self, dest: b.Var, value: b.Select) -> None:
        """No move of a float reads the flags, but one reads a mask in xmm0."""
        test, left, right = value.test, value.left, value.right
        then, otherwise = value.then, value.otherwise
        if test in ("lt", "gt") and {then, otherwise} == {left, right}:
            # minss and maxss give their second operand unless the first is strictly beyond it.
            op = "min" if (test == "lt") == (then == left) else "max"
            return self.overwrite(op + suffix(dest), dest, then, self.variable(otherwise))
        if test not in MASK:
            test, left, right = SWAPPED[test], right, left
        chosen, other, mask = temporary(dest.type), self.variable(then), Reg("xmm0")
        limit = self.place(right)
        self.copy(mask, left)
        self.emit(MASK[test] + suffix(dest), mask, limit)
        self.copy(chosen, otherwise)
        self.emit(BLEND[dest.type], chosen, other, mask)
        return self.copy(dest, chosen)
