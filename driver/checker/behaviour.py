"""Does a program do what its source did? Output, exit status and a run-time error's phrase."""

from __future__ import annotations

import gc
import io
import os
from functools import partial
from typing import Any

from driver.checker.verdicts import Behaviour, Problem
from driver.errors import describe_crash
from driver.processes import Ran
from driver.watchdog import Overtime, time_limit
from languages.execution.faults import Fault
from languages.execution.world import World
from languages.kit import Language, Program
from languages.library.liberties import liberties

# A pass's output may take GROWTH times the steps of its input, and SLACK more: one step that
# clears an array may rightly become a loop.
GROWTH, SLACK = 20, 2_000_000
SLOWEST_STEPS_A_SECOND = 50_000
FEW_PAGES = 100  # Of memory. Runs that touch no more may pile up until the next collection.


class ExpectingOutput(io.BytesIO):
    """Stops the program at its first wrong byte, so that the form that wrote it is known."""

    def __init__(self, expected: bytes) -> None:
        super().__init__()
        self.expected = expected

    def write(self, data: Any, /) -> int:
        start, count = self.tell(), super().write(data)
        if not self.expected.startswith(data, start):
            raise Fault("the output differs")
        return count


def observe(
    program: Program,
    language: Language,
    stdin: bytes,
    steps: float,
    *,
    expected: bytes | None = None,
    seconds: float | None = None,
    starts_set: bool = False,
) -> Behaviour:
    """Interpret a program for at most that many steps."""
    stdout = io.BytesIO() if expected is None else ExpectingOutput(expected)
    world = World(io.BytesIO(stdin), stdout, step_limit=steps)
    world.memory.pages.starts_set = starts_set
    seconds = seconds or 30 + steps / SLOWEST_STEPS_A_SECOND  # One library call can be endless.
    try:
        with time_limit(seconds):
            outcome = world.run(program, language)
    except Overtime:
        message = f"still running after {seconds:.0f} seconds"
        return Behaviour("step limit", 1, message, world.steps, None, stdout.getvalue())
    relied_on = list(world.part(liberties))
    unset = world.used_bit_fields, world.memory.was_read_unset
    return Behaviour(*outcome, stdout.getvalue(), relied_on, *unset, len(world.memory.pages))


def step_limit(steps_before: int) -> int:
    return GROWTH * steps_before + SLACK


def compare(
    program: Program, language: Language, stdin: bytes, expected: Behaviour, steps_before: int
) -> tuple[int | None, Problem | None]:
    """Run a pass's output, whose input took `steps_before`; return its steps and any problem."""
    run = partial(observe, program, language, stdin, starts_set=expected.starts_set)
    try:
        seen = run(step_limit(steps_before), expected=expected.stdout)
        if not expected.stdout.startswith(seen.stdout):  # Run on, to see the rest of that line.
            longer = run(seen.steps + 10_000, seconds=2)
            seen = seen._replace(stdout=max(seen.stdout, longer.stdout, key=len))
    except Exception as crash:
        return None, Problem("behaviour", f"its output cannot be run: {describe_crash(crash)}")
    if seen.pages > FEW_PAGES:  # The run's steps refer to one another, and so keep its memory.
        gc.collect(0)
    return seen.steps, difference(expected, seen, steps_before)


def difference(expected: Behaviour, seen: Behaviour, steps_before: int) -> Problem | None:
    def problem(message: str, wanted: str, got: str) -> Problem:
        return Problem("behaviour", message, seen.form, wanted, got)

    if not expected.stdout.startswith(seen.stdout):
        message, wanted, got = first_difference(expected.stdout, seen.stdout)
        if expected.message and seen.stdout.startswith(expected.stdout):
            wanted += f", then the error {expected.message.removeprefix('error: ')!r}"
        return problem(message, wanted, got)
    if seen.ending == "step limit":
        wanted = f"an end, which its input reached in {steps_before:,} steps"
        return problem("its output runs on", wanted, seen.message)
    if seen.ending != "exit":
        return problem("its output goes wrong", ending(expected), seen.message)
    if (seen.status, seen.message.lower()) != (expected.status, expected.message.lower()):
        return problem("the program ends differently", ending(expected), ending(seen))
    if seen.stdout != expected.stdout:
        return problem(*first_difference(expected.stdout, seen.stdout))
    return None


def difference_of_executable(expected: Behaviour, ran: Ran) -> Problem | None:
    same_error = expected.message.lower() in ran.errors.lower()
    if ran.stopped or ran.shell_status != expected.status or not same_error:
        wanted, got = ending(expected), f"it {ran.ending}"
        return Problem("behaviour", "the program ends differently", None, wanted, got)
    if ran.stdout != expected.stdout:
        message, wanted, got = first_difference(expected.stdout, ran.stdout)
        return Problem("behaviour", message, None, wanted, got)
    return None


def ending(behaviour: Behaviour) -> str:
    error = f", with the error {behaviour.message!r}" if behaviour.message else ""
    return f"exit status {behaviour.status}{error}"


def first_difference(expected: bytes, seen: bytes) -> tuple[str, str, str]:
    """Where two outputs part, and what each has there."""
    index = len(os.path.commonprefix([expected, seen]))
    start = max(expected.rfind(b"\n", 0, index) + 1, index - 40)

    def quoted(output: bytes) -> str:
        line, newline, _ = output[start : start + 100].partition(b"\n")
        text = (line + newline).decode(errors="replace")
        return repr(text) if text else "the end of the output"

    line = expected.count(b"\n", 0, index) + 1
    return f"the output differs at line {line}", quoted(expected), quoted(seen)
