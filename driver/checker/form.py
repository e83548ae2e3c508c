"""The checks that need no run of the program: form, invariants, and the pass's own promises."""

from __future__ import annotations

import operator
import time
from collections.abc import Callable
from typing import Any

from driver.checker.verdicts import Problem, Row
from driver.errors import PassError, describe_crash
from driver.pipeline import Stage
from driver.watchdog import Overtime, time_limit
from languages.kit import Language, Program, Violation, here
from languages.kit.conformance import check_form
from languages.kit.forms import VECTOR


def run_pass(stage: Stage, before: Program, seconds: float) -> Row:
    """Run one pass on a valid program, and check what it gives. May raise `CompileError`."""
    row, start = Row(stage.name, stage.output, "ok"), time.perf_counter()
    try:
        with time_limit(seconds):
            after = stage(before)
        row = row._replace(seconds=time.perf_counter() - start)
        known_valid = stage.input is stage.output and is_unchanged(before, after)
        if not known_valid:
            check_form(after, stage.output)
    except Overtime:
        return row.failing(Problem("run", f"it is still running after {seconds:.0f} seconds"))
    except PassError as error:
        return row.failing(Problem("run", f"it {error}"))
    except Violation as violation:
        return row.failing(Problem("form", str(violation), violation.form))
    problem = None if known_valid else broken_invariant(after, stage.output)
    for promise in stage.reference.promises:
        problem = problem or attempt("promise", promise, before, after)
    return row._replace(program=after).failing(problem)


def is_unchanged(before: Program, after: Any) -> bool:
    """Are they made of the very same parts? A pass may have used up fresh names all the same."""
    names = [name for name in before.field_names if name != "counter"]
    return type(after) is type(before) and all(
        is_same(getattr(before, name), getattr(after, name)) for name in names
    )


def is_same(old: Any, new: Any) -> bool:
    if type(old) is type(new) is VECTOR:
        return len(old) == len(new) and all(map(operator.is_, old, new))
    return old is new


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
