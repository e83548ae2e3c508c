"""The tokens of Blocks' text, and the smallest phrases: names, numbers and attributes."""

from __future__ import annotations

import ast
import re
import struct
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, get_args

from languages.blocks import Blocks
from languages.blocks import forms as b
from languages.blocks.printing import KEYWORDS, NAME, SPELLED, UNARY
from languages.kit import Form, Position
from languages.kit.fields import REQUIRED
from languages.source import CompileError
from languages.tokens import Cursor, Token, tokens

T = TypeVar("T")

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
NUMERAL = r"0x[0-9a-fA-F]+|[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?|inf|nan(?::[0-9a-f]{16})?"
TYPES: tuple[b.Type, ...] = get_args(b.Type)
TOKEN = re.compile(
    rf"(?P<NUMBER>(?:(?<![\w.)\]])-)?(?:{NUMERAL})(?::(?:{'|'.join(TYPES)}))?(?![\w$.]))"
    rf"|(?P<NAME>{NAME.pattern})|(?P<QUOTED>{QUOTED})"
    rf"|(?P<PLACE>[@&](?:{NAME.pattern}|{QUOTED})(?:[-+][0-9]+)?)"
    r"|(?P<COMMENT>#.*)|->|<<|>>|[=!<>]=|[^ \t\r]"
)
FORMS = {form.__name__: form for form in Blocks.forms}
ATOMS = ("NAME", "QUOTED", "NUMBER", "PLACE")
# These are keywords only before an atom, so that a variable may be called `high` or `data`.
BEFORE_AN_ATOM = {
    *UNARY, *get_args(b.Conversion), "lane", "pack", "shuffle", "data", "constant", "storage",
}  # fmt: skip
DEEPEST_ATTRIBUTE = 20


def with_line_ends(text: str) -> Iterator[Token]:
    """A `;` follows the last token of each line. A comment counts only on a line of its own."""
    last = None
    for token in tokens(text, TOKEN, KEYWORDS - {"inf", "nan"}):
        if last and (token.at.line != last.at.line or token.kind in ("END", "COMMENT")):
            yield Token(";", "\n", Position(last.at.line, last.at.column + len(last.text)))
            is_remark, last = token.kind == "COMMENT" and token.at.line == last.at.line, None
            if is_remark:
                continue
        yield (last := token)


class WordReader(Cursor):
    def __init__(self, text: str) -> None:
        self.all = list(with_line_ends(text))
        for index in reversed(range(len(self.all) - 1)):
            token, following = self.all[index : index + 2]
            if token.kind in BEFORE_AN_ATOM and following.kind not in (*ATOMS, "subscript"):
                self.all[index] = token._replace(kind="NAME")
        self.index, self.next = 0, self.all[0]

    def take(self) -> Token:
        taken, self.index = self.next, self.index + 1
        self.next = self.ahead(0)
        return taken

    def ahead(self, count: int) -> Token:
        return self.all[min(self.index + count, len(self.all) - 1)]

    def word(self, text: str) -> None:
        """Take a word that is no keyword, as it never starts a phrase."""
        if self.next.text != text:
            self.fail(f"`{text}`")
        self.take()

    def one_of(self, words: tuple[T, ...], description: str) -> T:
        if self.next.text not in words:
            self.fail(description)
        return self.take().text  # type: ignore[return-value]

    def name(self, description: str) -> str:
        token = self.accept("QUOTED") or self.expect("NAME", description)
        return unquoted(token.text, token.at)

    def whole_number(self) -> int:
        if self.next.kind != "NUMBER" or not re.fullmatch(r"-?[0-9]{1,20}", self.next.text):
            self.fail("a whole number")
        return int(self.take().text)

    def listed(self, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def enclosed(self, item: Callable[[], T], brackets: str = "()") -> list[T]:
        self.expect(brackets[0])
        items = [] if self.next.kind == brackets[1] else self.listed(item)
        self.expect(brackets[1], f"`,` or `{brackets[1]}`")
        return items

    def attributes(self, form: type[Form], depth: int = 0) -> dict[str, Any]:
        """`{cold, align=4}`: the fields that have no syntax of their own."""
        known = [name for name in form.field_names if name not in SPELLED.get(form, ())]
        known += ["target", "cpu"] * (form is b.Unit)

        def attribute() -> tuple[str, Any]:
            choices = ", ".join(known) or "it has none"
            name = self.one_of(tuple(known), f"an attribute of a {form.__name__} ({choices})")
            return name, self.value(depth + 1) if self.accept("=") else True

        return dict(self.enclosed(attribute, "{}")) if self.next.kind == "{" else {}

    def value(self, depth: int) -> Any:
        if depth > DEEPEST_ATTRIBUTE:
            self.fail("a plain value", "attributes do not nest so deeply")
        if self.next.kind == "[":
            return self.enclosed(lambda: self.value(depth + 1), "[]")
        if self.next.kind == "NUMBER":
            return number(self.take())[0]
        if self.next.text in FORMS and self.ahead(1).kind == "{":
            token = self.take()
            form = FORMS[token.text]
            given = self.attributes(form, depth)
            for field in form.declared:
                if field.default is REQUIRED and field.name not in given:
                    raise CompileError(f"this {token.text} lacks its {field.name}", token.at)
            return made(form, token.at, **given)
        if self.next.text in ("True", "False", "None"):
            return ast.literal_eval(self.take().text)
        text = self.take().text if self.next.kind in KEYWORDS else self.name("a value")
        return f"{text}-{self.whole_number()}" if self.accept("-") else text  # As in `x86-32`.


def made(form: Callable[..., T], at: Position, *spelled: Any, **attributes: Any) -> T:
    """A form, whose attributes may be any values at all."""
    try:
        return form(*spelled, **attributes, at=at)
    except TypeError as error:
        raise CompileError(f"an attribute has the wrong kind of value: {error}", at) from None


def unquoted(text: str, at: Position) -> str:
    try:
        return str(ast.literal_eval(text)) if text[0] in "'\"" else text
    except (SyntaxError, ValueError):
        raise CompileError("this string has a broken escape", at) from None


def number(token: Token) -> tuple[int | float, Any]:
    """Its value, and its type if that is written."""
    text, _, type = token.text.rpartition(":")
    if type not in TYPES:
        text, type = token.text, ""
    if len(text) > 400:
        raise CompileError("this number is too long", token.at)
    if "nan:" in text:
        return struct.unpack(">d", bytes.fromhex(text[-16:]))[0], type
    if "0x" in text or text.lstrip("-").isdecimal():
        return int(text, 16 if "0x" in text else 10), type
    return float(text), type
