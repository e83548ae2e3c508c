"""Saving a failure as a case, and the commands that go on from there."""

from __future__ import annotations

import shlex
from pathlib import Path

from driver import options
from driver.cases import transcript
from driver.files import write_output
from driver.fuzz.sample import Sample
from driver.fuzz.trial import Finding, Trial


def case_files(path: Path) -> list[Path]:
    stem = path.name[: -len(options.suffix_of(path.name) or path.suffix) or None]
    return [path, path.with_name(f"{stem}.in"), path.with_name(f"{stem}.out")]


def save(path: Path, sample: Sample, finding: Finding) -> None:
    """Write a case that `driver test` can run."""
    _, input, output = case_files(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_output(path, sample.text)
    if sample.stdin or input.exists():
        write_output(input, sample.stdin)
    if finding.expected and finding.expected.ending == "exit":
        write_output(output, transcript(finding.expected.stdout, finding.expected.status))


def command_line(command: str, path: Path, sample: Sample, trial: Trial) -> str:
    given = trial.options
    words = ["driver", command, str(path), "--target", given.target, f"-O{given.level}"]
    pairs = [
        ("--input", str(case_files(path)[1]) if sample.stdin and command == "check" else ""),
        ("--against", trial.against if command == "reduce" else ""),
        ("--cpu", given.cpu),
        ("--cc", given.cc),
        ("--runner", given.runner),
        *[("--skip", name) for name in given.skip],
        *[("--replace", "=".join(pair)) for pair in given.replace],
    ]
    return shlex.join([*words, *(word for pair in pairs if pair[1] for word in pair), *given.flags])
