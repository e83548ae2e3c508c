"""Room to recurse. Passes follow a program's nesting, which Python's default stack cannot."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

NESTING_LIMIT = 5_000  # Parsers refuse programs nested deeper than this.
STACK_BYTES = 255 << 20  # The most that Windows gives a thread.
FRAME_LIMIT = 400_000 if sys.version_info < (3, 11) else 5_000_000  # 3.10's frames use the stack.


def with_deep_stack(work: Callable[[], T]) -> T:
    """Call `work`, letting it recurse deeply."""
    sys.setrecursionlimit(FRAME_LIMIT)
    if sys.version_info >= (3, 11):
        return work()  # Calls between Python functions no longer use the C stack.
    results: list[T] = []
    failures: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as failure:
            failures.append(failure)

    threading.stack_size(STACK_BYTES)
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    threading.stack_size(0)
    thread.join()
    if failures:
        raise failures[0]
    return results[0]
