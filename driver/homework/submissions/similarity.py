"""Is an answer a near-copy of a published one?

Code is compared as runs of tokens, without its comments, strings, imports, layout and the names
that its author chose. So renaming, reordering and padding a copy do not hide it.
"""

from __future__ import annotations

import keyword
import re
import zlib
from collections.abc import Iterable, Sequence

RUN = 10  # Tokens.
NEAR = 0.6  # The share of a reference's runs that makes a near-copy.
IGNORED = re.compile(
    r"""\"{3}.*?(?:\"{3}|\Z) | '{3}.*?(?:'{3}|\Z) | "[^"\n]*"? | '[^'\n]*'? | \#[^\n]*
      | ^(?:from\ [\w.]+\ )?import\ (?:\([^)]*\)?|[^\n]*)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
TOKEN = re.compile(r"\w+|[^\w\s,]")  # A formatter adds and drops commas.


def without_words(code: str) -> str:
    """Without its strings, comments and imports."""
    return IGNORED.sub(" ", code)


def fingerprint(code: str) -> set[int]:
    tokens = [
        token if token[0].isupper() or keyword.iskeyword(token) or not token.isidentifier() else "_"
        for token in TOKEN.findall(without_words(code))
    ]
    runs = zip(*(tokens[start:] for start in range(RUN)), strict=False)
    return {zlib.crc32(ascii(run).encode()) for run in runs}


def is_near_copy(own: set[int], references: Iterable[Sequence[int]]) -> bool:
    return any(len(own.intersection(runs)) > NEAR * len(runs) for runs in references)
