"""Source text, the input of every `parse`, and the errors that point into it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from languages.kit import Language, Position, Program, here


class Source(Program):
    """A file's text, with its line ends as `\\n` and no byte-order mark."""

    path: str
    text: str
    lang: str  # As for `--lang`.
    flags: Sequence[str] = ()  # `-I` and `-D` options, for C's preprocessor.


Text = Language(
    "Text",
    [Source],
    about="a source file, as it was written",
    show=lambda source: source.text,
    interpreter=None,
)


class Diagnostic(NamedTuple):
    message: str
    at: Position | None


class CompileError(Exception):
    """The user's program is wrong. It may hold several diagnostics."""

    def __init__(self, message: str, at: Position | None = None, *more: Diagnostic) -> None:
        super().__init__(message)
        self.diagnostics = [Diagnostic(message, at or here.at), *more]
