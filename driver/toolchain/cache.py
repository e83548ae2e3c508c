"""Things that are slow to build and the same for every program: libc, and our runtimes."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from platformdirs import user_cache_path

from driver.errors import Failure
from driver.processes import scratch_folder


def cached(name: str, ingredients: Iterable[str | bytes], make: Callable[[Path], None]) -> Path:
    """The folder that `make` fills, built only if these ingredients have not been seen before.

    It appears by one rename, so runs in parallel never see a part of it. The first to finish wins.
    """
    root = Path(os.environ.get("TINYPASS_CACHE") or user_cache_path("tinypass")).absolute()
    digest = hashlib.sha256(repr(list(ingredients)).encode()).hexdigest()[:16]
    entry = root / f"{name}-{digest}"
    if not entry.is_dir():
        try:
            root.mkdir(parents=True, exist_ok=True)
            with scratch_folder(inside=root) as scratch:
                (draft := scratch / "entry").mkdir()
                make(draft)
                draft.rename(entry)
        except OSError as error:
            if not entry.is_dir():
                message = f"cannot write the cache: {error.strerror}; set TINYPASS_CACHE to move it"
                raise Failure(message, str(root)) from None
    return entry


def fingerprint(program: str) -> str:
    """Changes when a tool is upgraded."""
    return f"{os.path.basename(program)} {os.stat(program).st_size}"
