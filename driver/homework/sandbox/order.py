"""What the parent tells the child: which answer to run, and within what limits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from driver.watchdog import PATIENCE

OUTPUT_LIMIT = 16 << 20


class Order(NamedTuple):
    folder: str  # A copy of the submission.
    answer: str  # A file in it.
    name: str  # Of the pass.
    input: str  # The `address` of a language.
    output: str
    forms: Sequence[str]  # The names of those that the answer must handle.
    seconds: float
    megabytes: int
    dumps: int  # How many follow.
    forbidden: Sequence[str]

    @property
    def is_python(self) -> bool:
        return self.answer.lower().endswith(".py")

    @property
    def cpu_seconds(self) -> int:
        """For any one process, over all the dumps."""
        return int(2 * self.seconds + self.dumps / 4) + 1

    @property
    def clock_seconds(self) -> int:
        return PATIENCE * self.cpu_seconds
