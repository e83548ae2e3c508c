"""A time limit on Python code, such as a pass that may never return."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Limits are on CPU time, so that a busy machine changes no verdict. Code that waits, as for a
# child process, gets this many times as long by the clock.
PATIENCE = 6


class Overtime(BaseException):
    """Not an `Exception`, so that the code that it interrupts does not swallow it."""


class Watchdog:
    """One thread that watches every deadline: a signal could only interrupt the main thread."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.lock = threading.Lock()
        self.deadlines: set[tuple[int, float, float]] = set()  # A thread, CPU time, clock time.
        self.thread: threading.Thread | None = None

    def watch(self) -> None:
        while True:
            time.sleep(0.1)
            with self.lock:
                for deadline in list(self.deadlines):
                    worker, cpu_end, clock_end = deadline
                    if time.process_time() > cpu_end or time.monotonic() > clock_end:
                        self.deadlines.remove(deadline)
                        interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                        interrupt(ctypes.c_ulong(worker), ctypes.py_object(Overtime))


watchdog = Watchdog()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=watchdog.reset)  # Its thread is not forked with it.


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises `Overtime` inside the block."""
    cpu_end, clock_end = time.process_time() + seconds, time.monotonic() + PATIENCE * seconds
    deadline = threading.get_ident(), cpu_end, clock_end
    with watchdog.lock:
        watchdog.deadlines.add(deadline)
        if watchdog.thread is None:
            watchdog.thread = threading.Thread(target=watchdog.watch, daemon=True)
            watchdog.thread.start()
    try:
        yield
    finally:
        with watchdog.lock:
            watchdog.deadlines.discard(deadline)
