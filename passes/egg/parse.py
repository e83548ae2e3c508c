"""Read Egg-Eater's text into a tree, by recursive descent: one method for each rule.

    1 + 2 * f(x)    =>    Arithmetic("*", Arithmetic("+", Num(1), Num(2)), Call("f", [Var("x")]))

All operators have one precedence, and group to the left.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Any, NoReturn, TypeVar

from languages.egg import Egg
from languages.egg import forms as e
from languages.egg.tokens import Token, tokens
from languages.kit import Position, fresh, transform
from languages.kit.depth import NESTING_LIMIT
from languages.source import CompileError, Source, Text

T = TypeVar("T")

OPERATORS = {"+", "-", "*", "<", ">", "=="}
PRIMITIVES: dict[str, Callable[..., e.Expr]] = {
    "add1": lambda operand, at: e.Unary("add1", operand, at=at),
    "sub1": lambda operand, at: e.Unary("sub1", operand, at=at),
    "isnum": lambda operand, at: e.Is("number", operand, at=at),
    "isbool": lambda operand, at: e.Is("boolean", operand, at=at),
    "istuple": lambda operand, at: e.Is("tuple", operand, at=at),
    "print": lambda operand, at: e.Print(operand, at=at),
}
LONGEST_CHAIN = 50
LONGEST_LITERAL = 30  # Digits. Python refuses to read thousands, and these are already too many.
# Depth is counted in tenths of a level. `in let` and `else: if` read as sequences, and cost one.
LEVEL, SEQUEL = 10, 1


@transform(Text, Egg)
def parse(source: Source) -> e.Module:
    return Parser(source.text).program()


class Parser:
    def __init__(self, text: str) -> None:
        self.tokens = tokens(text)
        self.next = next(self.tokens)
        self.depth = -LEVEL

    def program(self) -> e.Module:
        functions = []
        while self.accept("def"):
            name = self.expect("NAME", "a function's name")
            self.expect("(")
            params = [] if self.accept(")") else self.listed(self.parameter, ")")
            self.expect(":")
            functions.append(e.Def(name.text, params, self.expression(), at=name.at))
        if self.next.kind == "END":
            self.fail("the main expression")
        main = self.expression()
        if self.next.kind != "END":
            self.fail("an operator or the end of the file")
        return e.Module(functions, main, at=Position(1, 1))

    def parameter(self) -> e.Var:
        name = self.expect("NAME", "a parameter's name")
        return e.Var(name.text, at=name.at)

    def binding(self) -> e.Binding:
        name = self.expect("NAME", "a variable's name")
        self.expect("=")
        return e.Binding(name.text, self.expression(), at=name.at)

    def expression(self, cost: int = LEVEL) -> e.Expr:
        return self.nested(self.let_or_if if self.next.kind in ("let", "if") else self.binary, cost)

    def let_or_if(self) -> e.Expr:
        keyword = self.take()
        if keyword.kind == "let":
            bindings = self.listed(self.binding, "in")
            return e.Let(bindings, self.expression(self.cost_of_rest()), at=keyword.at)
        test = self.expression()
        self.expect(":")
        then = self.expression()
        self.expect("else:")
        return e.If(test, then, self.expression(self.cost_of_rest()), at=keyword.at)

    def binary(self) -> e.Expr:
        return self.chain(self.chain(self.atom(), {"["}, self.index), OPERATORS, self.operation)

    def operation(self, left: e.Expr, sign: Token) -> e.Expr:
        op: Any = sign.kind
        right = self.chain(self.atom(), {"["}, self.index)
        if op == "==":
            return e.Equal(left, right, at=sign.at)
        return (e.Compare if op in "<>" else e.Arithmetic)(op, left, right, at=sign.at)

    def index(self, whole: e.Expr, bracket: Token) -> e.Expr:
        index = self.nested(self.binary, LEVEL)
        self.expect("]")
        return e.Index(whole, index, at=bracket.at)

    def atom(self) -> e.Expr:
        kind, text, at = self.next
        if self.accept("NUMBER"):
            size = int(text.lstrip("-0")[:LONGEST_LITERAL] or "0")
            return e.Num(-size if text[0] == "-" else size, at=at)
        if self.accept("NAME"):
            if not self.accept("("):
                return e.Var(text, at=at)
            return e.Call(
                text, [] if self.accept(")") else self.listed(self.expression, ")"), at=at
            )
        if self.accept("true") or self.accept("false"):
            return e.Bool(kind == "true", at=at)
        if kind in PRIMITIVES:
            self.take()
            self.expect("(")
            operand = self.expression()
            self.expect(")")
            return PRIMITIVES[kind](operand, at)
        if kind in ("let", "if"):
            self.fail("an operand", f": put the `{kind}` in parentheses")
        self.expect("(", "an expression")
        first = self.expression()
        if self.accept(")"):
            return first
        self.expect(",", "`,` or `)`")
        rest = [] if self.accept(")") else self.listed(self.expression, ")")
        return e.Tuple([first, *rest], at=at)

    def listed(self, item: Callable[[], T], closer: str) -> list[T]:
        items = [item()]
        while not self.accept(closer):
            self.expect(",", f"`,` or `{closer}`")
            items.append(item())
        return items

    def chain(
        self, left: e.Expr, signs: Container[str], extend: Callable[[e.Expr, Token], e.Expr]
    ) -> e.Expr:
        """Group to the left. A very long chain is named part by part, so that it is not deep."""
        parts, length = [], 0
        while self.next.kind in signs:
            if (length := length + 1) % LONGEST_CHAIN == 0:
                parts.append(e.Binding(fresh("part"), left, at=left.at))
                left = e.Var(parts[-1].name, at=left.at)
            left = extend(left, self.take())
        return e.Let(parts, left, at=left.at) if parts else left

    def nested(self, rule: Callable[[], e.Expr], cost: int) -> e.Expr:
        self.depth += cost
        if self.depth > NESTING_LIMIT * LEVEL:
            message = f"the program's nesting is deeper than the limit of {NESTING_LIMIT:,} levels"
            raise CompileError(message, self.next.at)
        expr = rule()
        self.depth -= cost
        return expr

    def cost_of_rest(self) -> int:
        return SEQUEL if self.next.kind in ("let", "if") else LEVEL

    def take(self) -> Token:
        taken, self.next = self.next, next(self.tokens)
        return taken

    def accept(self, kind: str) -> Token | None:
        return self.take() if self.next.kind == kind else None

    def expect(self, kind: str, description: str = "") -> Token:
        return self.accept(kind) or self.fail(description or f"`{kind}`")

    def fail(self, expected: str, advice: str = "") -> NoReturn:
        text = self.next.text[:40]
        found = f"`{text}`" if text.isprintable() else f"the character U+{ord(text):04X}"
        found = found if text else "the end of the file"
        raise CompileError(f"parse error: expected {expected}, found {found}{advice}", self.next.at)
