"""`interpret --trace`: a line on standard error for each step, with what it changed.

5 | movl %edi, 4(%rsp)                  [0x4010004] = 10
5 | addl $2, %edi                       rdi = 12
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from languages.blocks.forms import Function
from languages.execution.memory import Memory
from languages.kit import Form, Language
from languages.machine.forms import Procedure

WIDTH, MOST_CHANGES = 56, 8


class Trace:
    def __init__(self, language: Language, memory: Memory) -> None:
        self.language = language
        self.shown: dict[int, tuple[Form, str]] = {}  # Holding a form keeps its id its own.
        self.last: Form | None = None
        self.stored: dict[str, Any] = {}
        for kind, store in memory.store.items():
            memory.store[kind] = partial(self.store, store)

    def store(self, store: Callable[[int, Any], None], address: int, value: Any) -> None:
        store(address, value)
        if self.last is not None:  # Before the first step, the loader is at work.
            self.stored[f"[{address:#x}]"] = value

    def __call__(self, form: Form, changed: dict[str, Any]) -> None:
        changes = [f"{name} = {value}" for name, value in (changed | self.stored).items()]
        self.stored.clear()
        if changes or form is not self.last:  # One form may take several steps.
            changes.sort(key=lambda change: change.endswith("unset"))
            listed = changes[:MOST_CHANGES] + ["..."] * (len(changes) > MOST_CHANGES)
            sys.stdout.flush()
            print(f"{self.heading(form)} {', '.join(listed)}".rstrip(), file=sys.stderr)
        self.last = form

    def heading(self, form: Form) -> str:
        if id(form) not in self.shown:
            if isinstance(form, Function | Procedure):
                text = f"enter {form.name}"
            else:
                text = self.language.show(form)
            text = " ".join(text.split())
            text = text if len(text) <= WIDTH else text[: WIDTH - 3] + "..."
            self.shown[id(form)] = form, f"{form.at.line if form.at else '':>5} | {text:<{WIDTH}}"
        return self.shown[id(form)][1]
