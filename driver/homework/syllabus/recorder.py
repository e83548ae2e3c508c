"""Running the reference passes on a milestone's programs, to make its recording."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from driver.cases import Case, find_programs
from driver.checker.behaviour import observe
from driver.dumps import dump
from driver.errors import Failure, WrongCall, place
from driver.files import read_text
from driver.homework.syllabus.goals import Goal
from driver.homework.syllabus.milestones import Milestone, check_choice
from driver.homework.syllabus.recording import Exercise, Recording, Sample, Trial, mentions
from driver.job import Job, from_text
from driver.options import DEFAULT_STEPS, Options
from driver.pipeline import Stage, run_stages, through
from languages.kit import Form, Language, Program, descendants, remembered
from languages.source import CompileError


class Step(NamedTuple):
    """A reference pass at work. It has no `after` if it rejects the program."""

    stage: Stage
    before: Program
    after: Program | None


def record(milestone: Milestone, withheld: Sequence[str]) -> Recording:
    forms: dict[str, set[str]] = {stage.name: set() for stage in milestone.assigned}
    samples = [
        sample_of(case, hidden, variant, remark, forms)
        for hidden, paths in ((False, milestone.programs), (True, milestone.hidden))
        for case in find_programs(paths)
        for remark, variant in milestone.variants.items()
    ]
    if repeated := [name for name, n in Counter(s.name for s in samples).items() if n > 1]:
        raise WrongCall(f"two programs are named {repeated[0]}", f"milestone {milestone.name}")
    samples = sorted([s for s in samples if s.trials], key=lambda s: (len(s.text), s.name))
    exercises: list[Exercise] = []
    for stage, bridge in zip(milestone.assigned, bridges(milestone), strict=True):
        check_worth_setting(stage.name, samples, milestone)
        is_open = exercises and not any(each.module in withheld for each in bridge)
        weight, goal = milestone.weights.get(stage.name, 10), milestone.goals.get(stage.name)
        names = [each.name for each in bridge] if is_open else None
        exercises.append(
            Exercise(stage.name, stage.module, weight, goal, sorted(forms[stage.name]), names)
        )
    return Recording(
        *(milestone.name, milestone.lang, milestone.target, milestone.level),
        [stage.name for stage in milestone.stages],
        *(milestone.seconds, milestone.megabytes, exercises, samples),
    )


def bridges(milestone: Milestone) -> Iterator[list[Stage]]:
    """For each assigned pass, those that run between it and the one before."""
    between: list[Stage] = []
    assigned = milestone.assigned
    for stage in milestone.stages:
        if stage in assigned:
            yield between
            between = []
        else:
            between.append(stage)


def check_worth_setting(name: str, samples: Sequence[Sample], milestone: Milestone) -> None:
    trials = [s.trials[name] for s in samples if name in s.trials and not s.hidden]
    if not any(s.valid and not s.hidden and name in s.trials for s in samples):
        raise WrongCall(f"{name} has no valid, visible program", f"milestone {milestone.name}")
    if not any(trial.changes for trial in trials):
        raise WrongCall(
            f"{name} has nothing to do on any visible program, so doing nothing would pass",
            f"milestone {milestone.name}",
        )


def steps_of(job: Job, milestone: Milestone) -> Iterator[Step]:
    """The reference passes on one program, as far as the last one that is assigned."""
    program = job.program
    for stage in through(milestone.stages, milestone.assigned[-1].name):
        try:
            after = run_stages([stage], program)
        except CompileError:
            yield Step(stage, program, None)
            raise
        yield Step(stage, program, after)
        program = after


def sample_of(
    case: Case, hidden: bool, milestone: Milestone, remark: str, forms: dict[str, set[str]]
) -> Sample:
    """Adds to `forms` those that each assigned pass meets."""
    path, name = str(case.program), f"{case.program.parent.name}/{case.program.name}{remark}"
    name = f"hidden/{name}" if hidden else name
    options = Options(milestone.lang, milestone.target, milestone.level)
    job = from_text(read_text(path), options, path=name)
    sample = Sample(name, job.text, case.stdin.decode("latin-1"), hidden, {})
    steps: list[Step] = []
    with job._replace(path=path).diagnosing():
        try:
            steps.extend(steps_of(job, milestone))
        except CompileError as error:
            phrase = read_text(file).strip() if (file := case.beside(".err")) else None
            if phrase is None or not mentions(error, phrase):
                raise
            sample = sample._replace(valid=False, message=phrase)
    if parsed := steps[0].after:
        check_forms(parsed, steps[0].stage, milestone, path)
    if parsed and sample.valid:
        meaning = observe(parsed, steps[0].stage.output, case.stdin, DEFAULT_STEPS)
        if meaning.ending != "exit":
            raise Failure(f"a milestone's program must run to its end: {meaning.message}", path)
        sample = sample.behaving(meaning)
    trials = {}
    for previous, step in zip(["", *(s.stage.name for s in steps)], steps, strict=False):
        if step.stage.name in milestone.passes and (sample.valid or step.after is None):
            forms[step.stage.name].update(type(form).__name__ for form in forms_in(step.before))
            trial = Trial(dump(job, previous, step.stage.input, step.before))
            goal = milestone.goals.get(step.stage.name)
            trials[step.stage.name] = measured(trial, step, goal, case.stdin)
    return sample._replace(trials=trials)


def measured(trial: Trial, step: Step, goal: Goal | None, stdin: bytes) -> Trial:
    if step.after is None:
        return trial
    programs = (step.before, step.after)
    steps = [
        steps_in(step.before, step.stage.input, stdin),
        steps_in(step.after, step.stage.output, stdin),
    ]
    trial = trial._replace(steps=steps, changes=step.before != step.after)
    try:
        return trial._replace(counts=list(map(goal.measured, programs, steps))) if goal else trial
    except AttributeError:
        raise WrongCall(f"the goal of {step.stage.name} is not one for its languages") from None


def steps_in(program: Program, language: Language, stdin: bytes) -> int:
    counts = step_counts(program)
    if (key := language.interpreter) and key not in counts:
        counts[key] = observe(program, language, stdin, 100 * DEFAULT_STEPS).steps
    return counts[key] if key else 0


@remembered
def step_counts(program: Program) -> dict[str, int]:
    """Noted on the program by interpreter, as one pass's output is often the next one's input."""
    return {}


def check_forms(program: Program, parse: Stage, milestone: Milestone, path: str) -> None:
    """A program may use only the forms that students were told of."""
    known = [form.__name__ for form in parse.output.forms]
    for name in milestone.forms:
        check_choice(name, known, "form", f"milestone {milestone.name}")
    for form in forms_in(program)[1:] if milestone.forms else ():
        if (name := type(form).__name__) not in milestone.forms:
            message = f"{name} is not among the forms of the milestone {milestone.name}"
            raise Failure(message, place(form.at, path))


def forms_in(program: Program) -> list[Form]:
    return [each for each in descendants(program) if isinstance(each, Form)]
