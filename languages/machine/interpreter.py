"""The meaning of machine code, for every target and every stage of the back end.

Until `prelude-conclusion`, the interpreter makes each frame and keeps the callee-saved registers
itself. After it the program must, and is checked at every return.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from languages.blocks.forms import Symbol
from languages.blocks.linking import Linker
from languages.blocks.types import round_up
from languages.execution.code import define
from languages.execution.engine import Code, Engine, Frame, Routine
from languages.execution.faults import UNSET, Exhausted, Fault, Unsupported
from languages.execution.memory import GAP, NOT_SET, STACK_BYTES
from languages.execution.world import World
from languages.library import External
from languages.machine.bits import Linkage
from languages.machine.forms import INCOMING, OUTGOING, Instr, Label, Module, Procedure, Site
from languages.machine.steps import StepWriter
from languages.targets import target_record

Spoiler = Callable[[list[Any]], None]  # Unsets some of the registers.


def interpret(module: Module, world: World) -> int:
    return interpreter_for(module)(module, world, keeps_frames=True).run()


def interpret_assembly(module: Module, world: World) -> int:
    return interpreter_for(module)(module, world, keeps_frames=False).run()


def interpreter_for(module: Module) -> type[Interpreter]:
    return pkgutil.resolve_name(target_record(module.target).interpreter)  # type: ignore[no-any-return]


@dataclass(slots=True)
class Promise:
    """What a caller expects to find when a call returns."""

    return_address: int
    saved: list[int]
    spoil: Spoiler  # Unsets the registers that carry nothing back.


class MachineRoutine(Routine):
    """A trace watches the registers as well as the variables."""

    machine: Interpreter

    def visible(self, frame: Frame) -> dict[str, Any]:
        registers = {name: self.machine.registers[n] for name, n in self.machine.numbers.items()}
        return super().visible(frame) | registers


class Interpreter:
    def __init__(self, module: Module, world: World, *, keeps_frames: bool) -> None:
        self.module, self.world, self.keeps_frames = module, world, keeps_frames
        self.target = target = target_record(module.target)
        self.engine = Engine(world)
        self.numbers: dict[str, int] = {}
        self.registers: list[Any] = []
        self.sp = self.number(target.stack_pointer)
        self.link = self.number(target.link_register or target.stack_pointer)
        self.word = target.model.word
        self.load_word, self.store_word = (
            world.memory.load[self.word],
            world.memory.store[self.word],
        )
        self.pushed = 0 if target.link_register else target.model.word_bytes  # By a call.
        self.promises: list[tuple[Promise, list[Any]]] = []  # With the registers at each call.
        routines = []
        for procedure in module.procedures:
            routines.append(
                MachineRoutine(self.engine, procedure.name, partial(self.translate, procedure))
            )
            routines[-1].machine = self
        self.linker = Linker(world, module.runtime, routines, module.data)
        self.linkage = Linkage(world, target.conventions["c"], self.read, self.write)
        self.stack_bottom, self.stack_top = self.make_stack()

    def make_stack(self) -> tuple[int, int]:
        bottom = self.world.memory.allocate(STACK_BYTES)
        return bottom, bottom + STACK_BYTES - 64

    def number(self, register: str) -> int:
        """Registers are numbered as they turn up, since each call copies and spoils them all."""
        if register not in self.numbers:
            self.numbers[register] = len(self.registers)
            self.registers.append(UNSET)
        return self.numbers[register]

    def read(self, name: str) -> Any:
        whole, first_bit = self.target.views.get(name, (name, 0))
        bits = self.registers[self.number(whole)]
        return bits if bits is UNSET else bits >> first_bit

    def write(self, name: str, bits: Any) -> None:
        self.registers[self.number(self.target.views.get(name, (name, 0))[0])] = bits

    def run(self) -> int:
        entry = self.linker.function(self.module.entry)
        if not isinstance(entry, Routine):
            raise Unsupported(f"the program has no function {self.module.entry}")
        convention, stack = self.target.conventions["c"], self.stack_top
        for index, name in enumerate(convention.saved):
            self.write(name, 0x5AFE0000 + index)  # Wild, if used as an address.
        self.registers[self.sp] = stack
        self.linkage.start_program(self.linker.entry_arguments(2), stack)
        self.begin_call(self.promise(0xCA11, "c", convention.integer_results))
        self.engine.run(entry)
        return self.linkage.exit_status()

    def promise(self, return_address: int, convention: str, results: Sequence[str]) -> Promise:
        saved = [self.target.stack_pointer, *self.target.conventions[convention].saved]
        return Promise(
            return_address, [*map(self.number, saved)], self.spoiler(convention, results)
        )

    def spoiler(self, convention: str, passed: Sequence[str]) -> Spoiler:
        """A function that unsets every register but those that are saved or passed."""
        target = self.target
        kept = [*target.conventions[convention].saved, target.stack_pointer, *passed]
        kept += [target.heap_pointer] * (convention == "tail")
        return keeping_only(frozenset(map(self.number, kept)))

    def translate(self, procedure: Procedure, code: Routine) -> None:
        size, slots = self.frame_of(procedure)
        code.add(procedure, "{0}({1})", self.open_frame, size - self.pushed)
        for index, block in enumerate(procedure.blocks):
            if index:
                code.place(block, code.label(block.label))
            for instr in block.body:
                self.instruction(code, instr, instr, size - self.pushed, slots)
        code.end(procedure, "raise {0}", Fault(f"control runs off the end of {procedure.name}"))

    def frame_of(self, procedure: Procedure) -> tuple[int, dict[str, int]]:
        """The frame's size and each storage's offset, made up if there is no layout yet."""
        if procedure.frame is not None:
            return procedure.frame.size, {}
        size, slots = 0, {}
        for storage in sorted(procedure.storage, key=lambda each: each.name != OUTGOING):
            slots[storage.name] = size
            size = round_up(size + storage.size + GAP, 16)
        return size + 16, slots | {INCOMING: size + 16}

    def instruction(
        self, code: Routine, instr: Instr, written: Instr, depth: int, slots: dict[str, int]
    ) -> None:
        """Add the steps of `instr`, which is the instruction `written` or a part of it."""
        opcode, writer = self.target.opcodes[instr.op], StepWriter(self, code, slots)
        if opcode.expansion:
            for part in opcode.expansion(*instr.args):
                self.instruction(code, part.set(site=instr.site), written, depth, slots)
        elif opcode.flow == "next":
            code.add(written, *writer.ordinary(instr, opcode))
        elif opcode.flow == "jump":
            code.jump(written, self.destination(code, instr))
        elif opcode.flow == "branch":
            following = code.label()
            code.end(
                written, *writer.branch(instr, opcode, self.destination(code, instr), following)
            )
            code.code = following
        elif opcode.flow == "call":
            assert instr.site is not None
            following = code.label()
            code.end(written, *writer.transfer(instr.args[0], self.call(instr.site, following)))
            code.code = following
        elif opcode.flow == "return":
            code.end(written, "return {0}()", self.leave)
        else:
            code.end(written, *writer.transfer(instr.args[0], partial(self.tail_call, depth)))

    def destination(self, code: Routine, instr: Instr) -> Code:
        where = instr.args[0]
        if isinstance(where, Label):
            return code.label(where.name)
        assert isinstance(where, Symbol)

        def fail() -> None:
            function = self.linker.function(where.name)
            if isinstance(function, External):
                function.bind(self.world)()
            raise Fault(f"{where.name} is not a library function that ends the program")

        trap = code.label()
        trap.add(instr, "{0}()", [fail])
        return trap

    def call(self, site: Site, resume: Code) -> Callable[[int], Code]:
        spoil_on_entry = self.spoiler(site.convention, site.arguments)
        spoil_all = self.spoiler(site.convention, ())
        promise = self.promise(self.world.memory.allocate(0, 4), site.convention, site.results)
        registers, sp, alignment = self.registers, self.sp, self.target.stack_alignment

        def step(callee: int) -> Code:
            function = self.linker.function_at(callee)
            if registers[sp] % alignment:
                raise Fault(f"the stack pointer is not a multiple of {alignment} at a call")
            spoil_on_entry(registers)
            if type(function) is External:
                self.linkage.call(function, registers[sp], partial(spoil_all, registers))
                return resume
            self.begin_call(promise)
            return self.engine.call(function, (), resume, None)

        return step

    def begin_call(self, promise: Promise) -> None:
        registers = self.registers
        self.promises.append((promise, registers.copy()))
        if self.pushed:
            registers[self.sp] -= self.pushed
            self.store_word(registers[self.sp], promise.return_address)
        else:
            registers[self.link] = promise.return_address

    def open_frame(self, depth: int) -> None:
        bottom = self.registers[self.sp] - depth
        if bottom < self.stack_bottom + GAP:
            raise Exhausted("stack exhausted")
        self.world.memory.mark(bottom, depth, NOT_SET)
        if self.keeps_frames:
            self.registers[self.sp] = bottom

    def tail_call(self, depth: int, callee: int) -> Code:
        function = self.linker.function_at(callee)
        if not isinstance(function, Routine):
            raise Fault("a tail call leaves for a library function")
        if self.keeps_frames:
            self.registers[self.sp] += depth
        return self.engine.enter(function, ())

    def leave(self) -> Code | None:
        registers, (promise, at_call) = self.registers, self.promises.pop()
        if self.keeps_frames:
            for number in promise.saved:
                registers[number] = at_call[number]
        else:
            self.check_return(promise, at_call)
        promise.spoil(registers)
        return self.engine.leave(None)

    def check_return(self, promise: Promise, at_call: list[Any]) -> None:
        registers = self.registers
        if self.pushed:
            address = self.load_word(registers[self.sp])
            registers[self.sp] += self.pushed
        else:
            address = registers[self.link]
        for number in promise.saved:
            now, before = registers[number], at_call[number]
            if now is before or before is UNSET:
                continue
            # A caller may keep only a double in a callee-saved vector register.
            if now is UNSET or (now != before and (now ^ before) % 2**64):
                name = list(self.numbers)[number]
                raise Fault(f"the callee-saved register {name} is not as the caller left it")
        if address is UNSET or address != promise.return_address:
            raise Fault("the return address has been overwritten")


@cache
def keeping_only(kept: frozenset[int]) -> Spoiler:
    """Spelled out, as it runs twice for each call."""
    cells = ", ".join(f"registers[{number}]" for number in sorted(kept))
    spoil = "registers[:] = [UNSET] * len(registers)"
    return define(f"def defined(registers): kept = {cells}; {spoil}; {cells} = kept", {})  # type: ignore[no-any-return]
