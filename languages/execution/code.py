"""Steps, and the straight runs of them that the engine executes.

A step is a template of Python statements over `frame`, such as `frame[{0}] = {1}(frame[{2}])`,
with values for its holes. At first each step is its template's function, bound to its values,
which is quick to make. A run that proves hot is joined, with the runs that usually follow it, into
one function that is quick to call.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from types import MethodType, TracebackType
from typing import Any

from languages.execution.faults import UNSET, UnsetUse
from languages.execution.world import World
from languages.kit import Form

Frame = list[Any]
Step = Callable[[Frame], Any]
HOT = 2500  # Joining a run, and each that leads to it, costs about as much as this many turns.
LONGEST = 60  # Steps, past which a joined function takes in no more runs.
HEADING = ["def defined(frame):", " while True:"]  # Of a joined function.
# The last line of a step that jumps or branches.
FORK = re.compile(r"return \{(?P<then>\d+)\}( if (?P<test>.*) else \{(?P<otherwise>\d+)\})?")


def define(source: str, scope: dict[str, Any]) -> Any:
    scope |= {"UNSET": UNSET, "UnsetUse": UnsetUse}
    exec(source, scope)
    return scope["defined"]


@cache
def function_of(template: str, holes: int) -> Callable[[Sequence[Any], Frame], Any]:
    names = [f"hole{number}" for number in range(holes)]
    body = template.format(*names).replace("\n", "\n ")
    source = f"def defined(values, frame):\n [{', '.join(names)}] = values\n {body}"
    return define(source, {})  # type: ignore[no-any-return]


def make_step(template: str, values: Sequence[Any]) -> Step:
    return MethodType(function_of(template, len(values)), values)


class Code:
    """Steps that run one after another. The last returns the `Code` to go on with."""

    __slots__ = ("form_of_line", "run", "size", "sources", "steps", "turns", "world")

    def __init__(self, world: World) -> None:
        self.world = world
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
            joiner = Joiner(self)
            self.run, self.form_of_line = joiner.function(), joiner.form_of_line
        for step in self.steps:
            following = step(frame)
        return following

    def form_at(self, traceback: TracebackType) -> Form:
        """The form whose step was running, given the traceback from this code's `run` on."""
        if step := traceback.tb_frame.f_locals.get("step"):
            return self.sources[self.steps.index(step)][0]
        return self.form_of_line[traceback.tb_lineno - 1 - len(HEADING)]


class Joiner:
    def __init__(self, start: Code) -> None:
        self.scope: dict[str, Any] = {"world": start.world}
        self.lines: list[str] = []
        self.form_of_line: list[Form] = []
        self.room = LONGEST
        self.take_in([start], "  ")

    def function(self) -> Step:
        joined: Step = define("\n".join([*HEADING, *self.lines]), self.scope)
        return joined

    def spelled(self, value: Any) -> str:
        if type(value) is int:
            return f"({value})"
        self.scope[name := f"value{len(self.scope)}"] = value
        return name

    def write(self, form: Form, indent: str, *lines: str) -> None:
        self.lines += [indent + line for line in lines]
        self.form_of_line += [form] * len(lines)

    def take_in(self, path: list[Code], indent: str) -> None:
        """Write the last run of a path. The engine counts the steps of only the first."""
        self.room -= path[-1].size
        for form, template, values in path[-1].sources:
            holes = [self.spelled(value) for value in values]
            *lines, last = template.format(*holes).split("\n")
            self.write(form, indent, *lines)
            if fork := FORK.fullmatch(template.rpartition("\n")[2]):
                if fork["test"]:
                    self.write(form, indent, f"if {fork['test'].format(*holes)}:")
                    self.go_on(form, path, values[int(fork["then"])], indent + " ")
                self.go_on(form, path, values[int(fork["otherwise"] or fork["then"])], indent)
            elif last.startswith("return"):
                self.leave(form, path, last, indent)
            else:
                self.write(form, indent, last)

    def go_on(self, form: Form, path: list[Code], to: Code, indent: str) -> None:
        if to.turns > HOT // 8 and to.size <= self.room and to not in path:
            self.take_in([*path, to], indent)
            return
        if to is path[0]:
            turn = sum(code.size for code in path)
            last_start = self.spelled(to.world.step_limit - turn)
            self.write(form, indent, f"if world.steps <= {last_start}:")
            self.write(form, indent, f" world.steps += {turn}; continue")
        self.leave(form, path, f"return {self.spelled(to)}", indent)

    def leave(self, form: Form, path: list[Code], statement: str, indent: str) -> None:
        if uncounted := sum(code.size for code in path[1:]):
            self.write(form, indent, f"world.steps += {uncounted}")
        self.write(form, indent, statement)
