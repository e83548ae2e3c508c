"""RARS's two memory maps. A lab program uses the compact one, and any other the default."""

from __future__ import annotations

from typing import NamedTuple


class MemoryMap(NamedTuple):
    name: str
    instructions: int  # How many fit, once pseudo-instructions are expanded.
    data: range
    stack: range  # The stack pointer starts at its end.


COMPACT = MemoryMap("compact", 1022, range(0), range(0x2FFC))
DEFAULT = MemoryMap(
    "default", 1 << 20, range(0x10010000, 0x10400000), range(0x7FBFF000, 0x7FFFEFFC)
)
