"""The data that a program never writes, and what a load finds there."""

from __future__ import annotations

from bisect import bisect_right

from languages.blocks import forms as b
from languages.blocks.arithmetic import signed, unsigned
from languages.blocks.types import FLOATS, SIZE, VECTORS, loaded, zero
from languages.kit import remembered
from passes.analysis.memory.addresses import Place
from passes.analysis.memory.aliasing import aliasing
from passes.analysis.memory.summaries import summaries


@remembered
def constant_data(unit: b.Unit) -> dict[str, b.Data]:
    whole, written = aliasing(unit), summaries(unit).ever_written
    return {x.name: x for x in unit.data if x.readonly or not whole.datum(x.name) & written}


def constant_datum(name: str, unit: b.Unit) -> b.Data | None:
    """One of those. The whole program is analysed only if the datum is ours, and may be written."""
    datum = data_by_name(unit).get(name)
    return datum if datum is None or datum.readonly else constant_data(unit).get(name)


def table_at(place: Place, unit: b.Unit) -> b.Data | None:
    """The constant datum whose address is a term of a place."""
    names = [atom.name for atom, factor in place.terms if type(atom) is b.Symbol and factor == 1]
    return constant_datum(names[0], unit) if len(names) == 1 else None


@remembered
def data_by_name(unit: b.Unit) -> dict[str, b.Data]:
    return {datum.name: datum for datum in unit.data}


def contents(datum: b.Data, offset: int, kind: b.Kind) -> b.Atom | None:
    """What a load finds, unless it straddles pieces or reads one as another kind."""
    if kind in VECTORS or not 0 <= offset <= datum.size - SIZE[kind]:
        return None
    index = bisect_right(datum.pieces, offset + SIZE[kind] - 1, key=lambda each: each.offset)  # type: ignore[attr-defined]
    match datum.pieces[index - 1] if index else None:
        case b.Values(start, stored, values) if offset < start + len(values) * SIZE[stored]:
            number, excess = divmod(offset - start, SIZE[stored])
            is_alike = SIZE[stored] == SIZE[kind] and (stored in FLOATS) == (kind in FLOATS)
            if excess or not is_alike:
                return None
            value = values[number]
            return narrowed(value.value, kind) if type(value) is b.Int else value
        case b.Characters(start, text) if offset < start + len(text):
            if offset < start or kind in FLOATS:
                return None
            found = text[offset - start : offset - start + SIZE[kind]]  # The rest is zeros.
            return narrowed(int.from_bytes(found.encode("latin-1"), "little"), kind)
    return zero(loaded(kind))


def constant_text(address: b.Atom, unit: b.Unit) -> str | None:
    """The string at an address, without its final zero, if it is in one of those."""
    if type(address) is not b.Symbol or not (datum := constant_datum(address.name, unit)):
        return None
    characters: list[str] = []
    while type(byte := contents(datum, address.offset + len(characters), "u8")) is b.Int:
        if byte.value == 0:
            return "".join(characters)
        characters.append(chr(byte.value))
    return None


def narrowed(number: int, kind: b.Kind) -> b.Int:
    return b.Int((unsigned if kind[0] == "u" else signed)(number, 8 * SIZE[kind]), loaded(kind))
