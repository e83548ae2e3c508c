"""Expressions, by precedence climbing."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, NoReturn

from languages.c import forms as c
from languages.c.constants import Evaluator, NotConstant
from languages.c.initializers import member_path
from languages.c.printing import PRECEDENCE
from languages.c.type_rules import operand, quoted, type_of
from languages.c.types import (
    Array,
    Integer,
    Pointer,
    Signature,
    Struct,
    Type,
    align_of,
    innermost,
    is_complete,
    is_long_double,
    qualified,
    size_of,
    size_type,
)
from languages.kit import Position
from passes.c.syntax import literals
from passes.c.syntax.cursor import Cursor
from passes.c.syntax.lexer import CHARACTER, NAME, NUMBER, STRING, Tokens, words
from passes.c.syntax.scopes import Entity, Scopes

INFIX: dict[str, Any] = dict.fromkeys(PRECEDENCE, c.Binary) | {
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], c.Compare),
    **dict.fromkeys(["&&", "||"], c.Logical),
}
ASSIGNMENTS = words("= *= /= %= += -= <<= >>= &= ^= |=")
PREFIXES = words("- + ~ ! * & ++ -- sizeof _Alignof")
SUFFIXES = words("[ ( . -> ++ --")
SETJMP = frozenset({"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp"})


class ExpressionParser(Cursor, ABC):
    number = staticmethod(literals.number)

    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens)
        self.scopes = Scopes()
        self.evaluator = Evaluator()
        self.function_name = ""
        self.evaluated = True  # Not so in the operand of `sizeof`.
        self.unusable: dict[str, str] = {}  # Names from headers that we could not read, and why.
        self.unchecked_calls: list[c.Call] = []  # Of functions with no prototype so far.

    @abstractmethod
    def starts_type(self, index: int) -> bool: ...

    @abstractmethod
    def type_name(self) -> Type: ...

    @abstractmethod
    def compound_literal(self, own: Type, at: Position) -> c.Expr: ...

    def require_supported(self, own: Type, at: Position) -> None:
        """A header may mention `long double`, but we cannot make or pass a value of it."""
        if isinstance(own, Signature):
            for part in (own.result, *(own.params or ())):
                self.require_supported(part, at)
        elif is_long_double(innermost(own)):
            self.refuse("'long double' arithmetic", at)

    def expression(self) -> c.Expr:
        expr = self.assignment()
        while self.kinds[self.index] == ",":
            at = self.take()
            expr = c.Comma(expr, self.assignment(), at=at)
        return expr

    def assignment(self) -> c.Expr:
        target = self.conditional()
        op: Any = self.kinds[self.index]
        if op not in ASSIGNMENTS:
            return target
        at = self.take()
        self.require_modifiable(target, op, at)
        if op == "=":
            return c.Assign(target, self.assignment(), at=at)
        return c.Update(op[:-1], target, self.assignment(), at=at)

    def conditional(self) -> c.Expr:
        test = self.binary(1)
        if self.kinds[self.index] != "?":
            return test
        at = self.take()
        if self.kinds[self.index] == ":":
            self.refuse("the GNU extension '?:' with no middle operand")
        then = self.nested()
        self.expect(":")
        return c.Conditional(test, then, self.conditional(), at=at)

    def binary(self, loosest: int) -> c.Expr:
        left, kinds = self.unary(), self.kinds
        while (binding := PRECEDENCE.get(op := kinds[self.index], 0)) >= loosest:
            at = self.take()
            left = INFIX[op](op, left, self.binary(binding + 1), at=at)
        return left

    def nested(self) -> c.Expr:
        self.enter("an expression")
        expr = self.expression()
        self.leave("an expression")
        return expr

    def inner_operand(self) -> c.Expr:
        if self.kinds[self.index] == "(" and not self.starts_type(self.index + 1):
            return self.unary()  # The parentheses count as the level.
        self.enter("an expression")
        expr = self.unary()
        self.leave("an expression")
        return expr

    def unary(self) -> c.Expr:
        index = self.index
        kind = self.kinds[index]
        if kind in PREFIXES:
            return self.prefixed(kind, self.take())
        if kind == NAME:
            self.index += 1
            expr = self.reference(self.texts[index], self.position(index))
        elif kind == NUMBER:
            self.index += 1
            expr = self.number(self.texts[index], self.position(index))
        elif kind == "(" and self.starts_type(index + 1):
            at, own = self.here(), self.parenthesized_type()
            if self.kinds[self.index] != "{":
                self.require_supported(own, at)
                return c.Cast(own, self.inner_operand(), at=at)
            expr = self.compound_literal(own, at)
        else:
            expr = self.primary(kind)
        return self.suffixed(expr) if self.kinds[self.index] in SUFFIXES else expr

    def parenthesized_type(self) -> Type:
        self.expect("(")
        self.enter("a type")
        own = self.type_name()
        self.leave("a type")
        self.expect(")")
        return own

    def primary(self, kind: str) -> c.Expr:
        at = self.here()
        if self.accept("("):
            if self.kinds[self.index] == "{":
                self.refuse("the GNU extension of statements inside expressions")
            expr = self.nested()
            self.expect(")")
            return expr
        if self.accept(CHARACTER):
            return literals.character(self.texts[self.index - 1], at)
        if kind != STRING:
            self.expected("an expression")
        pieces = []
        while self.kinds[self.index] == STRING:
            pieces.append(literals.letters(self.texts[self.index], self.take()))
        return c.String("".join(pieces), at=at)

    def reference(self, name: str, at: Position) -> c.Expr:
        entity = self.scopes.visible.get(name)
        if entity is None:
            if name == "__func__" and self.function_name:
                return c.String(self.function_name, at=at)
            self.undeclared(name, at)
        if entity.value:
            return entity.value.set(at=at)
        own = self.scopes.type_now(entity)
        if entity.kind == "local":
            return c.Var(name, own, entity.align, at=at)
        if entity.kind == "typedef":
            self.fail(f"expected an expression, found the type '{name}'", at)
        if not entity.used and self.evaluated:
            self.first_use(name, entity, at)
        symbol = self.tokens.symbols.get(name, name) if entity.from_library else name
        return c.Global(symbol, own, at=at)

    def first_use(self, name: str, entity: Entity, at: Position) -> None:
        entity.used = at
        self.require_supported(entity.type, at)
        if isinstance(own := entity.type, Signature) and not entity.definition:
            if name in SETJMP:
                self.refuse("'setjmp'", at)
            passed = (own.result, *(own.params or ()))
            if entity.from_library and any(isinstance(each, Struct) for each in passed):
                self.refuse("passing a struct by value to or from the C library", at)

    def undeclared(self, name: str, at: Position) -> NoReturn:
        if name in self.unusable:
            self.fail(f"'{name}' cannot be used: {self.unusable[name]}", at)
        if name in self.unsupported:
            self.refuse(self.unsupported[name], at)
        if name.startswith("__builtin_"):
            variadic = name.startswith("__builtin_va_")
            gnu = f"the GNU extension '{name}'"
            self.refuse("defining a variadic function" if variadic else gnu, at)
        self.fail(f"'{name[:80]}' is not declared", at)

    def prefixed(self, op: Any, at: Position) -> c.Expr:
        if op in ("sizeof", "_Alignof"):
            return self.measure(op, at)
        inner = self.inner_operand()
        if op == "!":
            return c.Not(inner, at=at)
        if op == "*":
            return self.supported(c.Deref(inner, at=at))
        if op == "&":
            self.require_addressable(inner, at)
            return c.AddressOf(inner, at=at)
        if op in ("++", "--"):
            self.require_modifiable(inner, op, at)
            return c.Increment(op[0], inner, False, at=at)
        return c.Unary(op, inner, at=at)

    def measure(self, op: str, at: Position) -> c.Int:
        if op == "_Alignof" or (self.kinds[self.index] == "(" and self.starts_type(self.index + 1)):
            own = self.parenthesized_type()
            if self.kinds[self.index] == "{":
                own = type_of(self.suffixed(self.compound_literal(own, at)))
        else:
            evaluated, self.evaluated = self.evaluated, False
            own = type_of(self.inner_operand())
            self.evaluated = evaluated
        if not is_complete(own):
            self.fail(f"'{op}' needs a complete type of object, not {quoted(own)}", at)
        return c.Int(size_of(own) if op == "sizeof" else align_of(own), size_type(), at=at)

    def suffixed(self, expr: c.Expr) -> c.Expr:
        while (op := self.kinds[self.index]) in SUFFIXES:
            at = self.take()
            if op == "[":
                expr = self.subscript(expr, self.nested(), at)
                self.expect("]")
            elif op == "(":
                expr = self.call(expr, self.arguments())
            elif op == ".":
                expr = self.member(expr, at)
            elif op == "->":
                operand(expr, Pointer, "'->' needs a pointer to a struct or union")
                expr = self.member(c.Deref(expr, at=at), at)
            else:
                self.require_modifiable(expr, op, at)
                expr = c.Increment("+" if op == "++" else "-", expr, True, at=at)
        return expr

    def subscript(self, array: c.Expr, index: c.Expr, at: Position) -> c.Expr:
        if isinstance(type_of(array), Integer) and isinstance(type_of(index), Array | Pointer):
            array, index = index, array
        return self.supported(c.Index(array, index, at=at))

    def supported(self, place: c.Expr) -> c.Expr:
        assert place.at
        self.require_supported(type_of(place), place.at)
        return place

    def arguments(self) -> list[c.Expr]:
        if self.accept(")"):
            return []
        self.enter("an expression")
        args = [self.assignment()]
        while self.accept(","):
            args.append(self.assignment())
        self.leave("an expression")
        self.expect(")", "',' or ')'")
        return args

    def call(self, callee: c.Expr, args: list[c.Expr]) -> c.Expr:
        call = c.Call(callee, args, at=callee.at)
        if isinstance(callee, c.Global) and getattr(callee.type, "params", ()) is None:
            self.unchecked_calls.append(call)
        return call

    def member(self, struct: c.Expr, at: Position) -> c.Expr:
        whole = operand(struct, Struct, "only a struct or union has members")
        name = self.name("the name of a member")
        path = member_path(whole, name, self.scopes.layouts)
        if not path:
            self.fail(f"{quoted(whole)} has no member '{name}'", self.position(self.index - 1))
        own, offset = type_of(struct), 0
        for index in path:
            assert isinstance(own, Struct)
            field = self.scopes.layouts[own.tag][index]
            own, offset = qualified(field.type, own.qualifiers), offset + field.offset
        return self.supported(c.Member(struct, name, offset, self.scopes.up_to_date(own), at=at))

    def require_addressable(self, place: c.Expr, at: Position) -> None:
        whole = outermost(place)
        if not isinstance(whole, PLACES):
            self.fail("'&' needs a variable or another object, not just a value", at)
        if isinstance(whole, c.Var) and self.scopes.visible[whole.name].register:
            self.fail(f"'{whole.name}' is declared 'register', so it has no address", at)

    def require_modifiable(self, place: c.Expr, op: str, at: Position) -> None:
        if not isinstance(outermost(place), PLACES):
            self.fail(f"'{op}' needs a variable or another object to change, not a value", at)
        own = type_of(place)
        if isinstance(own, Array | Signature) or not is_complete(own):
            self.fail(f"'{op}' cannot change something of type {quoted(own)}", at)
        if self.holds_const(own):
            part = "" if own.qualifiers else "a member of "
            self.fail(f"'{op}' cannot change {part}{quoted(own)}, which is constant", at)

    def holds_const(self, own: Type) -> bool:
        own = innermost(own)
        return "const" in own.qualifiers or getattr(own, "tag", "") in self.scopes.holding_const

    def constant(self, what: str, otherwise: str = "") -> int:
        """An integer constant expression."""
        expr = self.conditional()
        own = operand(expr, Integer, f"{what} must be an integer")
        try:
            return int(self.evaluator.number(expr, own))
        except NotConstant as why:
            self.fail(f"{what} must be a constant{str(why) or otherwise}", why.at)


PLACES = (c.Var, c.Global, c.Deref, c.Index, c.String, c.CompoundLiteral)


def outermost(place: c.Expr) -> c.Expr:
    while isinstance(place, c.Member):
        place = place.struct
    return place
