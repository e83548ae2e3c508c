"""Egg-Eater's text as a stream of tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from languages.kit import Position

KEYWORDS = {
    *("def", "let", "in", "if", "true", "false", "end"),
    *("add1", "sub1", "print", "isnum", "isbool", "istuple"),
}
ENDS_OPERAND = {"NUMBER", "NAME", "true", "false", ")", "]"}
TOKEN = re.compile(
    r"""(?P<SPACE>  [ \t\r]+ | \#.* )
      | (?P<NUMBER> -?[0-9]+ )
      | (?P<NAME>   (?!else:) [A-Za-z_][A-Za-z0-9_]* )
      | else: | == | .""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # "NUMBER", "NAME", "END", or else the text itself.
    text: str
    at: Position


def tokens(text: str) -> Iterator[Token]:
    """A stray character is a token too: the parser can say what it wanted in its place."""
    end = Position(1, 1)
    for number, line in enumerate(text.split("\n"), 1):
        previous = ""
        for found in TOKEN.finditer(line):
            if found.lastgroup == "SPACE":
                continue
            word, at = found[0], Position(number, found.start() + 1)
            kind = found.lastgroup if found.lastgroup and word not in KEYWORDS else word
            if kind == "NUMBER" and word[0] == "-" and previous in ENDS_OPERAND:
                yield Token("-", "-", at)  # `x-1` subtracts.
                word, at = word[1:], Position(number, at.column + 1)
            yield Token(kind, word, at)
            previous, end = kind, Position(number, found.end() + 1)
    yield Token("END", "", end)
