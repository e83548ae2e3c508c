"""How a lab program hands its result to RARS, which shows it once the program has ended."""

from __future__ import annotations

from languages.execution.faults import Exit
from languages.execution.world import World
from languages.library import Library

ENTRY, RESULT = "lab.program", "lab_result"

library = Library()


@library.function("i32")
def lab_result(world: World, result: int) -> None:
    world.stdout.write(b"%d\n" % int(result))
    raise Exit(0)
