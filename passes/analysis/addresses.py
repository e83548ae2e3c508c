"""An address as a sum: a constant, and atoms times constants."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.arithmetic import wrap
from languages.blocks.types import SIZE
from languages.targets import data_model

# `sext(i + c)` is `sext(i) + c` unless the sum wraps. For a small c, an index that wrapped would
# be some two thousand million elements from its base, so no access has one.
SMALL = 1 << 20
DEEPEST = 12


class Sum(NamedTuple):
    """An atom narrower than an address stands for its sign extension. Symbols have no offset."""

    terms: dict[b.Atom, int]
    constant: int


def as_sum(address: b.Address, definitions: Mapping[str, b.Expr]) -> Sum:
    word, terms = data_model().word, dict[b.Atom, int]()

    def add(atom: b.Atom, factor: int, depth: int) -> int:
        """Enter `atom * factor` among the terms, and return its constant part."""
        if type(atom) is b.Int:
            return atom.value * factor
        if (type(atom) is b.Symbol or type(atom) is b.Slot) and atom.offset:
            return add(atom.set(offset=0), factor, depth) + atom.offset * factor
        if type(atom) is b.Var and atom.type != "value" and depth:
            is_wide, depth = atom.type == word, depth - 1
            match definitions.get(atom.name):
                case b.Binary("add", x, b.Int(c)) if abs(c) < SMALL:
                    return add(x, factor, depth) + c * factor
                case b.Binary("add" | "sub" as op, x, y) if is_wide:
                    y_factor = factor if op == "add" else -factor
                    return add(x, factor, depth) + add(y, y_factor, depth // 2)
                case b.Binary("mul", x, b.Int(c)) if is_wide:
                    return add(x, factor * c, depth)
                case b.Binary("shl", x, b.Int(c)) if is_wide and 0 <= c < 31:
                    return add(x, factor << c, depth)
                case b.Convert("sext", _, x):
                    return add(x, factor, depth)
        terms[atom] = wrap(terms.get(atom, 0) + factor, word)
        return 0

    constant = address.offset + add(address.base, 1, DEEPEST)
    if address.index is not None:
        constant += add(address.index, address.scale, DEEPEST)
    return Sum({atom: factor for atom, factor in terms.items() if factor}, wrap(constant, word))


class Place(NamedTuple):
    """The bytes that an access touches: from `start` to `stop`, past the sum of `terms`."""

    terms: frozenset[tuple[b.Atom, int]]
    start: int
    stop: int


def place_of(reached: b.Load | b.Store, definitions: Mapping[str, b.Expr]) -> Place:
    terms, constant = as_sum(reached.address, definitions)
    return Place(frozenset(terms.items()), constant, constant + SIZE[reached.kind])


def may_overlap(one: Place, other: Place) -> bool:
    """For two places in the same object, whose variables have the same values."""
    if one.terms == other.terms:
        return one.start < other.stop and other.start < one.stop
    # Different fields of an array's elements never meet, whatever the indices.
    stride = math.gcd(*[factor for _, factor in one.terms ^ other.terms])
    stride &= -stride  # Only its power of two survives wrapping.
    gap = (other.start - one.start) % stride
    return gap < one.stop - one.start or stride - gap < other.stop - other.start
