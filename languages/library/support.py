"""What the compiler itself may call: for blocks of memory, and for what a machine lacks."""

from __future__ import annotations

from languages.blocks.arithmetic import Operation, conversion, operation
from languages.blocks.helpers import HELPERS
from languages.execution.world import World
from languages.library import Library

library = Library()


@library.function("word", "i32", "word", result="word")
def memset(world: World, address: int, byte: int, size: int) -> int:
    world.memory.write(address, bytes([byte & 0xFF]) * size)
    return address


@library.function("word", "word", "word", result="word", name="memmove")
@library.function("word", "word", "word", result="word")
def memcpy(world: World, destination: int, source: int, size: int) -> int:
    world.memory.copy(destination, source, size)
    return destination


def register(name: str, meaning: Operation, parameters: tuple[str, ...], result: str) -> None:
    library.function(*parameters, result=result, name=name)(lambda world, *args: meaning(*args))


for (op, source, result), name in HELPERS.items():
    if source == result:
        register(name, operation(op, source), (source, source), result)
    else:
        register(name, conversion(op, source, result), (source,), result)
