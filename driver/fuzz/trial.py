"""Judging one program: by the checker, and then by an outside compiler if there is one."""

from __future__ import annotations

from typing import NamedTuple

from driver.checker import PASS_SECONDS, Behaviour, check, source_behaviour
from driver.checker.behaviour import compare, difference_of_executable
from driver.checker.form import run_pass
from driver.checker.report import conclusion
from driver.checker.verdicts import EXECUTABLE
from driver.errors import Failure, WrongCall, describe_errors
from driver.fuzz.outside import Refused, run_outside
from driver.fuzz.sample import Sample
from driver.job import Job, from_text
from driver.options import DEFAULT_STEPS, Options
from driver.pipeline import run_stages
from driver.toolchain.running import execute
from driver.watchdog import Overtime, time_limit
from languages.source import CompileError

# These are blamed, like passes, when no pass can be.
FRONT_END, OUTSIDE = "front-end", "outside-compiler"


class Finding(NamedTuple):
    """What came of a trial. It holds no forms, as it travels between processes."""

    culprit: str = ""
    check: str = ""  # The check that it failed.
    inconclusive: bool = False
    explanation: str = ""
    expected: Behaviour | None = None


class Trial(NamedTuple):
    options: Options
    steps: int = DEFAULT_STEPS
    against: str = ""
    quick: bool = False  # Whether to check the passes only if the executable goes wrong.

    def job(self, sample: Sample, until: str | None = None, path: str = "program") -> Job:
        return from_text(sample.text, self.options, until, path)

    def judge(self, sample: Sample, until: str | None = None, path: str = "program") -> Finding:
        job = self.job(sample, until, path)
        if self.quick and self.runs_right(job, sample):
            return self.second_opinion(sample) if self.against else Finding()
        try:
            report = check(job, sample.stdin, steps=self.steps)
        except CompileError as error:
            return Finding(FRONT_END, explanation=describe_errors(error, path, sample.text))
        expected = report.expected and report.expected._replace(form=None)
        if report.failed_pass and report.problem:
            explanation = conclusion(report, job)
            return Finding(report.failed_pass, report.problem.check, False, explanation, expected)
        if report.inconclusive:
            return Finding("", "", True, conclusion(report, job), expected)
        if self.against and not until:
            return self.second_opinion(sample)
        return Finding(expected=expected)

    def runs_right(self, job: Job, sample: Sample) -> bool:
        """Is the executable right? Of the passes, only those that are replaced are checked."""
        if (expected := self.meaning(sample)) is None:
            return False
        program, seconds = job.program, 4 * PASS_SECONDS + len(job.text) / 1_000
        try:
            with time_limit(seconds):
                for stage in job.stages:
                    if not stage.stand_in:
                        program = run_stages([stage], program)
                        continue
                    row = run_pass(stage, program, seconds)
                    if row.problem or not row.program:
                        return False
                    program = row.program
                    if compare(program, row.language, sample.stdin, expected, expected.steps)[1]:
                        return False
            return not difference_of_executable(expected, execute(job, program, sample.stdin))
        except (Failure, CompileError, Overtime):
            return False

    def second_opinion(self, sample: Sample) -> Finding:
        """The checker shows that passes keep the source interpreter's result. Is that right?"""
        try:
            target, ran = run_outside(self.against, sample, self.options)
        except Refused as refusal:
            return Finding(OUTSIDE, "build", False, f"{self.against} refuses it:\n{refusal}")
        ours = self.for_target(target).meaning(sample)
        if ours is None or not (problem := difference_of_executable(ours, ran)):
            return Finding(expected=ours)
        explanation = (
            f"FAILED: {self.against} disagrees: {problem.message}\n"
            f"  ours:   {problem.expected}\n  theirs: {problem.seen}"
        )
        theirs = ours._replace(stdout=ran.stdout, status=ran.shell_status)
        return Finding(OUTSIDE, "behaviour", False, explanation, theirs)

    def for_target(self, target: str) -> Trial:
        return self._replace(options=self.options._replace(target=target, cpu=""))

    def meaning(self, sample: Sample) -> Behaviour | None:
        """What the source does, if it is valid, defined and ends."""
        plain = self._replace(options=self.options._replace(replace=(), skip=(), level=0))
        try:
            behaviour = source_behaviour(plain.job(sample), sample.stdin, self.steps)
        except WrongCall:
            raise
        except (CompileError, Failure):
            return None
        return behaviour._replace(form=None) if behaviour.ending == "exit" else None


def is_pass(culprit: str) -> bool:
    return culprit not in (FRONT_END, OUTSIDE, EXECUTABLE)
