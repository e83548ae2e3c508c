"""Grading a class: results.json for each submission, and grades.csv."""

from __future__ import annotations

import csv
import io
import json
import os
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from driver.errors import WrongCall
from driver.files import make_folder, write_output
from driver.homework.judging.feedback import no_results, plain
from driver.homework.sandbox import landlock
from driver.homework.sandbox.parent import python_path
from driver.homework.syllabus.courses import Course
from driver.homework.syllabus.recording import Recording
from driver.processes import capture, describe_status, scratch_folder
from driver.workers import in_parallel

SHEET = "grades.csv"
MOST_SECONDS = 1_800  # For one submission. Its answers' own limits end it long before.


def grade_class(
    course: Course, milestone: str, folders: Sequence[str], out: Path, jobs: int
) -> None:
    names, recording = names_of(folders), course.recording(milestone)
    for folder in names:
        if (out / names[folder]).resolve() == Path(folder).resolve():
            raise WrongCall("the results would be written into a submission", folder)
    make_folder(out)
    if not landlock.version():
        print("This system has no Landlock: answers can read what their user can.", file=sys.stderr)
    graded: dict[str, dict[str, Any]] = {}
    with scratch_folder() as scratch, scratch_folder() as copies:
        copies.chmod(0o711)  # Each answer's user must reach its own folder there.
        secrets = [*course.secrets, *map(os.path.abspath, [*names, str(out)])]
        path = scratch / "course.json"
        write_output(path, json.dumps({**course.for_grading(milestone), "secrets": secrets}))
        mark_one = partial(mark, path, copies, milestone)
        for folder, outcome in in_parallel(mark_one, names, jobs, "grading"):
            name = names[folder]
            graded[name] = no_results(recording, outcome) if isinstance(outcome, str) else outcome
            make_folder(out / name)
            write_output(out / name / "results.json", json.dumps(graded[name], indent=1) + "\n")
    rows = [row_of(name, graded[name], recording) for name in names.values()]
    write_output(out / SHEET, sheet(rows))
    for row in rows:
        remark = f"near-copy: {row['near_copy']}" if row["near_copy"] else row["note"]
        print(plain(f"{row['name']:<32}{row['score']:>6} / {row['max_score']:<6}{remark}").rstrip())
    print(f"{len(rows)} graded: see {out / SHEET}")


def names_of(folders: Sequence[str]) -> dict[str, str]:
    """A folder's own name. Where that is not enough, as with `*/work`, its parent's comes first."""
    paths = {Path(os.path.abspath(folder)): folder for folder in folders}
    for path, folder in paths.items():
        if not path.exists():
            raise WrongCall("there is no such folder", folder)
    own = [path.name.lower() for path in paths]
    names: dict[str, str] = {}
    taken = {SHEET}  # In lower case, as some file systems compare.
    for path, folder in paths.items():
        is_unique = own.count(path.name.lower()) == 1
        name = wanted = path.name if is_unique else f"{path.parent.name}-{path.name}"
        number = 1
        while name.lower() in taken:
            name = f"{wanted}-{(number := number + 1)}"
        taken.add(name.lower())
        names[folder] = name
    return names


def mark(course: Path, copies: Path, milestone: str, folder: str) -> dict[str, Any] | str:
    """The results, or why there are none."""
    if not os.path.isdir(folder):
        return "it is not a folder"
    marking = [sys.executable, "-m", "driver.homework.grading.marking"]
    ran = capture(
        [*marking, str(course), milestone, os.path.abspath(folder)],
        seconds=MOST_SECONDS,
        env={**os.environ, "PYTHONPATH": python_path(), "TMPDIR": str(copies)},
        cwd=course.parent,  # Python imports from here first, so it must not be a student's.
    )
    if ran.status == 0:
        return dict(json.loads(ran.stdout))
    cause = ran.errors.strip().rpartition("\n")[2][:200]
    return f"the grader {ran.stopped or describe_status(ran.status)} on this submission: {cause}"


def row_of(name: str, results: Mapping[str, Any], recording: Recording) -> dict[str, str]:
    extra = results["extra_data"]
    return {
        "name": name,
        "score": f"{results['score']:g}",
        "max_score": f"{sum(each.weight for each in recording.exercises):g}",
        **{test["name"]: f"{test['score']:g}" for test in results["tests"] if "score" in test},
        "near_copy": " ".join(extra.get("near_copy", [])),
        "note": extra.get("note", ""),
    }


def sheet(rows: Sequence[Mapping[str, str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([list(rows[0]), *(map(as_text, row.values()) for row in rows)])
    return text.getvalue().encode("utf-8-sig", "replace")  # Excel needs the mark to read UTF-8.


def as_text(cell: str) -> str:
    """A spreadsheet takes a cell that starts with one of these for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
