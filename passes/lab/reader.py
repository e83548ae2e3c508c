"""What the three parsers share: tokens, names, numbers and arithmetic."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, NoReturn

from languages.kit import Position
from languages.kit.depth import NESTING_LIMIT
from languages.lab import forms as f
from languages.source import CompileError

TOKEN = re.compile(
    r"(?P<NUMBER>[0-9]+)|(?P<NAME>[A-Za-z_][A-Za-z0-9_]*)|(?P<TEMP>\$[0-9]+)|[^ \t\r]"
)
LARGEST = 2**31 - 1


class Token(NamedTuple):
    kind: str  # NUMBER, NAME, TEMP or END; or else its own text.
    text: str
    at: Position


def tokens(text: str, keywords: tuple[str, ...]) -> Iterator[Token]:
    end = Position(1, 1)
    for number, line in enumerate(text.split("\n"), start=1):
        for found in TOKEN.finditer(line):
            kind = found.lastgroup if found[0] not in keywords else None
            yield Token(kind or found[0], found[0], Position(number, found.start() + 1))
            end = Position(number, found.end() + 1)
    yield Token("END", "", end)


class Reader:
    def __init__(self, text: str, keywords: tuple[str, ...] = (), *, is_bare: bool = False) -> None:
        """A bare expression has no variables, but can divide."""
        self.tokens, self.is_bare = tokens(text, keywords), is_bare
        self.next = next(self.tokens)
        self.depth = 0

    def sum(self) -> f.Expr:
        return self.chain(self.product, ("+", "-"))

    def product(self) -> f.Expr:
        return self.chain(self.atom, ("*", "/", "%") if self.is_bare else ("*",))

    def chain(self, operand: Callable[[], f.Expr], signs: tuple[str, ...]) -> f.Expr:
        first, links = operand(), []
        while self.next.kind in signs:
            sign: Any = self.take()
            links.append(f.Link(sign.kind, operand(), at=sign.at))
        return f.Chain(first, links, at=first.at) if links else first

    def atom(self) -> f.Expr:
        if self.next.kind == "NUMBER":
            return self.number()
        if self.next.kind == "NAME" and not self.is_bare:
            return self.name()
        opening = self.expect("(", "a number or `(`" if self.is_bare else "a name, a number or `(`")
        self.depth += 1
        if self.depth > NESTING_LIMIT:
            message = f"the program's nesting is deeper than the limit of {NESTING_LIMIT:,} levels"
            raise CompileError(message, opening.at)
        inner = self.sum()
        self.depth -= 1
        self.expect(")", "an operator or `)`")
        return inner

    def name(self) -> f.Name:
        token = self.expect("NAME", "a name")
        return f.Name(token.text, at=token.at)

    def number(self, sign: int = 1) -> f.Number:
        token = self.expect("NUMBER", "a number")
        size = int(token.text.lstrip("0")[:11] or "0")  # Eleven digits are already too many.
        if size > LARGEST + (sign < 0):
            raise CompileError(
                f"the number does not fit in 32 bits: the largest is {LARGEST}", token.at
            )
        return f.Number(sign * size, at=token.at)

    def take(self) -> Token:
        taken, self.next = self.next, next(self.tokens, self.next)
        return taken

    def accept(self, kind: str) -> Token | None:
        return self.take() if self.next.kind == kind else None

    def expect(self, kind: str, description: str = "") -> Token:
        return self.accept(kind) or self.fail(description or f"`{kind}`")

    def fail(self, expected: str) -> NoReturn:
        text = self.next.text[:40]
        found = f"`{text}`" if text.isprintable() else f"the character U+{ord(text):04X}"
        message = (
            f"parse error: expected {expected}, found {found if text else 'the end of the file'}"
        )
        if text == "-" and "a number" in expected:
            message += ": there is no unary minus, so write `(0 - 5)`"
        elif text == "/" and not self.is_bare:
            message += ": the lab's language has neither division nor comments"
        raise CompileError(message, self.next.at)
