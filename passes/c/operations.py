"""What C's operations are in Blocks, for explicate-control.

Blocks' integers have no sign and none is narrower than 32 bits. So a type's sign picks the
operation, and a narrow integer is kept extended to 32 bits as its own sign demands.
"""

from __future__ import annotations

from typing import Any

from languages.blocks import forms as b
from languages.blocks.arithmetic import wrap
from languages.blocks.builder import BlockBuilder, temporary
from languages.blocks.intrinsics import ARITHMETIC
from languages.blocks.types import zero
from languages.c import forms as c
from languages.c.arithmetic import conversion, wrapped
from languages.c.type_rules import signature_of, type_of
from languages.c.types import (
    BOOL,
    Floating,
    Struct,
    Type,
    is_signed,
    size_of,
)
from languages.kit import fresh, here
from languages.targets import data_model
from passes.c.representation import alignment, constant, is_zero, machine_type, memory_kind

SIGNED: dict[str, Any] = {
    "+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "&": "and", "|": "or", "^": "xor",
    "<<": "shl", ">>": "sar", "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge",
}  # fmt: skip
UNSIGNED = SIGNED | {
    "/": "udiv", "%": "urem", ">>": "shr", "<": "ult", "<=": "ule", ">": "ugt", ">=": "uge"
}  # fmt: skip
NEAR = 1 << 30  # An offset below this goes in the address itself.


class Operations:
    """Writes one function's assignments and calls into its blocks."""

    def __init__(self, out: BlockBuilder) -> None:
        self.out = out
        self.variables: dict[str, b.Var] = {}
        self.integers: dict[tuple[int, str], b.Atom] = {}
        self.storage: dict[str, b.Storage] = {}

    def atom(self, atom: Any) -> Any:
        if type(atom) is c.Var:
            variable = self.variables.get(atom.name)
            if variable is None:
                own = machine_type(atom.type)
                variable = self.variables[atom.name] = b.Var(final(atom.name), own)
            return variable
        if type(atom) is c.Int:
            key = atom.value, machine_type(atom.type)
            return self.integers.get(key) or self.integers.setdefault(key, constant(atom))
        if type(atom) is c.Address and type(atom.variable) is c.Var:
            name, whole = atom.variable.name, atom.variable.type
            if name not in self.storage:
                align = alignment(whole, atom.variable.align)
                self.storage[name] = b.Storage(final(name), size_of(whole), align)
            return b.Slot(self.storage[name].name, atom.offset)
        return constant(atom)

    def named(self, value: b.Expr) -> b.Atom:
        return value if isinstance(value, b.Atom) else self.out.body.let(value)

    def parameter(self, param: c.Var) -> b.Var:
        variable: b.Var = self.atom(param)
        self.extend_foreign(variable, param.type)
        return variable

    def extend_foreign(self, variable: b.Var, own: Type) -> None:
        """Another compiler's code may leave anything in the upper bits of a narrow integer."""
        if size_of(own) < 4:
            self.out.add(b.Assign(variable, narrowed(variable, own)))

    def passed(self, value: c.Expr) -> b.Atom:
        """An argument or a result. Our plain `char` has a sign, even where the ABI's has none."""
        atom: b.Atom = self.atom(value)
        if getattr(type_of(value), "name", "") != "char" or data_model().char_is_signed:
            return atom
        return self.named(b.Binary("and", atom, b.Int(0xFF, "i32")))

    def perform(self, expr: Any) -> None:
        if type(expr) is c.Call:
            self.call(None, expr)
        elif type(expr.target) is c.Deref:
            value = self.named(self.value(expr.value))
            kind, address, volatile = self.access(expr.target.pointer)
            self.out.add(b.Store(kind, address, value, volatile))
        elif type(expr.value) is c.Call:
            self.call(self.atom(expr.target), expr.value)
        else:
            self.out.add(b.Assign(self.atom(expr.target), self.value(expr.value)))

    def call(self, dest: b.Var | None, call: c.Call) -> None:
        signature, args = signature_of(call), [self.passed(arg) for arg in call.args]
        if dest and (op := ARITHMETIC.get(getattr(self.atom(call.callee), "name", ""))):
            self.out.add(
                b.Assign(dest, b.Unary(op, *args) if len(args) == 1 else b.Binary(op, *args))
            )
            return
        fixed = len(signature.params or ()) if signature.variadic else None
        if signature.params is None and args and here.target == "x86-64":
            fixed = len(args)  # With no prototype it may be variadic, and then it reads %al.
        self.out.add(
            b.Call(dest, self.atom(call.callee), args, fixed=fixed, aggregates=call.aggregates)
        )
        if dest:
            self.extend_foreign(dest, signature.result)

    def value(self, expr: c.Expr) -> b.Expr:
        match expr:
            case c.Atom():
                return self.atom(expr)  # type: ignore[no-any-return]
            case c.Binary():
                own, right = type_of(expr.left), self.atom(expr.right)
                if expr.op in ("<<", ">>"):
                    right = self.named(self.resized(right, type_of(expr.right), own))
                return b.Binary(operator(expr.op, own), self.atom(expr.left), right)
            case c.Deref():
                kind, address, volatile = self.access(expr.pointer)
                return b.Load(kind, address, volatile, flanks(expr.pointer))
            case c.Cast(wanted, operand, subscript):
                result = self.converted(self.atom(operand), type_of(operand), wanted)
                is_sext = type(result) is b.Convert and result.op == "sext"
                return result.set(subscript=subscript) if is_sext else result
            case c.Offset():
                base, distance = self.atom(expr.base), self.atom(expr.bytes)
                return base if is_zero(distance) else b.Binary("add", base, distance)
            case c.Compare():
                return b.Compare(*self.comparison(expr))
            case c.Unary("+", operand):
                return self.value(operand)
            case c.Unary(op, operand):
                return b.Unary("neg" if op == "-" else "not", self.atom(operand))
        assert isinstance(expr, c.Call)
        returned = temporary(machine_type(type_of(expr)))
        self.call(returned, expr)
        return returned

    def comparison(self, test: c.Expr) -> tuple[b.Test, b.Atom, b.Atom]:
        if isinstance(test, c.Compare):
            left, right = self.atom(test.left), self.atom(test.right)
            return operator(test.op, type_of(test.left)), left, right
        return "ne", self.atom(test), zero(machine_type(type_of(test)))

    def access(self, pointer: Any) -> tuple[b.Kind, b.Address, bool]:
        """What a pointer leads to, where that is, and whether it is volatile."""
        own, distance = pointer.type.target, getattr(pointer, "bytes", None)
        if type(distance) is c.Int and abs(distance.value) < NEAR:
            address = b.Address(self.atom(pointer.base), distance.value)
        else:
            address = b.Address(self.named(self.value(pointer)))
        return memory_kind(own), address, "volatile" in own.qualifiers

    def converted(self, value: b.Atom, source: Type, wanted: Type) -> b.Expr:
        before, after = machine_type(source), machine_type(wanted)
        if getattr(wanted, "name", "") == BOOL.name:
            return b.Compare("ne", value, zero(before))
        if isinstance(wanted, Floating):
            if isinstance(source, Floating):
                return value if before == after else b.Convert("fconv", after, value)
            return b.Convert("utof" if needs_top_bit(source) else "itof", after, value)
        if isinstance(source, Floating):
            whole: b.Expr = b.Convert("ftou" if needs_top_bit(wanted) else "ftoi", after, value)
        else:
            whole = self.resized(value, source, wanted)
            if size_of(wanted) >= 4 or conversion(source, wanted) is None:
                return whole
        return narrowed(self.named(whole), wanted) if size_of(wanted) < 4 else whole

    def resized(self, value: b.Atom, source: Type, wanted: Type) -> b.Expr:
        """An integer in the machine type of another."""
        before, after = machine_type(source), machine_type(wanted)
        if before == after:
            return value
        if isinstance(value, b.Int):
            return b.Int(wrap(wrapped(value.value, source), after), after)
        widen: b.Conversion = "zext" if needs_top_bit(source) else "sext"
        return b.Convert("trunc" if after == "i32" else widen, after, value)


def needs_top_bit(type: Type) -> bool:
    """Would some values of this integer type look negative in Blocks?"""
    return not is_signed(type) and size_of(type) >= 4


def narrowed(value: b.Atom, type: Type) -> b.Expr:
    if is_signed(type):
        return b.Unary("sext8" if size_of(type) == 1 else "sext16", value)
    return b.Binary("and", value, b.Int((1 << 8 * size_of(type)) - 1, "i32"))


def operator(op: str, type: Type) -> Any:
    return (SIGNED if is_signed(type) or isinstance(type, Floating) else UNSIGNED)[op]


def final(name: str) -> str:
    """With a suffix, a variable cannot be mistaken for a register."""
    return name if "." in name else fresh(name)


def flanks(pointer: c.Expr) -> b.Flanks | None:
    """If it leads to a member that points to its own kind of struct, where that has more words."""
    if type(pointer) is not c.Offset or type(pointer.bytes) is not c.Int:
        return None
    member = getattr(pointer.type, "target", None)
    owner, linked = (getattr(each, "target", None) for each in (type_of(pointer.base), member))
    if not isinstance(owner, Struct) or not isinstance(linked, Struct) or owner.tag != linked.tag:
        return None
    offset, word = pointer.bytes.value, size_of(pointer.type)
    has_before, has_after = word <= offset < owner.size, 0 <= offset <= owner.size - 2 * word
    if has_before and has_after:
        return "around"
    return "before" if has_before else "after" if has_after else None
