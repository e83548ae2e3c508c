"""A job: a program, and the passes that it has still to go through."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from driver.errors import Rejection, WrongCall, describe_errors
from driver.files import read_text
from driver.options import Options, default_target, lang_of
from driver.pipeline import Stage, pipeline, position, run_stages, without
from languages.kit import Language, Program
from languages.source import CompileError, Source, Text


class Job(NamedTuple):
    path: str  # The source file, which positions refer to.
    text: str
    options: Options  # With `lang`, `target` and `level` settled.
    program: Program
    language: Language
    after: str  # The pass that made `program`; "" for a source.
    stages: Sequence[Stage]
    complete: bool = True  # False under `--until`, when nothing is linked.

    @property
    def final_language(self) -> Language:
        return self.stages[-1].output if self.stages else self.language

    @property
    def inputs(self) -> list[str]:
        """The files that no output may replace."""
        return [self.path, *(path for _, path in self.options.replace)]

    def run(self) -> Any:
        """The program after the last stage."""
        return run_stages(self.stages, self.program)

    def replacing(self, name: str, stand_in: Callable[[Any], Any]) -> Job:
        """The same job, with a function from program to program in place of a pass."""
        position(self.stages, name)
        stages = [s._replace(stand_in=stand_in) if s.answers_to(name) else s for s in self.stages]
        return self._replace(stages=stages)

    @contextmanager
    def diagnosing(self) -> Iterator[None]:
        """Turns a `CompileError` into a `Rejection`."""
        try:
            yield
        except CompileError as error:
            raise Rejection(describe_errors(error, self.path, self.text)) from None


def load(path: str, options: Options, until: str | None = None) -> Job:
    """The job for a source file or a JSON dump."""
    if path.lower().endswith(".json"):
        from driver.dumps import resume

        return arrange(resume(path, options), until)
    text = read_text(path)
    return from_text(text, options._replace(lang=options.lang or lang_of(path, text)), until, path)


def from_text(text: str, options: Options, until: str | None = None, path: str = "program") -> Job:
    """The job for a program in `options.lang`."""
    target, level = options.target or default_target(), options.level or 0
    options = options._replace(target=target, level=level)
    source = Source(path, text, options.lang, options.flags, target=target, cpu=options.cpu)
    return arrange(Job(path, text, options, source, Text, "", pipeline(options.lang, level)), until)


def arrange(job: Job, until: str | None) -> Job:
    """Apply `--replace`, `--skip` and `--until` to a job whose stages are a whole pipeline."""
    whole = job.stages
    start = position(whole, job.after) + 1 if job.after else 0
    end = position(whole, until) + 1 if until else len(whole)
    if end < start:
        raise WrongCall(f"the dump is from after {job.after}, which is past {until}")
    for name in job.options.skip:
        position(whole, name)
    if job.options.replace:
        from driver.replacement import with_replacements

        job = with_replacements(job)
    wanted = {stage.name for stage in whole[start:end]}
    stages = [stage for stage in without(job.stages, job.options.skip) if stage.name in wanted]
    return job._replace(stages=stages, complete=not until)


def reject_if_invalid(job: Job) -> None:
    """Raise the static errors that the front end finds, even in passes that the job leaves out."""
    whole = pipeline(job.options.lang, 0)
    front_end = [stage for stage in whole if stage.in_front_end]
    names = ["", *(stage.name for stage in front_end)]
    if job.after in names:
        run_stages(front_end[names.index(job.after) :], job.program)
