"""Speculation: when an access may be made although the program would not have made it.

A load must not fault, so it must be aligned and lie inside an object. A store must also put back
what its own cell already holds, in an object that is writable and that no other thread can see.
It never goes to another address than its own, where it might undo some other store.

A frame's bytes may be unset, and later passes would test them or divide by them. So they are only
loaded on speculation by a whole vector, whose lanes go straight into selections.
"""

from __future__ import annotations

from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.builder import Statements
from languages.blocks.operands import reads
from languages.blocks.types import SIZE
from languages.kit import remembered
from languages.targets import data_model
from passes.analysis.flow.definitions import assigned_in, in_order
from passes.analysis.flow.effects import may_be_unset
from passes.analysis.memory.accesses import Memory
from passes.analysis.memory.addresses import place_in
from passes.analysis.memory.aliasing import FIRST_PARAMETER, HEAP
from passes.analysis.memory.environment import may_have_threads, may_hold_library_tables

MOST_OBJECTS = 4


class Extent(NamedTuple):
    """One of the program's own objects."""

    start: b.Symbol | b.Slot
    size: int
    align: int
    readonly: bool = False


def safe_objects(reached: b.Load | b.Store, memory: Memory) -> list[Extent]:
    """The objects that an access may be in, if it is harmless wherever it lies inside one."""
    found = [] if reached.volatile else possible_objects(reached.address, memory)
    is_writable = memory.unit.single_threaded and not any(each.readonly for each in found)
    if type(reached) is b.Store and not is_writable:
        return []
    return found if all(is_aligned(reached, each, memory) for each in found) else []


def unwritable_data(store: b.Store, memory: Memory) -> list[b.Data] | None:
    """Outside these, a store may put back what a load has found; None if there is no telling."""
    unit, objects = memory.unit, memory.objects(store.address)
    if may_have_threads(unit):
        return None
    if objects & HEAP and (SIZE[store.kind] < 4 or may_hold_library_tables(unit)):
        return None  # The library has constant strings too.
    return [datum for datum in memory.aliasing.data_in(objects) if datum.readonly]


def is_harmless(reached: b.Load | b.Store, memory: Memory) -> bool:
    """The access is to a fixed place, where it may be made at any time."""
    place = place_in(memory.function, reached)
    return any(
        place.terms == {(each.start, 1)} and place.start >= 0 and place.stop <= each.size
        for each in safe_objects(reached, memory)
    )


def may_be_in_frame(reached: b.Load | b.Store, memory: Memory) -> bool:
    return any(type(each.start) is b.Slot for each in possible_objects(reached.address, memory))


def possible_objects(address: b.Address, memory: Memory) -> list[Extent]:
    """All the objects that an address may point into, if they are a few that we can name."""
    objects, first = memory.objects(address), memory.aliasing.first_object
    if objects <= 0 or objects.bit_count() > MOST_OBJECTS:
        return []
    region = memory.aliasing.region(memory.origins.of_address(address), memory.function)
    found = []
    for storage in memory.function.storage if region % first < FIRST_PARAMETER else ():
        # Not through a parameter, which may point into the frame of an earlier call.
        if objects & memory.aliasing.region([f"&{storage.name}"], memory.function):
            found.append(Extent(b.Slot(storage.name), storage.size, storage.align))
    for datum in memory.aliasing.data_in(objects):
        found.append(Extent(b.Symbol(datum.name), datum.size, datum.align, datum.readonly))
    return found if len(found) == objects.bit_count() else []


def is_aligned(reached: b.Load | b.Store, extent: Extent, memory: Memory) -> bool:
    """Whatever its variables hold, the access lies a multiple of its size into the object."""
    size, place = SIZE[reached.kind], place_in(memory.function, reached)
    if memory.unit.typed_cells or size == 1:
        return True
    steps = [factor for atom, factor in place.terms if atom != extent.start]
    return all(number % size == 0 for number in (extent.align, place.start, *steps))


def harmless_address(
    load: b.Load, memory: Memory, code: Statements, wanted: b.Address | None = None
) -> b.Address | None:
    """Where to make a load early: at its address if that is inside its object, else at the start.

    A correct program makes no access outside the object, so what is found there is never used.
    The selection is appended to `code`. If the address moves, `wanted` is one of its values.
    """
    if type(load) is not b.Load:
        raise TypeError("only a load may be sent to another address")
    if may_be_in_frame(load, memory):
        return None
    objects, address, word = safe_objects(load, memory), wanted or load.address, data_model().word
    if is_harmless(load, memory):
        return address
    if len(objects) != 1 or address.index is not None or objects[0].size < SIZE[load.kind]:
        return None
    start, last = objects[0].start, b.Int(objects[0].size - SIZE[load.kind], word)
    place = code.let(b.Binary("add", address.base, b.Int(address.offset, word)))
    distance = code.let(b.Binary("sub", place, start))
    chosen = code.let(b.Select("ule", distance, last, place, start))
    memory.added[chosen.name] = memory.objects(load.address)
    return b.Address(chosen)


@remembered
def possibly_unset(function: b.Function) -> set[str]:
    """The variables that may hold no value in a right program, which then does not use them.

    They come from a shift that may be too long, a float that may not fit, or a load from a frame.
    """
    found: set[str] = set()
    for block in in_order(function):
        for name, value in assigned_in(block).items():
            if type(value) is b.Load:
                is_unset = type(value.address.base) is b.Slot
            else:
                is_unset = may_be_unset(value) or not found.isdisjoint(reads(value))
            if is_unset:
                found.add(name)
    return found
