"""The checker: runs the pipeline on one program, and names the first pass that goes wrong.

After each pass come form, invariants and promises (form.py), then the claims of the analyses that
it relies on (audits.py), then behaviour (behaviour.py); last comes the real executable. What a pass
leaves as it was (sameness.py) is not checked again. Long runs go on side by side (runs.py).
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from itertools import chain, islice
from math import ceil

from driver.checker.behaviour import difference_of_executable, observe
from driver.checker.form import apply_pass, vetted
from driver.checker.runs import Runs
from driver.checker.verdicts import EXECUTABLE, Behaviour, Problem, Report, Row
from driver.job import Job, reject_if_invalid
from driver.options import DEFAULT_STEPS
from driver.pipeline import run_stages
from languages.kit import Language, Program
from languages.source import CompileError

__all__ = ["Behaviour", "Problem", "Report", "Row", "check", "source_behaviour", "source_of"]

PASS_SECONDS = 5.0  # For a small program.
WORTH_A_PROCESS = 0.04  # Seconds that the source takes to run.
BATCH_SECONDS, MOST_IN_A_BATCH = 0.8, 8  # Of such runs, for each process that is started.


def check(
    job: Job,
    stdin: bytes = b"",
    *,
    steps: int = DEFAULT_STEPS,
    executable: bool = True,
    keep_programs: bool = False,
    pass_seconds: float = PASS_SECONDS,
    processes: int = 1,
    on_row: Callable[[Row], None] = lambda row: None,
) -> Report:
    """Raises `CompileError` if the program is invalid. `on_row` hears of each pass as it ends.

    Without `keep_programs`, only the last two rows hold theirs: enough to explain a failure.
    """
    rows: list[Row] = []
    expected, doubt = None, ""
    previous = Row("", job.language, "ok", job.program)
    later = applied(job, pass_seconds)
    judged = iter(first := list(islice(later, 1)))
    if first and not first[0].problem:
        start = time.process_time()
        expected = source_behaviour(job, stdin, steps, parsed=first[0])
        seconds = max(time.process_time() - start, 0.001)
        previous = first[0] if is_source(job, first[0]) else previous
        runs = Runs(job.stages, stdin, expected, previous._replace(steps=expected.steps))
        processes = processes if seconds > WORTH_A_PROCESS else 1
        runs_each = min(MOST_IN_A_BATCH, ceil(BATCH_SECONDS / seconds))
        judged = runs.judged(chain(first, later), processes, runs_each)
    for row in judged:
        if outgrows_rars(job, row):
            row = row._replace(verdict="inconclusive", problem=None)
            doubt = "the program is too deep for RARS's stack"
        rows.append(previous := row)
        if len(rows) > 2 and not keep_programs:
            rows[-3] = rows[-3]._replace(program=None)
        on_row(row)
        if row.problem:
            rest = [Row(stage.name, stage.output, "not run") for stage in job.stages[len(rows) :]]
            return Report([*rows, *rest], expected, None)

    program = previous.program
    assert program
    expected = expected or source_behaviour(job, stdin, steps)
    linkable = job.complete and job.options.target != "rars"
    if not executable or not linkable or expected.ending != "exit":
        return Report(rows, expected, program, None, doubt)
    last, doubt = check_executable(job, program, stdin, expected)
    on_row(last)
    return Report(rows, expected, program, last, doubt)


def outgrows_rars(job: Job, row: Row) -> bool:
    """Only the finished program is held to RARS's small stack: earlier ones get a large one."""
    is_finished = job.options.target == "rars" and row.language.name == "Assembly"
    return is_finished and row.problem is not None and row.problem.seen == "stack exhausted"


def applied(job: Job, seconds: float) -> Iterator[Row]:
    """A row for each pass. The front end runs at once, as an invalid program has no meaning."""
    seconds, count = seconds + job.size / 5_000, sum(stage.in_front_end for stage in job.stages)
    try:
        front_end = list(islice(rows := run_passes(job, seconds, trusting=True), count))
    except CompileError:  # A pass may have spoilt a valid program.
        front_end = list(islice(rows := run_passes(job, seconds, trusting=False), count))
    is_intact = job.complete and not job.options.skip
    if not is_intact or any(stage.stand_in for stage in job.stages if stage.in_front_end):
        reject_if_invalid(job)
    return chain(front_end, rows)


def run_passes(job: Job, seconds: float, trusting: bool) -> Iterator[Row]:
    """Stops after a pass that fails. If trusting, it leaves our own passes' rows pending."""
    trusting &= not any(stage.stand_in or stage.declared for stage in job.stages)
    program = job.program
    for stage in job.stages:
        try:
            row = apply_pass(stage, program, seconds)
            if not trusting or stage is job.stages[0]:
                row = vetted(stage, program, row)
        except CompileError as error:
            if not any(each.stand_in for each in job.stages):
                raise
            run_stages([each._replace(stand_in=None) for each in job.stages], job.program)
            problem = Problem("run", f"it rejects a valid program: {error}")
            row = Row(stage.name, stage.output, "failed", problem=problem)
        yield row
        if row.program is None or row.problem:
            return
        program, seconds = row.program, seconds + 10 * row.seconds


def is_source(job: Job, row: Row) -> bool:
    """Is this the reference parser's output, which defines what the program means?"""
    first = job.stages[0]
    return not job.after and row.name == first.name and not first.stand_in


def source_behaviour(
    job: Job, stdin: bytes = b"", steps: int = DEFAULT_STEPS, *, parsed: Row | None = None
) -> Behaviour:
    """What the program means: its run in the source language, or in that of the dump."""
    if parsed is None:
        reject_if_invalid(job)
    if parsed and parsed.program and is_source(job, parsed):
        return observe(parsed.program, parsed.language, stdin, steps)
    return observe(*source_of(job), stdin, steps)


def source_of(job: Job) -> tuple[Program, Language]:
    """The program that defines the meaning: the reference parser's output, or the dump."""
    if job.after:
        return job.program, job.language
    parse = job.stages[0]._replace(stand_in=None)
    return run_stages([parse], job.program), parse.output


def check_executable(
    job: Job, program: Program, stdin: bytes, expected: Behaviour
) -> tuple[Row, str]:
    """Its row, and the reason if that is inconclusive."""
    from driver.toolchain.linking import BadAssembly
    from driver.toolchain.running import execute

    row = Row(EXECUTABLE, job.final_language, "ok")
    try:
        problem = difference_of_executable(expected, execute(job, program, stdin))
    except BadAssembly as error:
        return row.failing(Problem("form", str(error))), ""
    if problem and (excuse := expected.excuse(cc=job.options.cc)):
        difference = f"{problem.message} ({problem.seen}, not {problem.expected})"
        return row._replace(verdict="inconclusive"), f"in the executable {difference}, but {excuse}"
    return row.failing(problem), ""
