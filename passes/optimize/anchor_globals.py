"""Reach a datum through a register, in a loop that keeps loading back what it stores there.

        goto loop                                   anchor: i64 = @vm
    loop:                                           goto loop
        x = i32[@vm + 8]                        loop:
        if x < 0 goto a else b                      x = i32[anchor + 8]
    a:  i32[@vm + 8] = 1; goto latch       =>       if x < 0 goto a else b
    b:  i32[@vm + 8] = n; goto latch            a:  i32[anchor + 8] = 1; goto latch
    latch:                                      b:  i32[anchor + 8] = n; goto latch
        i32[p] = x                              latch:
        if x != 0 goto loop else done               i32[p] = x
    done: return                                    if x != 0 goto loop else done
                                                done: return

x86 can name the datum in each instruction. But recent processors hand a stored value to a load at
no cost if the two have the same register and offset, which is called memory renaming. Without a
register they must guess which store it was. GCC's section anchors are such registers.
"""

from __future__ import annotations

from collections import Counter

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.flow import blocks_by_label, graph
from languages.targets import data_model, target_record
from passes.analysis.flow.effects import access, with_address
from passes.analysis.loops.counting import accesses_in
from passes.editing.edits import with_blocks, with_body
from passes.editing.optimization import optimization

MOST_ANCHORS = 2  # In a loop.


@optimization
def anchor_globals(function: b.Function) -> b.Function:
    flow, blocks = graph(function), dict(blocks_by_label(function))
    if not flow.loops or not target_record().addresses_symbol(False):
        return function
    for loop in flow.loops:
        for name in busiest_data(loop, function):
            anchor, outside = (
                temporary(data_model().word, "anchor"),
                blocks[flow.dominator[loop.header]],
            )
            blocks[outside.label] = with_body(
                outside, [*outside.body, b.Assign(anchor, b.Symbol(name))]
            )
            for block in [blocks[label] for label in loop.own]:
                blocks[block.label] = with_body(
                    block, [anchored(s, name, anchor) for s in block.body]
                )
    return with_blocks(function, blocks.values())


def busiest_data(loop: Loop, function: b.Function) -> list[str]:
    """Those with a cell that the loop both loads and stores to."""
    loads, stores = set(), Counter[tuple[str, int]]()
    for each in accesses_in([blocks_by_label(function)[label] for label in loop.own]):
        if type(base := each.address.base) is b.Symbol and each.address.index is None:
            cell = base.name, base.offset + each.address.offset
            if type(each) is b.Load:
                loads.add(cell)
            else:
                stores[cell] += 1
    names = [cell[0] for cell, _ in stores.most_common() if cell in loads]
    return list(dict.fromkeys(names))[:MOST_ANCHORS]


def anchored(stmt: b.Stmt, name: str, anchor: b.Var) -> b.Stmt:
    reached = access(stmt)
    if not reached or type(base := reached.address.base) is not b.Symbol or base.name != name:
        return stmt
    return with_address(
        stmt, reached.address.set(base=anchor, offset=reached.address.offset + base.offset)
    )
