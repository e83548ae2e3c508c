"""Add up each address from its least to its most changeable part, with the constant left over.

    k = j + 1                            row = @a + sext(i) * 400
    x = i32[@a + ... i ... k ...]   =>   cell = row + sext(j) * 4
                                         x = i32[cell + 4]

Neighbouring elements then share all their arithmetic, and the parts that a loop does not change
can leave it. Afterwards an address is a base and an offset, until `fold-addresses`.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.types import type_of
from languages.kit import here
from passes.analysis.flow.definitions import definitions
from passes.analysis.flow.effects import access, with_address
from passes.analysis.memory.addresses import AddressWriter, as_sum
from passes.editing.edits import with_blocks, with_body
from passes.editing.emitting import Code
from passes.editing.optimization import optimization


@optimization
def order_addresses(function: b.Function) -> b.Function:
    blocks = []
    for block in function.blocks:
        code = Code()
        writer = AddressWriter(function, code)
        for stmt in block.body:
            if reached := access(stmt):
                here.at, total = stmt.at, as_sum(reached.address, definitions(function))
                is_tagged = any(type_of(a) == "value" for a in (reached.address.base, *total.terms))
                if not is_tagged and not writer.has_written(reached.address, total):
                    stmt = with_address(stmt, writer.write(total))
            code.append(stmt)
        blocks.append(with_body(block, code))
    return with_blocks(function, blocks)
