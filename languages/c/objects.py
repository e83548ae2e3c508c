"""The interpreter's view of memory as C objects: which one a pointer is in, and what it holds."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from typing import Any

from languages.c.arithmetic import bounds
from languages.c.types import Floating, Struct, Type, size_of
from languages.execution.faults import UNSET, Fault
from languages.execution.memory import NOT_SET, Memory


class Objects:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        # The variables on the stack, oldest first. Their ends are negated, so as to be in order.
        self.stack_starts: list[int] = []
        self.stack_ends: list[int] = []

    def push(self, size: int) -> int:
        while self.stack_starts and self.stack_starts[-1] < self.memory.stack_pointer:
            self.stack_starts.pop()
            self.stack_ends.pop()
        start = self.memory.push(size)
        self.stack_starts.append(start)
        self.stack_ends.append(-start - size)
        return start

    def extent(self, pointer: int) -> tuple[int, int]:
        """The start and end of the object that a pointer is in, or just after."""
        if pointer >= self.memory.stack_pointer:
            index = bisect_right(self.stack_ends, -pointer) - 1
            if index >= 0 and self.stack_starts[index] <= pointer:
                return self.stack_starts[index], -self.stack_ends[index]
        else:
            pages = self.memory.pages
            index = bisect_right(pages.starts, pointer) - 1
            if index >= 0 and pointer <= pages.objects[index][0]:
                return pages.starts[index], pages.objects[index][0]
        raise Fault(f"the pointer {pointer:#x} is in no object")

    def mover(self, stride: int) -> Callable[[int, int], int]:
        def move(pointer: int, count: int) -> int:
            if count:
                start, end = self.extent(pointer)
                if not start <= pointer + count * stride <= end:
                    raise Fault(f"a pointer is moved by {count} elements, out of its object")
            return pointer + count * stride

        return move

    def distance(self, first: int, second: int) -> int:
        """`first - second` in bytes. Null may stand for an object, as it does in `offsetof`."""
        if first != second and second and self.extent(first) != self.extent(second):
            raise Fault("pointers into different objects are subtracted, or compared for order")
        return first - second

    def loader(self, type: Type) -> Callable[[int], Any]:
        """A struct's value is its bytes, with the state of each."""
        if isinstance(type, Struct):
            return lambda address: self.memory.read_with_states(address, type.size)
        load = self.memory.load[kind_of(type)]
        if isinstance(type, Floating) or bounds(type)[0] < 0:
            return load
        mask = (1 << 8 * size_of(type)) - 1
        return lambda address: UNSET if (value := load(address)) is UNSET else value & mask

    def storer(self, type: Type) -> Callable[[int, Any], None]:
        if not isinstance(type, Struct):
            return self.memory.store[kind_of(type)]
        unset = bytes(type.size), bytes([NOT_SET]) * type.size

        def store(address: int, value: Any) -> None:
            self.memory.write(address, *(unset if value is UNSET else value))

        return store


def kind_of(type: Type) -> str:
    return f"{'f' if isinstance(type, Floating) else 'i'}{8 * size_of(type)}"


def indexer(length: int, stride: int, accessed: bool) -> Callable[[int, int], int]:
    """An address may be just past the last element, but nothing may be read or written there."""
    last = length - accessed

    def index(array: int, subscript: int) -> int:
        if not 0 <= subscript <= last:
            raise Fault(f"the subscript {subscript} is outside an array of {length} elements")
        return array + subscript * stride

    return index
