"""The values and types of numerals, character constants and strings."""

from __future__ import annotations

import re

from languages.c import forms as c
from languages.c.arithmetic import bounds, wrapped
from languages.c.numerals import DECIMAL, HEXADECIMAL, read_double, read_single
from languages.c.types import CHAR, DOUBLE, FLOAT, INT, LONG, UNSIGNED, UNSIGNED_LONG, Integer
from languages.kit import Position
from languages.source import CompileError

INTEGER = r"(0[xX][\da-fA-F]+|0[0-7]*|[1-9]\d*)([uU]?(?:ll|LL|[lL])?|(?:ll|LL|[lL])[uU])"
FLOATING = rf"((?=.*[pP]){HEXADECIMAL}|(?=.*[.eE]){DECIMAL})([fFlL]?)"
ESCAPE = r"\\(?:[0-7]{1,3}|x[\da-fA-F]+|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)"
SIMPLE_ESCAPES = dict(zip("abfnrtv\\'\"?", "\a\b\f\n\r\t\v\\'\"?", strict=True))
LADDER = [INT, UNSIGNED, LONG, UNSIGNED_LONG, Integer("long long"), Integer("unsigned long long")]
LONGEST_DECIMAL = 20  # Digits in the greatest `unsigned long long`.


def number(text: str, at: Position) -> c.Int | c.Float:
    if len(text) < 10 and text.isdigit() and text[0] != "0":
        return c.Int(int(text), INT, at=at)
    if match := re.fullmatch(INTEGER, text):
        digits, suffix = match[1], match[2].lower()
        value = integer(digits, at)
        # The first type that holds it, of those that its suffix and its base allow.
        types = LADDER[2 * suffix.count("l") :]
        for own in types[1::2] if "u" in suffix else types if digits[0] == "0" else types[::2]:
            if value <= bounds(own)[1]:
                return c.Int(value, own, at=at)
        raise CompileError("this integer is too large for any type that it may have", at)
    if match := re.fullmatch(FLOATING, text):
        if match[2] in ("l", "L"):
            raise CompileError("'long double' arithmetic is not supported", at)
        if match[2]:
            return c.Float(read_single(match[1]), FLOAT, at=at)
        return c.Float(read_double(match[1]), DOUBLE, at=at)
    if text[:2] in ("0b", "0B"):
        raise CompileError("the GNU extension of binary numerals is not supported", at)
    raise CompileError(f"{text[:40]!r} is not a valid number", at)


def sysy_number(text: str, at: Position) -> c.Int | c.Float:
    """An `int`, wrapped so that `-2147483648` works, or a `float`. There are no suffixes."""
    if len(text) < 10 and text.isdigit() and text[0] != "0":
        return c.Int(int(text), INT, at=at)
    if (match := re.fullmatch(INTEGER, text)) and not match[2]:
        return c.Int(wrapped(integer(text, at), INT), INT, at=at)
    if (match := re.fullmatch(FLOATING, text)) and not match[2]:
        return c.Float(read_single(text), FLOAT, at=at)
    raise CompileError(f"{text[:40]!r} is not a valid number", at)


def integer(digits: str, at: Position) -> int:
    if digits[0] != "0" and len(digits) > LONGEST_DECIMAL:
        raise CompileError("this integer is too large for any type", at)
    return int(digits, 16 if digits[:2] in ("0x", "0X") else 8 if digits[0] == "0" else 10)


def letters(literal: str, at: Position) -> str:
    """The bytes between the quotes, each as the character with that number."""
    if literal[0] not in "\"'" and not literal.startswith('u8"'):
        raise CompileError("wide strings and characters are not supported", at)

    def unescape(match: re.Match[str]) -> str:
        kind, rest = match[0][1], match[0][2:]
        if kind in SIMPLE_ESCAPES:
            return SIMPLE_ESCAPES[kind]
        if kind in "01234567" or (kind == "x" and rest):
            if (code := int(rest, 16) if kind == "x" else int(kind + rest, 8)) < 256:
                return chr(code)
            raise CompileError(f"the escape '{match[0][:12]}' does not fit in a char", at)
        if rest and (code := int(rest, 16)) < 0x110000 and not 0xD800 <= code < 0xE000:
            return chr(code).encode().decode("latin-1")
        raise CompileError(f"'{match[0]}' is not a valid escape", at)

    inside = literal.removeprefix("u8")[1:-1].encode(errors="surrogateescape").decode("latin-1")
    return re.sub(ESCAPE, unescape, inside) if "\\" in inside else inside


def character(literal: str, at: Position) -> c.Int:
    codes = letters(literal, at).encode("latin-1")
    if not 1 <= len(codes) <= 4:
        raise CompileError(f"a character constant cannot hold {len(codes)} characters", at)
    own = CHAR if len(codes) == 1 else INT
    return c.Int(wrapped(int.from_bytes(codes, "big"), own), INT, at=at)
