"""A reduction on vectors: each lane has a partial result, and they are combined after the loop.

A sum is often wider than its terms, as when an int adds up bytes. Since it does not matter which
lane gets which term, neighbouring lanes are added as they grow, and so stay within one register.
"""

from __future__ import annotations

from collections.abc import Sequence

from languages.blocks import forms as b
from languages.blocks.types import SIZE, VECTOR_OF, type_of
from passes.analysis.loops.reductions import Term, combined, identity
from passes.analysis.loops.vector_costs import fits_in_lanes, is_x86, vector_bytes
from passes.editing.vector_code import VectorCode, element_of, lanes_of
from passes.editing.widening import Widening

DOUBLED: dict[str, b.Kind] = {"i8": "i16", "i16": "i32", "i32": "i64"}
UNSIGNED: dict[str, b.Operator] = {"min": "umin", "max": "umax"}


class Accumulator:
    """It has a parameter of the new loop for each type of vector that its terms come to."""

    def __init__(self, wide: Widening, total: b.Var, op: b.Operator, terms: Sequence[Term]) -> None:
        self.wide, self.total, self.op, self.terms = wide, total, op, terms
        self.params: dict[b.Type, b.Var] = {}
        # Anything but a sum stays in lanes as narrow as its terms'.
        stays_narrow = op != "add" and wide.widths.is_narrowed(total)
        self.is_unsigned = stays_narrow and not wide.widths.are_signed(*[t.atom for t in terms])
        self.lane_op = UNSIGNED.get(op, op) if self.is_unsigned else op

    def accumulate(self) -> None:
        """Take in the terms of the current vector of iterations."""
        wide, into = self.wide, self.wide.into
        for term in self.terms:
            if self.op == "add" and wide.widths.is_narrowed(self.total):
                term = self.grown(term)
            else:
                term = term._replace(atom=wide.vector(term.atom))
            if (type := type_of(term.atom)) not in self.params:
                start = wide.code.constant(identity(self.lane_op, element_of(term.atom)), type)
                param = self.params[type] = into.carry(start, self.total.name)
                into.nexts[param] = param
            param, op = self.params[type], "sub" if term.is_subtracted else self.lane_op
            into.nexts[param] = wide.code.op(op, into.nexts[param], term.atom)

    def grown(self, term: Term) -> Term:
        """A vector whose lanes are no narrower than the total, and add up as the term's do."""
        wide, code, widths = self.wide, self.wide.code, self.wide.widths
        (atom, is_subtracted), is_signed = term, True
        if factors := widths.signed_factors(atom):
            vector = code.dot(*map(wide.vector, factors))
            if self.total.type == "i64" and widths.interval(atom)[1] >= 1 << 30:
                # Two products may add up to 2**31, of which a lane holds only the negative.
                vector, is_subtracted = code.negated(vector), not is_subtracted
        elif is_x86() and wide.lanes >= 8 and (ends := widths.distant_bytes(atom)):
            vector = code.distance(*map(wide.vector, ends))
            if fits_in_lanes("i64"):
                return Term(vector, is_subtracted)
            # The upper half of each lane is zero.
            vector = code.let(b.Convert("bits", VECTOR_OF["i32", 2 * lanes_of(vector)], vector))
        else:
            vector, is_signed = wide.vector(atom), widths.are_signed(atom)
        while (element := element_of(vector)) != self.total.type:
            if element == "i16" and is_signed:
                vector = code.dot(vector, code.constant(1, type_of(vector)))
            elif 2 * SIZE[type_of(vector)] > vector_bytes():
                halves = code.halves(vector, lanes_of(vector) // 2)
                low, high = (code.resized(x, DOUBLED[element], is_signed=is_signed) for x in halves)
                vector = code.op("add", low, high)
            else:
                vector = code.resized(vector, DOUBLED[element], is_signed=is_signed)
            is_signed = True
        return Term(vector, is_subtracted)

    def result(self, start: b.Atom) -> b.Atom:
        """After the loop, all the lanes combined with the start."""
        into = self.wide.into
        code, total = VectorCode(into.after, into.after), start
        for param in self.params.values():
            vector = code.folded(self.lane_op, into.nexts[param])
            total = into.after.let(combined(self.op, total, self.first_lane(vector)))
        return total

    def first_lane(self, vector: b.Atom) -> b.Atom:
        after, bits = self.wide.into.after, 8 * SIZE[element_of(vector)]
        value: b.Atom = after.let(b.Lane(vector, 0))
        if self.is_unsigned and bits < 32:
            value = after.op("and", value, (1 << bits) - 1)
        if SIZE[type_of(value)] > SIZE[self.total.type]:
            return after.convert("trunc", self.total.type, value)
        return after.convert("zext" if self.is_unsigned else "sext", self.total.type, value)
