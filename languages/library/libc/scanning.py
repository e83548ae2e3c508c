"""Reading numbers from text, and all of `scanf`."""

from __future__ import annotations

import re

from languages.c.numerals import DECIMAL, HEXADECIMAL, read_double, read_single
from languages.execution.faults import Fault, Unsupported
from languages.execution.world import World
from languages.library.libc.formats import More, integer_kind
from languages.library.libc.streams import EOF, Reader

FLOATING = rf"[-+]?(?:{HEXADECIMAL}|{DECIMAL}|(?i:inf(?:inity)?|nan))".encode()
DIRECTIVE = rb"\s+|%(\*?)(\d*)(hh|ll|[hlzjtL]?)(\[\^?\]?[^\]]*\]|.?)|."
BASES = {"d": 10, "u": 10, "i": 0, "o": 8, "x": 16, "X": 16}
DIGITS = b"0123456789abcdefghijklmnopqrstuvwxyz"


def scan_integer(source: Reader, base: int, width: int | None = None) -> int | None:
    """In base 0, the numeral's own prefix decides."""
    if base == 0:
        numeral = rb"0[xX][\da-fA-F]+|0[0-7]*|\d+"
    else:
        prefix = rb"(?:0[xX](?=[\da-fA-F]))?" if base == 16 else b""
        numeral = prefix + b"(?i:[%s]+)" % DIGITS[:base]
    text = source.match(rb"[-+]?(?:%s)" % numeral, width)
    if base == 0:
        digits = text.lstrip(b"+-").lower()
        base = 16 if digits.startswith(b"0x") else 8 if digits.startswith(b"0") else 10
    return int(text, base) if text else None


def scan_float(source: Reader, kind: str, width: int | None = None) -> float | None:
    text = source.match(FLOATING, width).decode()
    return (read_single if kind == "f32" else read_double)(text) if text else None


def scan(world: World, source: Reader, format: bytes, more: More) -> int:
    """Gives how many values were stored, or `EOF` if the input ended before the first."""
    stored, start = 0, source.taken
    for directive in re.finditer(DIRECTIVE, format, re.DOTALL):
        skipped, digits, size, letter = [each.decode("latin-1") for each in directive.groups(b"")]
        if directive[0].isspace() or letter[:1] not in ("", "c", "[", "n"):
            source.skip_space()
        if directive[0].isspace():
            continue
        if letter == "n":
            world.memory.store[integer_kind(size)](more("word"), source.taken - start)
            continue
        if source.peek() == EOF:
            return stored or EOF
        if letter in ("", "%"):
            if not source.match(re.escape(directive[0][-1:])):
                break
            continue
        kind, value = convert(source, letter, size, int(digits) if digits else None)
        if value is None or value == b"":
            break
        if not skipped:
            if isinstance(value, bytes):
                world.memory.write(more("word"), value + b"\0" * (letter != "c"))
            else:
                world.memory.store[kind](more("word"), value)
            stored += 1
    return stored


def convert(
    source: Reader, letter: str, size: str, width: int | None
) -> tuple[str, bytes | float | None]:
    if size == "L" or letter == "p":
        raise Unsupported(f"the interpreters' scanf lacks %{size}{letter}")
    if letter in BASES:
        return integer_kind(size), scan_integer(source, BASES[letter], width)
    if letter in "aefgAEFG":
        kind = "f64" if size == "l" else "f32"
        return kind, scan_float(source, kind, width)
    if letter == "c":
        return "", source.run_of(rb"[\s\S]", width or 1)
    if letter == "s":
        return "", source.run_of(rb"\S", width)
    if len(letter) > 2:
        members = re.sub(rb"[\\\[&~|]", rb"\\\g<0>", letter[1:-1].encode("latin-1"))
        return "", source.run_of(b"[%s]" % members, width)
    raise Fault(f"%{letter} is not a conversion of scanf's")
