"""Statements that fill or copy a block of memory, and how a function uses its storage."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.intrinsics import called
from languages.blocks.operands import atoms, contents
from languages.blocks.types import SIZE, VECTORS, type_of
from languages.kit import remembered
from languages.targets import data_model
from passes.analysis.flow.calls import addresses_in
from passes.analysis.flow.effects import access

COPYING = ("memcpy", "memmove")
BLOCK_FUNCTIONS = (*COPYING, "memset")
INTEGER_OF_SIZE: dict[int, b.Kind] = {1: "u8", 2: "u16", 4: "i32", 8: "i64"}


class BlockCall(NamedTuple):
    to: b.Atom
    source: b.Atom  # An address; or for `memset`, a byte.
    size: int


def block_call(stmt: b.Stmt | b.End, *names: str) -> BlockCall | None:
    """The arguments of one of those `BLOCK_FUNCTIONS`, with a known size and an unused result."""
    if type(stmt) is b.Call and stmt.dest is None and called(stmt) in names:
        word = data_model().word
        match list(stmt.args):
            case [to, source, b.Int(size)] if size >= 0 and type_of(to) == word:
                is_as_declared = type_of(source) == (word if called(stmt) in COPYING else "i32")
                return BlockCall(to, source, size) if is_as_declared else None
    return None


class Span(NamedTuple):
    """The bytes of a storage from `start` to `stop`. Only a load or a store has a `kind`."""

    name: str
    start: int
    stop: int
    kind: b.Kind | None = None
    is_write: bool = False
    is_copy: bool = False


def clearing(stmt: b.Stmt | b.End) -> Span | None:
    """The storage that a call of `memset` zeroes."""
    match block_call(stmt, "memset"):
        case b.Slot(name, offset), b.Int(0), size:
            return Span(name, offset, offset + size, is_write=True)
    return None


def span_of(reached: b.Load | b.Store) -> Span | None:
    """The storage that a plain access to a fixed place touches."""
    base, is_plain = reached.address.base, not reached.volatile and reached.kind not in VECTORS
    if type(base) is not b.Slot or reached.address.index or not is_plain:
        return None
    start = base.offset + reached.address.offset
    return Span(
        base.name, start, start + SIZE[reached.kind], reached.kind, type(reached) is b.Store
    )


@remembered
def private_spans(function: b.Function) -> dict[str, list[Span]]:
    """All the uses of each storage whose address serves only to touch fixed places."""
    found: dict[str, list[Span]] = defaultdict(list)
    excluded: set[str] = set()
    for stmt in [s for block in function.blocks if addresses_in(block) for s in contents(block)]:
        if not (slots := [atom for atom in atoms(stmt) if type(atom) is b.Slot]):
            continue
        if span := span_of(reached) if (reached := access(stmt)) else clearing(stmt):
            found[span.name].append(span)
            slots = slots[1:]
        elif copy := block_call(stmt, *COPYING):
            for name, start in [(slot.name, slot.offset) for slot in slots]:
                found[name].append(Span(name, start, start + copy.size, is_copy=True))
            continue
        excluded.update([slot.name for slot in slots])
    return {name: spans for name, spans in found.items() if name not in excluded}
