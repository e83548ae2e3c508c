"""What the checker finds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from driver.errors import FAILED, INCONCLUSIVE, SUCCESS
from driver.processes import Ran
from languages.execution.faults import Ending
from languages.kit import Form, Language, Program
from languages.library.liberties import Liberty
from languages.source import encode

EXECUTABLE = "executable"  # Is blamed, like a pass, when only the real program goes wrong.
Verdict = Literal["ok", "failed", "inconclusive", "not run", "pending"]


class Behaviour(NamedTuple):
    """One run of a program. Unless it ends in "exit", it shows nothing about a pass."""

    ending: Ending
    status: int
    message: str
    steps: int
    form: Form | None  # What was running at the end.
    stdout: bytes
    liberties: Sequence[Liberty] = ()  # What it relied on that C leaves to the library.
    starts_set: bool = False  # Whether later stages need `Pages.starts_set`.
    copied_unset: bool = False
    pages: int = 0  # Of memory that it touched.

    def once_optimized(self) -> Behaviour:
        """Optimized code may pack an unset value into one word with others, or hash it."""
        return self._replace(starts_set=self.starts_set or self.copied_unset)

    def excuse(self, *, cc: str) -> str:
        """Why a right executable may behave otherwise; "" if it may not."""
        subjects = [each.subject for each in self.liberties if cc or not each.as_bundled]
        return f"C leaves {' and '.join(subjects[:3])} to the library" if subjects else ""

    def as_run(self) -> Ran:
        """The same facts, in the shape that a real run has."""
        stopped = "" if self.ending in ("exit", "exhausted") else f"was stopped: {self.message}"
        return Ran(self.status, self.stdout, encode(self.message), stopped)


class Problem(NamedTuple):
    check: str  # "run", "form", "invariant NAME", "promise NAME" or "behaviour".
    message: str
    form: Form | None = None  # The piece of the pass's output that shows it.
    expected: str = ""
    seen: str = ""


class Row(NamedTuple):
    """One pass. It has a `program` if its output fits the grammar, or is yet to be checked."""

    name: str
    language: Language
    verdict: Verdict
    program: Program | None = None
    seconds: float = 0
    steps: int | None = None
    problem: Problem | None = None

    def failing(self, problem: Problem | None) -> Row:
        return self._replace(verdict="failed", problem=problem) if problem else self


class Report(NamedTuple):
    rows: Sequence[Row]
    expected: Behaviour | None  # The source's; None if no program got as far as running.
    program: Program | None  # After the last pass, unless one failed.
    executable: Row | None = None
    doubt: str = ""  # Why the executable's run shows nothing, although the source's does.

    @property
    def failure(self) -> Row | None:
        return next((row for row in [*self.rows, self.executable] if row and row.problem), None)

    @property
    def failed_pass(self) -> str | None:
        return self.failure.name if self.failure else None

    @property
    def problem(self) -> Problem | None:
        return self.failure.problem if self.failure else None

    @property
    def inconclusive(self) -> str:
        """Why behaviour could not be compared; "" if it could."""
        if self.expected is None or self.expected.ending == "exit":
            return self.doubt
        return f"{INCONCLUSIVE_ENDINGS[self.expected.ending]}: {self.expected.message}"

    @property
    def status(self) -> int:
        return FAILED if self.failure else INCONCLUSIVE if self.inconclusive else SUCCESS

    @property
    def ok(self) -> bool:
        return self.status == SUCCESS


INCONCLUSIVE_ENDINGS = {
    "step limit": "the source reaches the step limit (--steps)",
    "exhausted": "the source exhausts the stack or the heap",
    "fault": "the source has undefined behaviour",
    "unsupported": "the source cannot be interpreted",
}
