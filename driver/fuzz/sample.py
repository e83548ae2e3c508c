"""A program to try."""

from typing import NamedTuple


class Sample(NamedTuple):
    text: str
    stdin: bytes = b""
