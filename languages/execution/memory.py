"""Byte-addressed memory that knows which bytes are unset and which belong to nothing.

Each page is a bytearray: its bytes, then as many again that give each one's state. Pages appear
when first touched, so a huge zeroed array costs nothing.
"""

from __future__ import annotations

import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any

from languages.blocks.arithmetic import FORMATS
from languages.blocks.types import SIZE, VECTORS, round_up
from languages.execution.faults import UNSET, Exhausted, Fault

SET, NOT_SET, FORBIDDEN = 0, 1, 2
PAGE_BITS = 12
PAGE = 1 << PAGE_BITS
GAP = 32  # Forbidden bytes between objects, to catch an access just outside one.
STACK_TOP = 0x7FFF_0000  # Every address is a positive i32.
STACK_BYTES = 64 << 20
FIRST_ADDRESS = 0x10000


class Pages(dict[int, bytearray]):
    def __init__(self) -> None:
        self.starts: list[int] = []
        self.objects: list[tuple[int, int]] = []  # The end and first state of each.

    def __missing__(self, number: int) -> bytearray:
        page = self[number] = bytearray(PAGE) + bytes([FORBIDDEN]) * PAGE
        low, high = number * PAGE, (number + 1) * PAGE
        for index in range(max(0, bisect_right(self.starts, low) - 1), len(self.starts)):
            if self.starts[index] >= high:
                break
            start, (end, state) = max(self.starts[index], low), self.objects[index]
            if (count := min(end, high) - start) > 0:
                page[PAGE + start - low : PAGE + start - low + count] = bytes([state]) * count
        return page


class Memory:
    def __init__(self) -> None:
        self.pages = Pages()
        self.free = FIRST_ADDRESS
        self.stack_pointer = STACK_TOP
        self.load = {kind: self.loader(kind) for kind in SIZE}
        self.store = {kind: self.storer(kind) for kind in SIZE}

    def allocate(self, size: int, align: int = 16, *, zeroed: bool = False) -> int:
        """Room for an object that outlives calls."""
        start = round_up(self.free + GAP, align)
        if start + size > STACK_TOP - STACK_BYTES:
            raise Exhausted("out of memory")
        self.free, state = start + size, SET if zeroed else NOT_SET
        self.pages.starts.append(start)
        self.pages.objects.append((start + size, state))
        if start >> PAGE_BITS in self.pages:
            self.mark(start, min(size, PAGE - start % PAGE), state)
        return start

    def push(self, size: int, align: int = 16) -> int:
        """Unset room on the stack, until `pop_to` an earlier `stack_pointer`."""
        start = (self.stack_pointer - size - GAP) // align * align
        if start < STACK_TOP - STACK_BYTES:
            raise Exhausted("stack exhausted")
        self.stack_pointer = start
        self.mark(start, size, NOT_SET)
        return start

    def pop_to(self, stack_pointer: int) -> None:
        self.mark(self.stack_pointer, stack_pointer - self.stack_pointer, FORBIDDEN)
        self.stack_pointer = stack_pointer

    def pieces(self, address: int, size: int) -> Iterator[tuple[bytearray, int, int]]:
        """The page, start and end of each part of a range."""
        while size > 0:
            start = address % PAGE
            count = min(size, PAGE - start)
            yield self.pages[address >> PAGE_BITS], start, start + count
            address, size = address + count, size - count

    def mark(self, address: int, size: int, state: int) -> None:
        for page, start, end in self.pieces(address, size):
            page[PAGE + start : PAGE + end] = bytes([state]) * (end - start)

    def owned(self, address: int, size: int) -> Iterator[tuple[bytearray, int, int]]:
        if address is UNSET:
            raise Fault("an address is unset")
        for page, start, end in self.pieces(address, size):
            if page.find(FORBIDDEN, PAGE + start, PAGE + end) >= 0:
                raise Fault(f"an access of {size} bytes at {address:#x} is outside every object")
            yield page, start, end

    def read_with_states(self, address: int, size: int) -> tuple[bytes, bytes]:
        parts = list(self.owned(address, size))
        return (
            b"".join([page[start:end] for page, start, end in parts]),
            b"".join([page[PAGE + start : PAGE + end] for page, start, end in parts]),
        )

    def read(self, address: int, size: int) -> bytes:
        data, states = self.read_with_states(address, size)
        if NOT_SET in states:
            raise Fault(f"the bytes at {address:#x} are used but were never set")
        return data

    def write(self, address: int, data: bytes, states: bytes | None = None) -> None:
        done, states = 0, states or bytes(len(data))
        for page, start, end in self.owned(address, len(data)):
            page[start:end] = data[done : done + end - start]
            page[PAGE + start : PAGE + end] = states[done : done + end - start]
            done += end - start

    def copy(self, destination: int, source: int, size: int) -> None:
        self.write(destination, *self.read_with_states(source, size))

    def string(self, address: int) -> bytes:
        """The bytes up to a zero."""
        text, load = bytearray(), self.load["u8"]
        while byte := load(address + len(text)):
            text.append(byte)
        return bytes(text)

    def loader(self, kind: str) -> Callable[[int], Any]:
        size, pages, is_vector = SIZE[kind], self.pages, kind in VECTORS
        plain, misaligned = struct.Struct("<" + FORMATS[kind]), min(size, 4) - 1

        def load_slowly(address: int) -> Any:
            data, states = self.read_with_states(address, size)
            check_aligned(address, misaligned)
            if NOT_SET in states:
                return UNSET
            return plain.unpack(data) if is_vector else plain.unpack(data)[0]

        if is_vector:
            return load_slowly
        # One unpacking fetches both the value and, a page further on, its state.
        unpack = struct.Struct(f"<{FORMATS[kind]}{PAGE - size}x{STATES[size]}").unpack_from

        def load(address: int) -> Any:
            if address is UNSET or address & (size - 1):
                return load_slowly(address)
            value, state = unpack(pages[address >> PAGE_BITS], address & (PAGE - 1))
            return load_slowly(address) if state else value

        return load

    def storer(self, kind: str) -> Callable[[int, Any], None]:
        size, pages, is_vector = SIZE[kind], self.pages, kind in VECTORS
        misaligned, all_set, all_unset = min(size, 4) - 1, bytes(size), bytes([NOT_SET]) * size
        mask = 0 if kind[0] == "f" or is_vector else (1 << 8 * size) - 1
        layout = struct.Struct("<" + (STATES[size] if mask else FORMATS[kind]))

        def store_slowly(address: int, value: Any) -> None:
            if value is UNSET or (is_vector and any(lane is UNSET for lane in value)):
                self.write(address, all_set, all_unset)
            elif is_vector:
                self.write(address, layout.pack(*value))
            else:
                self.write(address, layout.pack(value & mask if mask else value))
            check_aligned(address, misaligned)

        def store(address: int, value: Any) -> None:
            if address is UNSET or value is UNSET or address & (size - 1):
                return store_slowly(address, value)
            page, start = pages[address >> PAGE_BITS], address & (PAGE - 1)
            state = page[PAGE + start : PAGE + start + size]
            if state != all_set:
                if FORBIDDEN in state:
                    return store_slowly(address, value)
                page[PAGE + start : PAGE + start + size] = all_set
            return layout.pack_into(page, start, value & mask if mask else value)

        return store_slowly if is_vector else store


STATES = {1: "B", 2: "H", 4: "I", 8: "Q"}


def check_aligned(address: int, low_bits: int) -> None:
    if address & low_bits:
        raise Fault(f"the address {address:#x} is not a multiple of {low_bits + 1}")
