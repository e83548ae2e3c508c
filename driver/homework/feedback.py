"""Marks as a student reads them, and as Gradescope does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from driver.checker.report import explain, printed, quoted
from driver.homework.judging import Attempt, Mark
from driver.homework.recording import Recording
from driver.job import Job

MOST_LINES = 40


def total(marks: Sequence[Mark]) -> tuple[float, float]:
    return sum(mark.score for mark in marks), sum(mark.exercise.weight for mark in marks)


def headline(mark: Mark, recording: Recording) -> str:
    if mark.answer is None:
        return f"missing: there is no {mark.exercise.module}.py, nor a program of that name"
    if not mark.is_started:
        return f"not started: {plain(mark.answer)} is still the skeleton"
    if mark.failure is None:
        if goal := mark.exercise.goal:
            work = f"{mark.measured} {goal.counts}, of at most {recording.bar(mark.exercise)}"
            return f"ok on {mark.held} inputs; {work}"
        return f"ok on {mark.held} inputs"
    return "FAILED on " + ("a hidden program" if is_hidden(mark) else mark.failure.sample.name)


def is_hidden(mark: Mark) -> bool:
    return mark.failure is not None and mark.failure.sample.hidden


def account(mark: Mark, recording: Recording, most: int = MOST_LINES) -> str:
    """The failure, with the program, the pass's input and its output."""
    attempt: Attempt | None = mark.failure
    if attempt is None or not mark.is_started:
        return ""
    sample, stage = attempt.sample, recording.stage(mark.exercise.name)
    job: Job = recording.job(sample)
    maker = f", as your {attempt.after_pass} left it" if attempt.after_pass else ""
    parts = {
        f"the program, {sample.name}": sample.text.splitlines(),
        "its standard input": sample.stdin.splitlines(),
        f"the pass's input{maker}": printed(attempt.before, stage.input),
        "the pass's output": printed(attempt.row.program, stage.output)
        if attempt.row.program
        else [],
        "what the pass printed": attempt.printed.splitlines(),
    }
    if parts[f"the pass's input{maker}"] == sample.text.splitlines():
        del parts[f"the pass's input{maker}"]
    sections = [f"  {title}:\n{quoted(lines, most)}" for title, lines in parts.items() if lines]
    return plain("\n".join([explain(attempt.row, job)[:6000], *sections]))


def plain(text: str) -> str:
    """An answer's own words may not steer a terminal."""
    return "".join(each if each.isprintable() or each in "\n\t" else "?" for each in text)


def as_text(marks: Sequence[Mark], recording: Recording, most: int = MOST_LINES) -> str:
    failures = [
        account(mark, recording, most) + "\n" for mark in marks if mark.failure and mark.is_started
    ]
    rows = [
        f"{m.exercise.name:<24}{m.score:>4g} / {m.exercise.weight:<4g} {headline(m, recording)}"
        for m in marks
    ]
    return "\n".join(
        [*failures, *rows, "{}: {:g} of {:g} marks".format(recording.name, *total(marks))]
    )


def as_results(marks: Sequence[Mark], recording: Recording) -> dict[str, Any]:
    """Gradescope's results.json. What went wrong on a hidden program is in a hidden test."""
    tests, secrets = [], []
    for number, mark in enumerate(marks, 1):
        details = account(mark, recording)
        test = {
            "name": mark.exercise.name,
            "number": str(number),
            "status": "passed" if mark.passed else "failed",
            "output": details if details and not is_hidden(mark) else headline(mark, recording),
        }
        tests.append({**test, "score": mark.score, "max_score": mark.exercise.weight})
        if is_hidden(mark):
            name = f"{mark.exercise.name}: the hidden program"
            secrets.append({**test, "name": name, "output": details, "visibility": "hidden"})
    return results(tests + secrets, "{:g} of {:g} marks".format(*total(marks)))


def no_results(recording: Recording, reason: str) -> dict[str, Any]:
    tests = [
        {
            "name": e.name,
            "status": "failed",
            "output": plain(reason),
            "score": 0,
            "max_score": e.weight,
        }
        for e in recording.exercises
    ]
    return {**results(tests, plain(reason)), "extra_data": {"note": plain(reason)}}


def results(tests: list[dict[str, Any]], output: str) -> dict[str, Any]:
    return {
        "score": sum(test.get("score", 0) for test in tests),
        "output": output,
        "output_format": "text",  # The default would render a student's HTML.
        "tests": tests,
    }
