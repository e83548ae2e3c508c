"""The objects that each statement of a function may read and write.

A set of objects is an integer with one bit for each datum and storage, so two statements can
touch the same memory only if their sets have a bit in common:

    memory = memory_of(function, unit)
    if memory.writes(store) & memory.reads(load): ...
"""

from __future__ import annotations

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label
from passes.analysis.flow.calls import (
    Site,
)
from passes.analysis.memory.aliasing import HEAP, Aliasing, Effects, aliasing
from passes.analysis.memory.origins import UNKNOWN, Origins, provenance


class Memory:
    """The whole program's facts, as one of its functions sees them."""

    def __init__(self, function: b.Function, whole: Aliasing) -> None:
        self.function, self.whole, self.origins = function, whole, provenance(function)
        self.resolved: dict[Origins, int] = {}
        self.loops: dict[Loop, int] = {}
        self.calls: dict[int, tuple[Site, Effects]] = {}

    def objects_of(self, origins: Origins) -> int:
        if origins not in self.resolved:
            objects = self.whole.resolve(origins, self.function.name)
            self.resolved[origins] = objects | self.whole.escaped if objects & HEAP else objects
        return self.resolved[origins]

    def objects(self, address: b.Address) -> int:
        return self.objects_of(self.origins.of_address(address) or UNKNOWN)

    def effects(self, call: Site) -> Effects:
        if id(call) not in self.calls:
            self.calls[id(call)] = call, self.whole.effects(call, self.function)
        return self.calls[id(call)][1]

    def reads(self, stmt: b.Stmt | b.End) -> int:
        if type(stmt) is b.Assign:
            return self.objects(stmt.value.address) if type(stmt.value) is b.Load else 0
        if type(stmt) is b.Call or type(stmt) is b.TailCall:
            return self.objects_of(self.effects(stmt).reads)
        return 0

    def writes(self, stmt: b.Stmt | b.End) -> int:
        if type(stmt) is b.Store:
            return self.objects(stmt.address)
        if type(stmt) is b.Call or type(stmt) is b.TailCall:
            return self.objects_of(self.effects(stmt).writes)
        return 0

    def written_in(self, loop: Loop) -> int:
        if loop not in self.loops:
            blocks, objects = blocks_by_label(self.function), 0
            for inner in loop.children:
                objects |= self.written_in(inner)
            for label in loop.own:
                for stmt in blocks[label].body:
                    if type(stmt) is not b.Assign:
                        objects |= self.writes(stmt)
            self.loops[loop] = objects
        return self.loops[loop]


def memory_of(function: b.Function, unit: b.Unit) -> Memory:
    """`function` is one of the unit's, or an edited version. Ask only about its own statements."""
    return Memory(function, aliasing(unit))
