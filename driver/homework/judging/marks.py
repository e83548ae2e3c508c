"""What judging finds."""

from __future__ import annotations

from typing import NamedTuple

from driver.checker.verdicts import Row
from driver.homework.syllabus.recording import Exercise, Sample
from languages.kit import Program


class Attempt(NamedTuple):
    """What an answer did with one program."""

    sample: Sample
    before: Program
    row: Row
    printed: str = ""
    after_pass: str = ""  # The student's own pass that made its input, if one did.


class Mark(NamedTuple):
    exercise: Exercise
    answer: str | None  # The student's file.
    held: int = 0  # On how many inputs.
    failure: Attempt | None = None
    is_started: bool = True
    measured: int = 0  # What its goal counts, on the visible programs.

    @property
    def passed(self) -> bool:
        return self.answer is not None and self.failure is None

    @property
    def score(self) -> float:
        return self.exercise.weight if self.passed else 0
