"""Programs that no answer has seen before, so that a table of known outputs is of no use.

A kit has no reference pass to make new inputs with, so these are made by editing recorded ones:
fresh names get other numbers, and the literal 777 gets another value. The input's own interpreter
then says what the edited program must do.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from driver.checker.behaviour import observe
from driver.dumps import parse_dump, program_in
from driver.homework.recording import Sample
from driver.options import DEFAULT_STEPS
from driver.pipeline import Stage

WILD = 777  # Doubled by a tag, it still fits any target's immediates.
LITERAL = re.compile(rf'(?<="value": )({WILD}|{2 * WILD})(?=[,}}])')
NUMBERED = re.compile(r'(?<=\w\.)\d+(?=")|(?<="counter": )\d+')


def variations(samples: Sequence[Sample], stage: Stage, seed: int) -> list[Sample]:
    """One valid program and one invalid one, if there are such."""
    found = []
    for valid in (True, False):
        kind = [sample for sample in samples if sample.valid == valid]
        wild = [sample for sample in kind if LITERAL.search(sample.trials[stage.name].dump)]
        found += [vary(sample, stage, seed) for sample in (wild or kind)[-1:]]
    return list(filter(None, found))


def vary(sample: Sample, stage: Stage, seed: int) -> Sample | None:
    if not stage.input.interpreter:
        return None
    trial, value = sample.trials[stage.name], WILD + 1 + seed % 211
    header, key, program = trial.dump.partition('"program": ')
    program = LITERAL.sub(lambda found: str(int(found[0]) // WILD * value), program)
    program = NUMBERED.sub(lambda found: str(int(found[0]) + 1 + seed % 89), program)
    trial = trial._replace(dump=header + key + program)
    sample = sample._replace(
        name=f"{sample.name} (varied)",
        text=re.sub(rf"\b{WILD}\b", str(value), sample.text),
        trials={stage.name: trial},
    )
    if not sample.valid:
        return sample
    before, stdin = program_in(parse_dump(trial.dump), stage.input), sample.stdin.encode("latin-1")
    seen = observe(before, stage.input, stdin, DEFAULT_STEPS + trial.steps[0])
    stdout = seen.stdout.decode("latin-1")
    varied = sample._replace(stdout=stdout, status=seen.status, message=seen.message)
    return varied if seen.ending == "exit" else None
