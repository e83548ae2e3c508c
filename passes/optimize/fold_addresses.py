"""Let each load and store do as much of its address arithmetic as the target's instructions can.

    scaled: i64 = i * 4                     ...
    start = row + scaled          =>*       x = i32[row + i * 4 + 8]
    x = i32[start + 8]                      ...
    return x

This is addressing-mode selection, by maximal munch (Appel, "Modern Compiler Implementation",
chapter 9). Arithmetic that was moved out of a loop stays out: folding it would keep two registers
busy for one. An index that cannot be negative is widened in the way that the machine does for free.

    low = i & 7; wide: i64 = sext low     =>     low = i & 7; wide: i64 = zext low
"""

from __future__ import annotations

from collections.abc import Iterator

from languages.blocks import forms as b
from languages.blocks.flow import graph
from languages.blocks.types import type_of
from languages.targets import data_model, target_record
from passes.analysis.flow.definitions import definition, homes
from passes.analysis.flow.effects import access, with_address
from passes.analysis.numbers.intervals import within
from passes.analysis.numbers.ranges import ranges
from passes.editing.edits import with_blocks, with_body
from passes.editing.optimization import optimization


@optimization
def fold_addresses(function: b.Function) -> b.Function:
    accepts, flow, word = target_record().addresses, graph(function), data_model().word

    def nearby(atom: b.Atom | None, label: str) -> b.Expr | None:
        """The definition of an address-sized variable, unless the use is in a deeper loop."""
        if type(atom) is not b.Var or atom.type != word:
            return None
        is_near = flow.loop_of.get(homes(function)[atom.name]) is flow.loop_of.get(label)
        return definition(atom, function) if is_near else None

    def larger(address: b.Address, label: str) -> Iterator[b.Address]:
        """The addresses that do one more step of the arithmetic."""
        match nearby(address.base, label):
            case b.Binary("add", base, b.Int(offset)):
                yield address.set(base=base, offset=address.offset + offset)
            case b.Binary("add", base, index) if address.index is None:
                is_scaled = getattr(nearby(base, label), "op", "") in ("mul", "shl")
                if is_scaled or type(index) is not b.Var or index.type == "value":
                    base, index = index, base
                if type(index) is b.Var and type_of(base) in (word, "value"):
                    yield address.set(base=base, index=index, scale=1)
        match nearby(address.index, label):
            case b.Binary("mul", b.Var() as index, b.Int(factor)) if factor > 0:
                yield address.set(index=index, scale=address.scale * factor)
            case b.Binary("shl", b.Var() as index, b.Int(shift)) if 0 <= shift < 8:
                yield address.set(index=index, scale=address.scale << shift)
            case b.Binary("add", b.Var() as index, b.Int(offset)):
                yield address.set(index=index, offset=address.offset + offset * address.scale)

    def fits(kind: b.Kind, address: b.Address) -> bool:
        return accepts(kind, address.index is not None, address.scale, address.offset)

    def fold(stmt: b.Stmt, label: str) -> b.Stmt:
        if not (reached := access(stmt)):
            return cheaply_widened(stmt, label, function)
        address = reached.address
        while folded := [each for each in larger(address, label) if fits(reached.kind, each)]:
            address = folded[0]
        return with_address(stmt, address)

    blocks = [with_body(each, [fold(s, each.label) for s in each.body]) for each in function.blocks]
    return with_blocks(function, blocks)


def cheaply_widened(stmt: b.Stmt, label: str, function: b.Function) -> b.Stmt:
    if type(stmt) is not b.Assign or type(value := stmt.value) is not b.Convert:
        return stmt
    cheap = target_record().cheap_widening
    match definition(value.operand, function) if value.op in ("sext", "zext") else None:
        case b.Convert("trunc", _, b.Var(type="i64") as whole):
            if within(ranges(function).of(whole), (0, (1 << 31) - 1)):
                return stmt.set(value=whole)
    if value.op in ("sext", "zext") and value.op != cheap and data_model().word == value.type:
        is_natural = ranges(function).at(value.operand, label)[0] >= 0
        return stmt.set(value=b.Convert(cheap, "i64", value.operand)) if is_natural else stmt
    return stmt
