"""Steps, and the straight runs of them that the engine executes.

A step is a template of Python statements over `frame`, such as `frame[{0}] = {1}(frame[{2}])`,
with values for its holes. At first each step is a closure, which is quick to make. A run that
proves hot is joined into one function, which is quick to call.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from types import TracebackType
from typing import Any

from languages.execution.faults import UNSET, UnsetUse
from languages.kit import Form

Frame = list[Any]
Step = Callable[[Frame], Any]
HOT = 200  # Joining a run costs about as much as it saves over this many turns.


def define(source: str, scope: dict[str, Any]) -> Any:
    scope |= {"UNSET": UNSET, "UnsetUse": UnsetUse}
    exec(source, scope)
    return scope["defined"]


@cache
def step_maker(template: str, holes: int) -> Callable[..., Step]:
    names = [f"hole{number}" for number in range(holes)]
    body = template.format(*names).replace("\n", "\n  ")
    maker = f"def defined({', '.join(names)}):\n def step(frame):\n  {body}\n return step"
    return define(maker, {})  # type: ignore[no-any-return]


def make_step(template: str, values: Sequence[Any]) -> Step:
    return step_maker(template, len(values))(*values)


class Code:
    """Steps that run one after another. The last returns the `Code` to go on with."""

    __slots__ = ("form_of_line", "run", "size", "sources", "steps", "turns")

    def __init__(self) -> None:
        self.sources: list[tuple[Form, str, Sequence[Any]]] = []
        self.steps: list[Step] = []
        self.size = self.turns = 0
        self.form_of_line: list[Form] = []
        self.run: Step = self.run_step_by_step

    def add(self, form: Form, template: str, values: Sequence[Any]) -> None:
        self.sources.append((form, template, values))
        self.size += 1

    def run_step_by_step(self, frame: Frame) -> Any:
        if not self.turns:
            self.steps = [make_step(template, values) for _, template, values in self.sources]
        self.turns += 1
        if self.turns == HOT:
            self.run = self.joined()
        for step in self.steps:
            following = step(frame)
        return following

    def joined(self) -> Step:
        scope: dict[str, Any] = {}

        def spelled(value: Any) -> str:
            if type(value) is int:
                return f"({value})"
            scope[name := f"value{len(scope)}"] = value
            return name

        lines = []
        for form, template, values in self.sources:
            own = template.format(*[spelled(value) for value in values]).split("\n")
            lines += own
            self.form_of_line += [form] * len(own)
        return define("\n ".join(["def defined(frame):", *lines]), scope)  # type: ignore[no-any-return]

    def form_at(self, traceback: TracebackType) -> Form:
        """The form whose step was running, given the traceback from this code's `run` on."""
        if step := traceback.tb_frame.f_locals.get("step"):
            return self.sources[self.steps.index(step)][0]
        return self.form_of_line[traceback.tb_lineno - 2]
