"""The checks that need no run of the program: form, invariants, and the pass's own promises."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from driver.checker.sameness import is_unchanged, new_parts
from driver.checker.verdicts import Problem, Row
from driver.errors import PassError, describe_crash
from driver.pipeline import Stage
from driver.watchdog import Overtime, time_limit
from languages.kit import Language, Program, Violation, here
from languages.kit.conformance import check_form


def run_pass(stage: Stage, before: Program, seconds: float) -> Row:
    """Run one pass on a valid program, and check what it gives. May raise `CompileError`."""
    return vetted(stage, before, apply_pass(stage, before, seconds))


def apply_pass(stage: Stage, before: Program, seconds: float) -> Row:
    """The row is pending, unless the pass gave nothing."""
    row, start = Row(stage.name, stage.output, "pending"), time.perf_counter()
    try:
        with time_limit(seconds):
            after = stage(before)
    except Overtime:
        return row.failing(Problem("run", f"it is still running after {seconds:.0f} seconds"))
    except PassError as error:
        return row.failing(Problem("run", f"it {error}"))
    except Violation as violation:
        return row.failing(Problem("form", str(violation), violation.form))
    return row._replace(program=after, seconds=time.perf_counter() - start)


def vetted(stage: Stage, before: Program, row: Row) -> Row:
    """A pending row, with the verdict of these checks."""
    if row.verdict != "pending":
        return row
    after: Any = row.program
    in_one_language = stage.input is stage.output
    try:
        check_form(new_parts(before, after) if in_one_language else after, stage.output)
    except Violation as violation:
        return row._replace(program=None).failing(Problem("form", str(violation), violation.form))
    is_known_valid = in_one_language and is_unchanged(before, after)
    problem = None if is_known_valid else broken_invariant(after, stage.output)
    for promise in stage.reference.promises:
        problem = problem or attempt("promise", promise, before, after)
    return row._replace(verdict="ok").failing(problem)


def broken_invariant(program: Program, language: Language) -> Problem | None:
    problems = (attempt("invariant", invariant, program) for invariant in language.invariants)
    return next(filter(None, problems), None)


def attempt(kind: str, rule: Callable[..., None], *programs: Program) -> Problem | None:
    check = f"{kind} {rule.__name__.replace('_', '-')}"
    here.target, here.cpu = programs[0].target, programs[0].cpu
    try:
        rule(*programs)
    except Violation as violation:
        return Problem(check, str(violation), violation.form)
    except Exception as crash:
        return Problem(check, f"the output is too malformed to check: {describe_crash(crash)}")
    return None
