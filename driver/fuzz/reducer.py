"""Shrinking a program for as long as it stays interesting."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator
from itertools import islice

from driver.checker import PASS_SECONDS, check
from driver.errors import Failure
from driver.fuzz.edits import COARSE, FINE, FINEST, Edit, apply
from driver.fuzz.sample import Sample
from driver.fuzz.trial import OUTSIDE, Finding, Trial, is_pass
from driver.job import Job
from driver.pipeline import run_stages
from driver.watchdog import Overtime, time_limit
from languages.source import CompileError


def size(text: str) -> tuple[int, int]:
    return text.count("\n"), len("".join(text.split()))


def tidy(text: str) -> str:
    """Drops the blank lines that edits leave, and indents by braces."""
    lines, depth = [], 0
    for line in filter(str.strip, text.split("\n")):
        if ";" in text:
            line = "  " * (depth - line.lstrip().startswith("}")) + line.lstrip()
            depth += line.count("{") - line.count("}")
        lines.append(line.rstrip() + "\n")
    return re.sub(r"\{\s+\}", "{}", "".join(lines))


def shrink(text: str, is_interesting: Callable[[str], bool], seconds: float) -> Iterator[str]:
    """Ever smaller interesting texts, until no edit gives another or time is up."""
    deadline, tried = time.monotonic() + seconds, {text}

    def sweep(edits: Callable[[str], Iterator[Edit]]) -> Iterator[str]:
        nonlocal text
        failures, waiting = 0, edits(text)
        while (edit := next(waiting, None)) is not None and time.monotonic() < deadline:
            candidate = tidy(apply(edit, text))
            is_new = candidate not in tried and size(candidate) < size(text)
            tried.add(candidate)
            if is_new and is_interesting(candidate):
                yield (text := candidate)
                # Go on from about here: the edits before this one have only just failed.
                waiting = islice(edits(text), max(0, failures - 1), None)
            else:
                failures += 1

    tiers, tier = [COARSE, FINE, FINEST], 0
    while tier < len(tiers):
        before = text
        for edits in tiers[tier]:
            yield from sweep(edits)
        tier = tier + 1 if text == before else 0


def reduce(trial: Trial, sample: Sample, finding: Finding, seconds: float) -> Iterator[Sample]:
    """Ever smaller programs on which the same pass fails the same check, and is first to."""
    until = finding.culprit if is_pass(finding.culprit) else None
    is_defined = finding.expected is not None and finding.expected.ending == "exit"
    if finding.expected and is_defined:  # So that an edit that makes a loop endless costs little.
        trial = trial._replace(steps=2 * finding.expected.steps + 2_000)

    def is_interesting(text: str, stdin: bytes = sample.stdin) -> bool:
        candidate = Sample(text, stdin)
        if is_defined and trial.meaning(candidate) is None:
            return False
        if finding.culprit == OUTSIDE:
            found = trial.second_opinion(candidate)
        elif until and is_defined and holds_alone(trial.job(candidate, until), stdin):
            return False
        else:
            found = trial.judge(candidate, until)
        return (found.culprit, found.check) == (finding.culprit, finding.check)

    text = sample.text
    for smaller in shrink(text, is_interesting, seconds):
        yield Sample(text := smaller, sample.stdin)
    if sample.stdin and is_interesting(text, b""):
        yield Sample(text)


def holds_alone(job: Job, stdin: bytes) -> bool:
    """Check the job's last pass only. Most candidates end here, at a small part of the cost."""
    if len(job.stages) < 2:
        return False
    *earlier, last = job.stages
    try:
        with time_limit(PASS_SECONDS):
            program = run_stages(earlier, job.program)
    except (Failure, CompileError, Overtime):
        return False
    rest = job._replace(program=program, language=last.input, after=earlier[-1].name, stages=[last])
    return check(rest, stdin, executable=False).ok
