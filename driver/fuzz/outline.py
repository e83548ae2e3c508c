"""A program's brackets and tokens, which is all that the reducer knows of any syntax."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

TOKEN = re.compile(
    r"""
      ^[ \t]*\#.* | //.* | /\*[\s\S]*?\*/          # A directive or a comment.
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | \.?\d(?:[eEpP][-+]|[\w.])* | \w+
    | -> | \+\+ | -- | && | \|\| | <<=? | >>=? | [-+*/%&|^<>=!]= | \S
    """,
    re.VERBOSE | re.MULTILINE,
)
CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Node(NamedTuple):
    """A token; or an opening bracket, with everything up to the one that closes it."""

    token: str
    start: int
    end: int
    inside: Sequence[Node] = ()

    @property
    def is_group(self) -> bool:
        return self.token in CLOSERS


Run = Sequence[Node]


def outline(text: str) -> Node:
    """The whole text, as if it were in braces."""
    openers: list[re.Match[str]] = []
    levels: list[list[Node]] = [[]]
    for token in TOKEN.finditer(text):
        if token[0] in CLOSERS:
            openers.append(token)
            levels.append([])
        elif openers and token[0] == CLOSERS[openers[-1][0]]:
            opener, inside = openers.pop(), levels.pop()
            levels[-1].append(Node(opener[0], opener.start(), token.end(), inside))
        else:
            levels[-1].append(Node(token[0], token.start(), token.end()))
    return Node("{", -1, len(text) + 1, [node for level in levels for node in level])


def groups(root: Node) -> list[Node]:
    """Outer ones first."""
    found = [root]
    for group in found:
        found += [node for node in group.inside if node.is_group]
    return found


def statements(nodes: Run, text: str) -> list[Run]:
    """Each ends with `;` or a block, or before a line that starts Egg-Eater's next definition."""
    runs: list[list[Node]] = [[]]
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        runs[-1].append(node)
        if following and (
            node.token == ";"
            or node.token.lstrip().startswith(("#", "//", "/*"))
            or (node.token == "{" and following.token not in (";", ","))
            or following.token == "def"
            or (runs[-1][0].token == "def" and text[following.start - 1] == "\n")
        ):
            runs.append([])
    return [run for run in runs if run]


def split(nodes: Run, separators: Sequence[str]) -> list[Run]:
    runs: list[list[Node]] = [[]]
    for node in nodes:
        if node.token in separators:
            runs.append([])
        else:
            runs[-1].append(node)
    return [run for run in runs if run]


def source(run: Run, text: str) -> str:
    return text[run[0].start : run[-1].end] if run else ""
