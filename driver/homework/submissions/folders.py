"""Finding the answers in a student's folder, and copying the folder for one run."""

from __future__ import annotations

import os
import re
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from pathlib import Path

from driver.errors import Failure
from driver.homework.submissions.similarity import without_words

MOST_BYTES, MOST_FILES = 256 << 20, 5_000
# Uploads and zip files lose the executable bit, so a program is known by how it starts.
MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
PROGRAM_STARTS = (b"#!", BOM_UTF8 + b"#!", b"\x7fELF", b"MZ", *MACH_O)
SKELETON_LINE = re.compile(r"\s*(r\s*$|@|def |form:|\) ->|match |case |raise NotImplementedError)")
LEFT_OVER = ("~", ".bak", ".orig", ".swp", ".o")


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__pycache__", "__MACOSX")


def root_of(folder: Path, modules: Sequence[str]) -> Path:
    """The folder itself; or if it holds no answer, the nearest one inside that does."""
    level, stages = [folder], {module.partition("/")[0] for module in modules}
    for _ in range(3):
        for candidate in level:
            if any(find_answer(candidate, module) for module in modules):
                is_a_stage = candidate != folder and candidate.name in stages
                return candidate.parent if is_a_stage else candidate
        level = [
            inner
            for outer in level
            for inner in sorted(outer.glob("*"))[:100]
            if inner.is_dir() and not inner.is_symlink() and not is_clutter(inner.name)
            if not (inner / "__init__.py").exists()  # As the kit's own `passes` has.
        ]
    return folder


def find_answer(root: Path, module: str) -> str | None:
    """The path below `root`. A program wins over a `.py` file, which may be the old skeleton."""
    stage, _, name = module.partition("/")
    for folder in (root / stage, root):
        files = [] if folder.is_symlink() and folder != root else sorted(folder.glob("*"))
        named = [f for f in files if f.name.partition(".")[0].replace("-", "_").lower() == name]
        python = [file for file in named if file.suffix.lower() == ".py" and file.is_file()]
        for file in [*filter(is_program, named), *python]:
            return file.relative_to(root).as_posix()
    return None


def is_program(file: Path) -> bool:
    if ".py" in file.name.lower() or file.name.endswith(LEFT_OVER) or not file.is_file():
        return False
    with open(file, "rb") as opened:
        return opened.read(5).startswith(PROGRAM_STARTS)


def is_skeleton(file: Path) -> bool:
    """Has nothing been added to it but comments and imports?"""
    with open(file, encoding="utf-8-sig", errors="replace") as opened:
        text = opened.read(200_000)
    lines = [line for line in without_words(text).splitlines() if line.strip()]
    return "is not written yet" in text and all(SKELETON_LINE.match(line) for line in lines)


def files_in(root: Path) -> Iterator[Path]:
    """Files and links, which are never followed. Raises `Failure` if there are too many."""
    count = size = 0
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        for path in (Path(folder, name) for name in [*folders, *sorted(names)]):
            count, size = count + 1, size + path.lstat().st_size
            if count > MOST_FILES or size > MOST_BYTES:
                limits = f"{MOST_FILES:,} files or {MOST_BYTES >> 20} MiB"
                raise Failure(f"a submission may not hold more than {limits}", str(root))
            if path.is_symlink() or path.is_file():
                yield path


def copy_submission(root: Path, copy: Path) -> None:
    for file in files_in(root):
        twin = copy / file.relative_to(root)
        twin.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, twin, follow_symlinks=False)
        if not twin.is_symlink():
            twin.chmod(0o755)


def python_code(root: Path) -> Iterator[str]:
    for file in files_in(root):
        if file.suffix.lower() in (".py", "") and not file.is_symlink():
            with open(file, encoding="utf-8-sig", errors="replace") as opened:
                yield opened.read(200_000)
