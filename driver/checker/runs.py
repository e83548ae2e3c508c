"""Judging each pass in turn: its form, the audits before it, and its behaviour after."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import dropwhile, zip_longest

from driver.checker.audits import audit, auditor, audits_by_stage
from driver.checker.behaviour import compare, step_limit
from driver.checker.foresight import with_foresight
from driver.checker.form import vetted
from driver.checker.sameness import runs_alike
from driver.checker.verdicts import Behaviour, Row
from driver.stages import Stage
from languages.blocks.forms import Unit
from languages.ssa import SSA


class Runs:
    def __init__(
        self, stages: Sequence[Stage], stdin: bytes, expected: Behaviour, source: Row
    ) -> None:
        self.stages = {stage.name: stage for stage in stages}
        self.audits, self.stdin, self.expected = audits_by_stage(stages), stdin, expected
        optimized = dropwhile(lambda stage: stage.input is not SSA, stages)
        self.optimized = {stage.name for stage in optimized}
        self.previous = source  # The last row that was judged.
        self.foremost = source  # The last that was offered to another process.

    def judged(self, rows: Iterable[Row], processes: int, runs_each: int) -> Iterator[Row]:
        """The rows, with their verdicts. Other processes try `runs_each` of them at a time."""
        if processes == 1 or self.expected.ending != "exit":
            trials: Iterable[tuple[list[Row], list[int] | None]] = (([x], None) for x in rows)
        else:
            trials = with_foresight(batches(rows, runs_each), self.trial, processes + 1)
        for batch, counts in trials:
            for row, steps in zip_longest(batch, counts or ()):
                self.previous = self.vouched_for(row, steps) or self.judge(self.previous, row)
                yield self.previous

    def vouched_for(self, row: Row, steps: int | None) -> Row | None:
        """The other process could only guess at the limit on steps."""
        if steps is not None and repeats(self.previous, row):
            steps = self.previous.steps
        if steps is None or steps > step_limit(self.previous.steps or 0):
            return None
        return row._replace(verdict="ok", steps=steps)

    def judge(self, previous: Row, row: Row) -> Row:
        assert previous.program
        row = vetted(self.stages[row.name], previous.program, row)
        if row.problem:
            return row
        expected = self.expected.once_optimized() if row.name in self.optimized else self.expected
        if row.name in self.audits and expected.ending == "exit":
            assert isinstance(previous.program, Unit)
            row = row.failing(audit(previous.program, self.audits[row.name], self.stdin, expected))
        return row if row.problem else with_behaviour(row, previous, self.stdin, expected)

    def trial(self, batch: list[Row]) -> Callable[[], list[int]]:
        """What another process can do for some rows, with a guess at their input's steps."""
        before, self.foremost = self.foremost._replace(steps=self.previous.steps), batch[-1]
        for row in batch:  # What is not loaded here, each later process would load.
            if isinstance(row.language.interpreter, str):
                pkgutil.resolve_name(row.language.interpreter)
            for name in self.audits.get(row.name, ()):
                auditor(name)
        return partial(self.steps_while_right, before, batch)

    def steps_while_right(self, previous: Row, batch: list[Row]) -> list[int]:
        counts = []
        for row in batch:
            previous = self.judge(previous, row)
            if previous.problem or previous.steps is None:
                break
            counts.append(previous.steps)
        return counts


def batches(rows: Iterable[Row], runs_each: int) -> Iterator[list[Row]]:
    """An error ends a batch, since it is heard of only if the rows before it hold."""
    batch: list[Row] = []
    runs = 0
    try:
        for row in rows:
            runs += not (batch and row.program and repeats(batch[-1], row))
            if runs > runs_each:
                yield batch
                batch, runs = [], 1
            batch.append(row)
    except Exception:
        yield from [batch] if batch else []
        raise
    yield batch


def with_behaviour(row: Row, previous: Row, stdin: bytes, expected: Behaviour) -> Row:
    assert row.program
    if expected.ending != "exit":
        return row._replace(verdict="inconclusive")
    if repeats(previous, row):
        return row._replace(steps=previous.steps)
    steps, problem = compare(row.program, row.language, stdin, expected, previous.steps or 0)
    return row._replace(steps=steps).failing(problem)


def repeats(previous: Row, row: Row) -> bool:
    """Running a pass's output would only repeat the run of its input."""
    assert row.program and previous.program
    same_interpreter = row.language.interpreter == previous.language.interpreter
    return same_interpreter and runs_alike(previous.program, row.program)
