"""Add up each address from its least to its most changeable part, with the constant left over.

    k = j + 1                            row = @a + sext(i) * 400
    x = i32[@a + ... i ... k ...]   =>   cell = row + sext(j) * 4
                                         x = i32[cell + 4]

Neighbouring elements then share all their arithmetic, and the parts that a loop does not change
can leave it. Afterwards an address is a base and an offset, until `fold-addresses`.
"""

from __future__ import annotations

from collections.abc import Hashable

from languages.blocks import forms as b
from languages.blocks.flow import graph
from languages.blocks.types import type_of
from languages.kit import here
from languages.targets import data_model
from passes.analysis.addresses import as_sum
from passes.analysis.definitions import definitions, homes
from passes.analysis.editing import with_blocks, with_body
from passes.analysis.effects import access, with_address
from passes.analysis.emitting import Code
from passes.analysis.optimization import optimization

LARGEST_OFFSET = 1 << 24


@optimization
def order_addresses(function: b.Function) -> b.Function:
    flow, word = graph(function), data_model().word

    def changeability(term: tuple[b.Atom, int]) -> tuple[int, bool, int, str]:
        atom, factor = term
        if type(atom) is not b.Var:
            return -1, factor != 1, 0, ""
        home = homes(function)[atom.name]
        return flow.depth(home), factor != 1, flow.rank[home], atom.name

    def reorder(address: b.Address, code: Code, made: dict[Hashable, b.Atom]) -> b.Address:
        terms, constant = as_sum(address, definitions(function))
        is_tagged = any(type_of(atom) == "value" for atom in (address.base, *terms))
        is_direct = address.index is None and list(terms) == [address.base]
        if is_tagged or is_direct or not terms or abs(constant) > LARGEST_OFFSET:
            return address
        total: b.Atom | None = None
        for atom, factor in sorted(terms.items(), key=changeability):
            if (total, atom, factor) not in made:
                part = code.op("mul", code.convert("sext", word, atom), factor)
                made[total, atom, factor] = code.op("add", total, part) if total else part
            total = made[total, atom, factor]
        assert total
        return b.Address(total, constant)

    blocks = []
    for block in function.blocks:
        code, made = Code(), dict[Hashable, b.Atom]()
        for stmt in block.body:
            if reached := access(stmt):
                here.at = stmt.at
                stmt = with_address(stmt, reorder(reached.address, code, made))
            code.append(stmt)
        blocks.append(with_body(block, code))
    return with_blocks(function, blocks)
