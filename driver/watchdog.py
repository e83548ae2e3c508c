"""A time limit on Python code, such as a pass that may never return."""

from __future__ import annotations

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Limits are on CPU time, so that a busy machine changes no verdict. Code that waits, as for a
# child process, gets this many times as long by the clock.
PATIENCE = 6


class Overtime(BaseException):
    """Not an `Exception`, so that the code that it interrupts does not swallow it."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises `Overtime` inside the block. A signal could only interrupt the main thread."""
    worker, finished = ctypes.c_ulong(threading.get_ident()), threading.Event()
    cpu_end, clock_end = time.process_time() + seconds, time.monotonic() + PATIENCE * seconds

    def watch() -> None:
        while not finished.wait(0.1):
            if time.process_time() > cpu_end or time.monotonic() > clock_end:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, ctypes.py_object(Overtime))
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
