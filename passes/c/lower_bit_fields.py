"""Reach each bit-field by shifting and masking the bytes that hold it.

    struct { int low : 3, high : 4; } s;   =>
    int n = s.high;                             int n = (int)((unsigned int)s.high << 25) >> 28;

A *run* of adjacent bit-fields is one location, but another thread may own the next member. So the
run is cut into pieces, each a `Member` that is as wide as its alignment allows, or halved if that
parts no field. All its fields use the same pieces, since a load that overlaps a narrower store has
to wait for it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from math import gcd
from typing import Any, NamedTuple

from languages.c import BytewiseC, DirectC
from languages.c import forms as c
from languages.c.builders import cast, constant, pinned, sequence
from languages.c.initializers import INITIALIZED, Layouts, entries, layouts_of, member_path
from languages.c.integer_constants import integer_constant
from languages.c.places import known_alignment
from languages.c.traversal import map_parts
from languages.c.type_rules import check, type_of
from languages.c.types import Integer, Type, is_signed, qualified, size_of, unsigned_type
from languages.kit import transform
from passes.c.accesses import Access, rewrite_accesses


class Piece(NamedTuple):
    member: c.Member
    lowest: int  # Which of the field's bits its own lowest is: negative if it starts before.


class Run(NamedTuple):
    start: int
    stop: int  # Where the padding after it stops.
    widest: int  # The size of its widest type.
    crossed: set[int]  # The offsets that have bits of one field on both sides.


@transform(DirectC, BytewiseC)
def lower_bit_fields(unit: c.Unit) -> c.Unit:
    if not any(field.width for layout in unit.layouts for field in layout.fields):
        return unit

    def initialize(form: Any, is_static: bool) -> Any:
        is_static = is_static or isinstance(form, c.Static | c.Definition)
        form = map_parts(form, initialize, is_static)
        if type(form) in INITIALIZED and isinstance(form.init, c.Initializer):
            found = entries(getattr(form, "variable", form).type, form.init, layouts_of(unit))
            if bits := [entry for entry in found if isinstance(entry, c.BitEntry)]:
                others = [entry for entry in found if not isinstance(entry, c.BitEntry)]
                return form.set(init=c.Entries(others + byte_entries(bits, is_static)))
        return form

    def access(field: c.BitField) -> Access:
        found = pieces(field, layouts_of(unit))
        return Access(partial(read, field, found), partial(write, field, found))

    return rewrite_accesses(  # type: ignore[no-any-return]
        initialize(unit, False),
        lambda form: isinstance(form, c.BitField),
        access,
    )


def pieces(field: c.BitField, layouts: Layouts) -> list[Piece]:
    offset, stop, widest, crossed = run_of(field, layouts)
    found, align = [], gcd(known_alignment(field.struct), widest)
    if "volatile" in field.type.qualifiers:
        crossed = set(range(offset, stop))  # A device may answer only to whole words.
    while (lowest := 8 * (offset - field.offset) - field.shift) < field.width:
        size = gcd(align, offset)
        while offset + size > stop or (size > 1 and offset + size // 2 not in crossed):
            size //= 2
        if lowest + 8 * size > 0:
            own = qualified(unsigned_type(size), field.type.qualifiers)
            found.append(Piece(c.Member(field.struct, field.name, offset, own), lowest))
        offset += size
    return found


def run_of(field: c.BitField, layouts: Layouts) -> Run:
    struct: Any = type_of(field.struct)
    *anonymous, index = member_path(struct, field.name, layouts)
    base = 0
    for each in anonymous:
        member = layouts[struct.tag][each]
        struct, base = member.type, base + member.offset
    fields = layouts[struct.tag] if struct.keyword == "struct" else [layouts[struct.tag][index]]
    first = last = index if struct.keyword == "struct" else 0
    while first and fields[first - 1].width and not fields[first].apart:
        first -= 1
    while last + 1 < len(fields) and fields[last + 1].width and not fields[last + 1].apart:
        last += 1
    stop = fields[last + 1].offset if last + 1 < len(fields) else size_of(struct)
    own = fields[first : last + 1]
    crossed = {
        base + each.offset + at
        for each in own
        for at in range(each.shift // 8 + 1, (each.shift + (each.width or 0) + 7) // 8)
    }
    return Run(base + own[0].offset, base + stop, max(size_of(x.type) for x in own), crossed)


def working_type(field: c.BitField | c.BitEntry, found: Sequence[Piece] = ()) -> Integer:
    sizes = [size_of(piece.member.type) for piece in found]
    return unsigned_type(max([4 if field.shift + field.width <= 32 else 8, *sizes]))


def shifted(value: c.Expr, places: int) -> c.Expr:
    """To the left, or to the right if `places` is negative."""
    if not places:
        return value
    return c.Binary("<<" if places > 0 else ">>", value, constant(abs(places), Integer("int")))


def extended(bits: c.Expr, lowest: int, field: c.BitField) -> c.Expr:
    """The field's value, from an integer that has it from bit `lowest` on."""
    size = size_of(type_of(bits))
    at_top = shifted(bits, 8 * size - field.width - lowest)
    if is_signed(field.type):
        at_top = cast(at_top, Integer("int" if size == 4 else "long long"))
    return cast(shifted(at_top, field.width - 8 * size), type_of(field))


def read(field: c.BitField, found: list[Piece]) -> c.Expr:
    own = working_type(field, found)
    if len(found) == 1:
        return extended(cast(found[0].member, own), -found[0].lowest, field)
    moved = [shifted(cast(piece, own), lowest) for piece, lowest in found]
    return extended(reduce(partial(c.Binary, "|"), moved), 0, field)


def write(field: c.BitField, found: list[Piece], value: c.Expr) -> c.Expr:
    steps: list[c.Expr] = []
    bits = pinned(cast(cast(value, type_of(field)), working_type(field, found)), steps)
    for piece, lowest in found:
        new, mask = share(bits, field.width, lowest, piece.type)
        if kept := mask ^ (1 << 8 * size_of(piece.type)) - 1:
            new = c.Binary("|", c.Binary("&", piece, constant(kept, type_of(bits))), new)
        steps.append(c.Assign(piece, new))
    return sequence(*steps, extended(bits, 0, field))


def share(bits: c.Expr, width: int, lowest: int, piece: Type) -> tuple[c.Expr, int]:
    """What a field's value puts into one piece, and the mask of where."""
    ones = (1 << width) - 1
    mask = (ones >> lowest if lowest > 0 else ones << -lowest) & (1 << 8 * size_of(piece)) - 1
    return c.Binary("&", shifted(bits, -lowest), constant(mask, type_of(bits))), mask


def byte_entries(fields: list[c.BitEntry], is_static: bool) -> list[c.Entry]:
    """An entry for each byte, with the bits of all the fields in it."""
    byte, steps = unsigned_type(1), list[c.Expr]()
    shares: dict[int, list[c.Expr]] = {}
    for field in fields:
        check(field)
        bits = cast(cast(field.value, field.type), working_type(field))
        if not (is_static or integer_constant(bits)):
            bits = pinned(bits, steps)
        for index in range((field.shift + field.width + 7) // 8):
            part, _ = share(bits, field.width, 8 * index - field.shift, byte)
            shares.setdefault(field.offset + index, []).append(part)
    found = [c.Entry(at, byte, reduce(partial(c.Binary, "|"), each)) for at, each in shares.items()]
    return [found[0].set(value=sequence(*steps, found[0].value)), *found[1:]]
