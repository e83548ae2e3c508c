"""The loop that runs every interpreter's program.

An interpreter gives each form its meaning once, by adding steps to a `Routine`: closures that
read and write the cells of a frame. The engine then runs those, counts them and stops at the
limit. The program's loops and calls use the engine's stack, not Python's.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from languages.execution.faults import UNSET, Exhausted, Fault, StepLimit, Stop, UnsetUse
from languages.execution.world import World
from languages.kit import Form

Frame = list[Any]
Cell = int  # An index into a frame.
Step = Callable[[Frame], Any]
CALL_DEPTH_LIMIT = 400_000


class Code:
    """Steps that run one after another; the last returns the `Code` to go on with."""

    __slots__ = ("forms", "steps")

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.forms: list[Form] = []


class Engine:
    def __init__(self, world: World) -> None:
        self.world = world
        self.frame: Frame = []
        # For each caller: its frame, where it goes on, the result's cell, and the stack pointer.
        self.callers: list[tuple[Frame, Code | None, Cell | None, int]] = []
        self.result: Any = None

    def run(self, routine: Routine, args: Sequence[Any] = ()) -> Any:
        """Call a routine, and return its result."""
        self.callers.append((self.frame, None, None, self.world.memory.stack_pointer))
        code: Code | None = self.enter(routine, args)
        world, limit, count = self.world, self.world.step_limit, self.world.steps
        try:
            while code is not None:
                frame, running = self.frame, code
                for step in running.steps:
                    code = step(frame)
                count += len(running.steps)
                if count > limit:
                    raise StepLimit(f"still running after {limit:,.0f} steps")
        except Stop as stop:
            stop.form = stop.form or running.forms[running.steps.index(step)]
            raise
        finally:
            world.steps = count
        return self.result

    def enter(self, routine: Routine, args: Sequence[Any]) -> Code:
        if routine.translate is not None:
            routine.prepare()
        if len(args) != len(routine.parameters):
            raise Fault(
                f"{routine.name} takes {len(routine.parameters)} arguments, not {len(args)}"
            )
        frame = self.frame = routine.cells.copy()
        for cell, value in zip(routine.parameters, args, strict=False):
            frame[cell] = value
        return routine.entry

    def call(self, routine: Routine, args: Sequence[Any], resume: Code, dest: Cell | None) -> Code:
        if len(self.callers) > CALL_DEPTH_LIMIT:
            raise Exhausted("stack exhausted")
        self.callers.append((self.frame, resume, dest, self.world.memory.stack_pointer))
        return self.enter(routine, args)

    def leave(self, result: Any) -> Code | None:
        self.frame, resume, dest, stack_pointer = self.callers.pop()
        if stack_pointer != self.world.memory.stack_pointer:
            self.world.memory.pop_to(stack_pointer)
        if dest is not None:
            self.frame[dest] = result
        self.result = result
        return resume


class Routine:
    """One function of the program. `translate` adds its steps, when it is first called."""

    def __init__(self, engine: Engine, name: str, translate: Callable[[Routine], None]) -> None:
        self.engine, self.name = engine, name
        self.translate: Callable[[Routine], None] | None = translate
        self.cells: Frame = []  # What each new frame holds at first.
        self.names: dict[str, Cell] = {}
        self.parameters: list[Cell] = []
        self.labels: dict[str, Code] = {}
        self.entry = Code()
        self.code: Code | None = self.entry  # None after a jump, until the next `place`.

    def prepare(self) -> None:
        translate, self.translate = self.translate, None
        assert translate
        translate(self)

    def constant(self, value: Any) -> Cell:
        self.cells.append(value)
        return len(self.cells) - 1

    def temporary(self) -> Cell:
        return self.constant(UNSET)

    def variable(self, name: str) -> Cell:
        if name not in self.names:
            self.names[name] = self.temporary()
        return self.names[name]

    def label(self, name: str | None = None) -> Code:
        """A place to jump to: the one with that name, or a new one."""
        if name is None:
            return Code()
        if name not in self.labels:
            self.labels[name] = Code()
        return self.labels[name]

    def place(self, form: Form, label: Code) -> None:
        """Go on adding steps at `label`. The steps so far fall into it."""
        self.jump(form, label)
        self.code = label

    def add(self, form: Form, step: Step) -> None:
        if self.code is not None:
            trace = self.engine.world.trace
            self.code.steps.append(self.traced(form, step) if trace else step)
            self.code.forms.append(form)

    def end(self, form: Form, step: Callable[[Frame], Code | None]) -> None:
        """Add a step that says where to go on."""
        self.add(form, step)
        self.code = None

    def visible(self, frame: Frame) -> dict[str, Any]:
        """What a trace watches."""
        return {name: frame[cell] for name, cell in self.names.items()}

    def traced(self, form: Form, step: Step) -> Step:
        def run_and_report(frame: Frame) -> Any:
            before = self.visible(frame)
            try:
                return step(frame)
            finally:
                after = self.visible(frame).items()
                changed = {name: new for name, new in after if new is not before.get(name)}
                assert self.engine.world.trace
                self.engine.world.trace(form, changed)

        return run_and_report

    def copy(self, form: Form, dest: Cell, source: Cell) -> Cell:
        def step(frame: Frame) -> None:
            frame[dest] = frame[source]

        self.add(form, step)
        return dest

    def compute(
        self, form: Form, function: Callable[..., Any], *cells: Cell, dest: Cell | None = None
    ) -> Cell:
        """`dest = function(*cells)`, which is unset if the function needs an unset operand."""
        result = self.temporary() if dest is None else dest
        first, last = (cells[0], cells[-1]) if cells else (0, 0)

        def unary(frame: Frame) -> None:
            try:
                frame[result] = function(frame[first])
            except UnsetUse:
                frame[result] = UNSET

        def binary(frame: Frame) -> None:
            try:
                frame[result] = function(frame[first], frame[last])
            except UnsetUse:
                frame[result] = UNSET

        def general(frame: Frame) -> None:
            try:
                frame[result] = function(*[frame[cell] for cell in cells])
            except UnsetUse:
                frame[result] = UNSET

        self.add(form, {1: unary, 2: binary}.get(len(cells), general))
        return result

    def perform(
        self, form: Form, function: Callable[..., Any], *cells: Cell, dest: Cell | None = None
    ) -> Cell:
        """Like `compute`, for what must not need an unset operand: an access, a check, output."""
        result = self.temporary() if dest is None else dest
        first, last = (cells[0], cells[-1]) if cells else (0, 0)

        def unary(frame: Frame) -> None:
            frame[result] = function(frame[first])

        def binary(frame: Frame) -> None:
            frame[result] = function(frame[first], frame[last])

        def general(frame: Frame) -> None:
            frame[result] = function(*[frame[cell] for cell in cells])

        self.add(form, {1: unary, 2: binary}.get(len(cells), general))
        return result

    def jump(self, form: Form, label: Code) -> None:
        self.end(form, lambda frame: label)

    def branch(
        self,
        form: Form,
        test: Callable[..., Any],
        cells: Sequence[Cell],
        then: Code,
        otherwise: Code,
    ) -> None:
        """Go to `then` or `otherwise` by `test` of one or two cells."""
        left, right = cells[0], cells[-1]
        if len(cells) == 1:
            self.end(form, lambda frame: then if test(frame[left]) else otherwise)
        else:
            self.end(form, lambda frame: then if test(frame[left], frame[right]) else otherwise)

    def call(
        self, form: Form, callee: Cell, args: Sequence[Cell], dest: Cell | None = None
    ) -> Cell:
        """Call what the cell `callee` holds: a `Routine`, or a Python function from a library."""
        result = self.temporary() if dest is None else dest
        engine, resume, reachable = self.engine, self.label(), self.code is not None

        def step(frame: Frame) -> Code:
            function, values = frame[callee], [frame[cell] for cell in args]
            if isinstance(function, Routine):
                return engine.call(function, values, resume, result)
            frame[result] = function(*values)
            return resume

        self.end(form, step)
        self.code = resume if reachable else None
        return result

    def tail_call(self, form: Form, callee: Routine, args: Sequence[Cell]) -> None:
        self.end(form, lambda frame: self.engine.enter(callee, [frame[cell] for cell in args]))

    def leave(self, form: Form, result: Cell) -> None:
        leave = self.engine.leave
        self.end(form, lambda frame: leave(frame[result]))
