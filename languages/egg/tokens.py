"""Egg-Eater's text as a stream of tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator

from languages.kit import Position
from languages.tokens import Token, tokens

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


def egg_tokens(text: str) -> Iterator[Token]:
    """After an operand on the same line, `-1` is two tokens: `x-1` subtracts."""
    previous = Token("", "", Position(0, 0))
    for token in tokens(text, TOKEN, KEYWORDS):
        kind, word, at = token
        negative = kind == "NUMBER" and word[0] == "-"
        if negative and previous.kind in ENDS_OPERAND and previous.at.line == at.line:
            yield Token("-", "-", at)
            token = Token(kind, word[1:], Position(at.line, at.column + 1))
        yield (previous := token)
