"""An address as a sum: a constant, and atoms times constants."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.arithmetic import wrap
from languages.blocks.types import SIZE
from languages.kit import remembered
from languages.targets import data_model
from passes.analysis.flow.definitions import definitions

# `sext(i + c)` is `sext(i) + c` unless the sum wraps. For a small c, a subscript that wrapped would
# be some two thousand million elements from its base, so no access has one.
SMALL = 1 << 20
DEEPEST = 12


class Sum(NamedTuple):
    """An atom narrower than an address is a subscript, sign-extended. Symbols have no offset."""

    terms: dict[b.Atom, int]
    constant: int


def as_sum(address: b.Address, defined: Mapping[str, b.Expr]) -> Sum:
    terms = Terms(defined)
    constant = address.offset + terms.add(address.base, 1, DEEPEST)
    if address.index is not None:
        constant += terms.add(address.index, address.scale, DEEPEST)
    word = terms.word
    kept = {atom: low for atom, factor in terms.factors.items() if (low := wrap(factor, word))}
    return Sum(kept, constant and wrap(constant, word))


class Terms:
    def __init__(self, defined: Mapping[str, b.Expr]) -> None:
        self.defined, self.word = defined, data_model().word
        self.factors: dict[b.Atom, int] = {}

    def add(self, atom: b.Atom, factor: int, depth: int) -> int:
        """Enter `atom * factor` among the terms, and return its constant part."""
        if type(atom) is b.Int:
            return atom.value * factor
        if (type(atom) is b.Symbol or type(atom) is b.Slot) and atom.offset:
            return self.add(atom.set(offset=0), factor, depth) + atom.offset * factor
        if type(atom) is b.Var and atom.type != "value" and depth:
            expr, depth = self.defined.get(atom.name), depth - 1
            if type(expr) is b.Convert and expr.op == "sext" and expr.subscript:
                return self.add(expr.operand, factor, depth)
            if type(expr) is b.Binary:
                op, x, y, is_wide = expr.op, expr.left, expr.right, atom.type == self.word
                if op == "add" and type(y) is b.Int and abs(y.value) < SMALL:
                    return self.add(x, factor, depth) + y.value * factor
                if is_wide and op in ("add", "sub"):
                    y_factor = factor if op == "add" else -factor
                    return self.add(x, factor, depth) + self.add(y, y_factor, depth // 2)
                if is_wide and op == "mul" and type(y) is b.Int:
                    return self.add(x, factor * y.value, depth)
                if is_wide and op == "shl" and type(y) is b.Int and 0 <= y.value < 31:
                    return self.add(x, factor << y.value, depth)
        self.factors[atom] = self.factors.get(atom, 0) + factor
        return 0


class Place(NamedTuple):
    """The bytes that an access touches: from `start` to `stop`, past the sum of `terms`.

    Some of the terms may be known to be `small`. Together they add from 0 to `slack` bytes.
    """

    terms: frozenset[tuple[b.Atom, int]]
    start: int
    stop: int
    zone: b.Zone | None = None
    small: frozenset[tuple[b.Atom, int]] = frozenset()
    slack: int = 0


def place_of(reached: b.Load | b.Store, defined: Mapping[str, b.Expr]) -> Place:
    terms, start = as_sum(reached.address, defined)
    small, slack = [], 0
    for atom, factor in terms.items():
        if type(atom) is b.Var and 0 < (most := greatest(atom, defined) * factor) < SMALL:
            small.append((atom, factor))
            slack += most
    stop, zone = start + SIZE[reached.kind], reached.address.zone
    return Place(frozenset(terms.items()), start, stop, zone, frozenset(small), slack)


def greatest(index: b.Var, defined: Mapping[str, b.Expr]) -> int:
    """The bound of an index that cannot be negative, such as a byte. It is 0 if none is plain."""
    made = defined.get(index.name)
    if type(made) is b.Binary:
        return max(made.right.value, 0) if made.op == "and" and type(made.right) is b.Int else 0
    if type(made) is b.Convert and made.op in ("sext", "zext") and type(made.operand) is b.Var:
        return greatest(made.operand, defined)
    return {"u8": 0xFF, "u16": 0xFFFF}.get(made.kind, 0) if type(made) is b.Load else 0


@remembered
def known_places(function: b.Function) -> dict[int, tuple[b.Load | b.Store, Place]]:
    """By the identity of the access, which is kept so that no other can take that identity."""
    return {}


def place_in(function: b.Function, reached: b.Load | b.Store) -> Place:
    known = known_places(function)
    if id(reached) not in known:
        known[id(reached)] = reached, place_of(reached, definitions(function))
    return known[id(reached)][1]


def are_apart(one: b.Zone | None, other: b.Zone | None) -> bool:
    """Accesses in these zones share no byte, if one of them is a store."""
    return bool(one and other and one.number != other.number and one.beginning == other.beginning)


def may_overlap(one: Place, other: Place) -> bool:
    """For two places in the same object, whose variables have the same values."""
    if are_apart(one.zone, other.zone):
        return False
    if (one.slack or other.slack) and one.terms - one.small == other.terms - other.small:
        ahead = wrap(other.start - one.start, data_model().word)
        if not one.start - one.stop - one.slack < -ahead < other.stop - other.start + other.slack:
            return False
    # Whatever the variables hold, the distance between the places is known modulo this stride.
    # So different fields of an array's elements never meet. Addresses wrap at the word.
    factors = [factor for _, factor in one.terms ^ other.terms]
    stride = math.gcd(1 << 8 * data_model().word_bytes, *factors)
    gap = (other.start - one.start) % stride
    return gap < one.stop - one.start or stride - gap < other.stop - other.start
