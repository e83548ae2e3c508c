"""Reading what users give us, and writing results whole or not at all."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from driver.errors import Failure, Rejection, WrongCall

SOURCE_LIMIT = 16 << 20
DUMP_LIMIT = 1 << 30


def read_bytes(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise WrongCall(f"cannot read it: {error.strerror}", str(path)) from None


def read_text(path: str | Path, limit: int = SOURCE_LIMIT) -> str:
    """Lines end in `\\n`. A byte that is not UTF-8 is kept, as a lone surrogate."""
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            too_large = os.fstat(file.fileno()).st_size > limit
            text = "" if too_large else file.read(limit + 1)
    except OSError as error:
        raise WrongCall(f"cannot read it: {error.strerror}", str(path)) from None
    if too_large or len(text) > limit:
        raise Failure(f"the file is larger than the limit of {limit >> 20} MiB", str(path))
    if "\0" in text:
        raise Failure("the file is binary, not UTF-8 text: it holds a zero byte", str(path))
    if not text or text.isspace():
        raise Rejection(f"{path}:1:1: error: parse error: the file is empty")
    return text


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def protect_inputs(output: str | Path, inputs: Iterable[str | Path]) -> None:
    for input in inputs:
        if os.path.isfile(output) and os.path.exists(input) and os.path.samefile(output, input):
            raise WrongCall("the output would overwrite an input", str(output))


def write_output(path: str | Path, content: str | bytes, *, executable: bool = False) -> None:
    """Write a file, or standard output for "-". Nobody ever sees a part of the file."""
    data = encode(content) if isinstance(content, str) else content
    if path == "-":
        sys.stdout.buffer.write(data)
        return
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # A device or a pipe must be written, not replaced.
        else:
            replace_file(Path(os.path.realpath(path)), data, 0o777 if executable else 0o666)
    except OSError as error:
        raise WrongCall(f"cannot write it: {error.strerror}", str(path)) from None


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WrongCall(f"cannot make this folder: {error.strerror}", str(folder)) from None


def replace_file(path: Path, data: bytes, mode: int) -> None:
    draft = path.with_name(f".tinypass-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
