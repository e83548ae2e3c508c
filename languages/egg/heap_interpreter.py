"""The meaning of Allocated: the program lays out its own tuples."""

from __future__ import annotations

from functools import partial

from languages.egg import forms as e
from languages.egg.tree_interpreter import Meaning
from languages.egg.word_interpreter import WordInterpreter
from languages.execution.faults import Fault
from languages.execution.world import World
from languages.kit import Form
from languages.library.egg import tuple_bytes


def interpret(module: e.Module, world: World) -> int:
    interpreter = HeapInterpreter(module, world)
    status = interpreter.run()
    interpreter.inspect()
    return status


class HeapInterpreter(WordInterpreter):
    def __init__(self, module: e.Module, world: World) -> None:
        super().__init__(module, world)
        self.newest: list[
            tuple[int, int]
        ] = []  # Each tuple since the last `Reserve`, with its size.

    def meaning(self, form: Form) -> Meaning:
        load, store = self.world.memory.load["value"], self.world.memory.store["value"]
        match form:
            case e.Reserve():
                return self.inspect
            case e.Allocate(size):
                return partial(self.allocate, size)
            case e.Load(_, offset, _, scale):
                return lambda base, index=0: load(base + offset + index * scale)
            case e.Store(_, offset):
                return partial(self.initialize, store, offset)
        return super().meaning(form)

    def allocate(self, size: int) -> int:
        self.newest.append((self.heap.allocate(size), size))
        return self.newest[-1][0]

    def initialize(self, store: Meaning, offset: int, base: int, word: int) -> None:
        if not any(0 <= base + offset - (new - 1) < size for new, size in reversed(self.newest)):
            raise Fault(f"the store at {base + offset:#x} is outside the tuple being made")
        store(base + offset, word)

    def inspect(self) -> None:
        """Wherever the collector could run, each tuple must be as it expects."""
        for new, size in self.newest:
            length = len(self.heap.elements(new))
            if size != tuple_bytes(length):
                raise Fault(f"a tuple of length {length} was given {size} bytes")
        self.newest.clear()
