"""Accesses that cannot fault, and so may run where the program would not have run them."""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.types import SIZE
from languages.targets import data_model
from passes.analysis.flow.effects import is_in_bounds, sizes
from passes.analysis.memory.accesses import Memory
from passes.editing.emitting import Code, integer


def enclosing_object(address: b.Address, memory: Memory) -> tuple[b.Symbol | b.Slot, int] | None:
    """The one object of ours that an address is derived from, and its size."""
    origins = memory.origins.of_address(address)
    if len(origins) != 1:
        return None
    (origin,) = origins
    mark, name = origin[0], origin[1:]
    size = sizes(memory.function if mark == "&" else memory.whole.unit).get(name)
    if mark not in "@&" or size is None:
        return None
    return (b.Slot(name) if mark == "&" else b.Symbol(name)), size


def harmless_address(reached: b.Load | b.Store, memory: Memory, code: Code) -> b.Address | None:
    """The same address if it is inside its object, and else the object's start.

    A correct program makes no access outside the object, so what is found there is never used.
    """
    address = reached.address
    if is_in_bounds(reached, memory.function, memory.whole.unit):
        return address
    found = enclosing_object(address, memory)
    if not found or address.index is not None or found[1] < SIZE[reached.kind]:
        return None
    start, last = found[0], integer(found[1] - SIZE[reached.kind], data_model().word)
    wanted = code.op("add", address.base, address.offset)
    chosen = code.let(b.Select("ule", code.op("sub", wanted, start), last, wanted, start))
    memory.origins.adopt(chosen, start)
    return b.Address(chosen)
