"""Every output is right; but has the pass done its work?"""

from __future__ import annotations

from collections.abc import Sequence

from driver.checker.verdicts import Problem
from driver.homework.judging.marks import Attempt
from driver.homework.judging.variations import (
    OPAQUE,
    REPLAYS,
    VARIED,
    WILD,
    follows_edit,
)
from driver.homework.syllabus.goals import Goal
from driver.homework.syllabus.recording import Exercise, Sample
from driver.pipeline import Stage

# A program that takes less than this share of the steps has been run by the pass, not compiled.
FEWEST_STEPS = 0.25


def replayed(
    attempts: Sequence[Attempt], varied: Sequence[Sample], stage: Stage, seed: int
) -> Attempt | None:
    """A program whose output does not follow an edit to the number that stands for its input."""
    twins = {sample.name: sample for sample in varied if sample.valid}
    for attempt in attempts:
        twin, output = twins.get(attempt.sample.name + VARIED), attempt.row.program
        is_opaque = attempt.sample.text.count(OPAQUE) == attempt.sample.text.count(str(WILD)) > 0
        if twin and output and is_opaque and (problem := follows_edit(output, twin, stage, seed)):
            return attempt._replace(row=attempt.row.failing(problem))
    return None


def counts_of(attempts: Sequence[Attempt], goal: Goal) -> list[int]:
    return [goal.measured(a.row.program, a.row.steps or 0) for a in attempts if a.sample.valid]


def shirked(attempts: Sequence[Attempt], exercise: Exercise) -> Attempt | None:
    """The smallest program on which the pass changes nothing, saves too much or misses its goal."""
    attempts = [attempt for attempt in attempts if attempt.sample.valid]
    trials = [attempt.sample.trials[exercise.name] for attempt in attempts]
    steps = [attempt.row.steps or 0 for attempt in attempts]

    def blame(shows: list[bool], message: str, expected: str, seen: str) -> Attempt:
        attempt = attempts[shows.index(True) if any(shows) else 0]
        problem = Problem("work", message, None, expected, seen)
        return attempt._replace(row=attempt.row.failing(problem))

    idle = [t.changes and a.row.program == a.before for a, t in zip(attempts, trials, strict=True)]
    # A few hidden programs may be ones on which a fair method finds nothing.
    if any(idle) and idle == [t.changes for t in trials] and not attempts[0].sample.hidden:
        return blame(idle, "it returns every program as it was", "a change", "none")
    fewest = [FEWEST_STEPS * min(trial.steps) for trial in trials]
    if sum(steps) < sum(fewest):
        return blame(
            [seen < least for seen, least in zip(steps, fewest, strict=True)],
            REPLAYS,
            f"{sum(fewest):,.0f} steps or more, over all the programs",
            f"{sum(steps):,}",
        )
    if goal := exercise.goal:
        counts = counts_of(attempts, goal)
        before, reference = (sum(trial.counts[side] for trial in trials) for side in (0, 1))
        if sum(counts) > (most := goal.most_allowed(before, reference)):
            return blame(
                [n > goal.most_allowed(*t.counts) for n, t in zip(counts, trials, strict=True)],
                f"its outputs are right, but have too many {goal.counts}",
                f"at most {most:,} over all the programs (the inputs have {before:,})",
                f"{sum(counts):,}",
            )
    return None
