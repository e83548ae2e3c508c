"""Expressions, by precedence climbing."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from languages.c import forms as c
from languages.c.constants import NotConstant
from languages.c.printing import PRECEDENCE
from languages.c.type_rules import operand, quoted, type_of
from languages.c.types import (
    Integer,
    Pointer,
    Type,
    align_of,
    is_complete,
    size_of,
    size_type,
)
from languages.kit import Position
from passes.c.syntax import literals
from passes.c.syntax.lexer import CHARACTER, NAME, NUMBER, STRING, words
from passes.c.syntax.resolver import Resolver

INFIX: dict[str, Any] = dict.fromkeys(PRECEDENCE, c.Binary) | {
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], c.Compare),
    **dict.fromkeys(["&&", "||"], c.Logical),
}
ASSIGNMENTS = words("= *= /= %= += -= <<= >>= &= ^= |=")
PREFIXES = words("- + ~ ! * & ++ -- sizeof _Alignof")
SUFFIXES = words("[ ( . -> ++ --")


class ExpressionParser(Resolver, ABC):
    number = staticmethod(literals.number)

    @abstractmethod
    def starts_type(self, index: int) -> bool: ...

    @abstractmethod
    def type_name(self) -> Type: ...

    @abstractmethod
    def compound_literal(self, own: Type, at: Position) -> c.Expr: ...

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
        return self.string()

    def string(self) -> c.String:
        """Strings that stand side by side are one."""
        at, pieces = self.here(), []
        while self.kinds[self.index] == STRING:
            pieces.append(literals.letters(self.texts[self.index], self.take()))
        return c.String("".join(pieces), at=at)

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

    def constant(self, what: str, otherwise: str = "") -> int:
        """An integer constant expression."""
        expr = self.conditional()
        own = operand(expr, Integer, f"{what} must be an integer")
        try:
            return int(self.evaluator.number(expr, own))
        except NotConstant as why:
            self.fail(f"{what} must be a constant{str(why) or otherwise}", why.at)
