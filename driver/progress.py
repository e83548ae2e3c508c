"""Progress on standard error: a live bar on a terminal, and an occasional line in a log."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LOG_INTERVAL = 10  # Seconds.


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Gives the function to call when one more item is done."""
    if not sys.stderr.isatty():
        done, logged = 0, time.monotonic()

        def advance() -> None:
            nonlocal done, logged
            done += 1
            if time.monotonic() > logged + LOG_INTERVAL:
                logged = time.monotonic()
                print(f"{label}: {done}" + (f" of {total}" if total else ""), file=sys.stderr)

        yield advance
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    with Progress(
        label,
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


@contextmanager
def waiting(message: str) -> Iterator[None]:
    """For one long step: says what it is, then prints a dot every two seconds."""
    finished = threading.Event()

    def tick() -> None:
        while not finished.wait(2):
            print(".", end="", file=sys.stderr, flush=True)

    print(message, end=" ", file=sys.stderr, flush=True)
    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        finished.set()
        ticker.join()
        print(file=sys.stderr)
