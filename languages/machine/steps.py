"""Turning an instruction and its table entry into one step for the engine.

For `addl 8(%rsp), %eax`, with the holes filled in:

    at1 = (registers[7] + 8) & 0xFFFFFFFFFFFFFFFF
    in1 = load_i32(at1)
    try:
        out = add(<registers[0], as a signed number>, in1)
        registers[0] = out & 0xFFFFFFFF
    except UnsetUse:
        registers[0] = UNSET

Registers and variables hold bits, as an unsigned integer; the meaning gets numbers.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from languages.blocks.forms import Slot, Symbol, Var
from languages.blocks.types import FLOATS, SIZE, VECTORS
from languages.execution.engine import Code, Routine
from languages.machine.bits import RAW, decoder, encoder
from languages.machine.forms import Home, Imm, Instr, Mem, Reg
from languages.machine.opcodes import Opcode, Rule, same

if TYPE_CHECKING:
    from languages.machine.interpreter import Interpreter


Source = tuple[Any, ...]  # A template, then the values for its holes.


class StepWriter:
    def __init__(self, machine: Interpreter, code: Routine, slots: dict[str, int]) -> None:
        self.machine, self.code, self.slots = machine, code, slots
        self.values: list[Any] = [machine.registers]
        self.lines: list[str] = []

    def given(self, value: Any) -> str:
        self.values.append(value)
        return f"{{{len(self.values) - 1}}}"

    def finish(self, *lines: str) -> Source:
        return "\n".join([*self.lines, *lines]), *self.values

    def bits(self, operand: Any) -> str:
        """The expression for an operand that is not in memory."""
        form = type(operand)
        if form is Reg:
            return f"{{0}}[{self.given(self.machine.number(operand.name))}]"
        if form is Var or form is Home:
            name = operand.name if form is Var else f"home[{operand.offset}]"
            return f"frame[{self.given(self.code.variable(name))}]"
        if form is Slot:
            offset = self.given(self.slots[operand.name] + operand.offset)
            return f"({self.bits(Reg(self.machine.target.stack_pointer))} + {offset})"
        if form is Symbol:
            return self.given(self.machine.linker.value(operand))
        return self.given(operand.value)

    def address(self, operand: Mem) -> str:
        terms = f"{self.bits(operand.base)} + {self.given(operand.offset)}"
        if operand.base == Reg(self.machine.target.stack_pointer) and operand.index is None:
            return terms  # It cannot wrap.
        if operand.index is not None:
            terms += f" + {self.bits(operand.index)} * {operand.scale:d}"
        return f"({terms}) & {(1 << 8 * self.machine.target.model.word_bytes) - 1}"

    def memory_kind(self, rule: Rule) -> str:
        assert rule.kind
        return RAW[SIZE[rule.kind]] if rule.raw and rule.kind in FLOATS else rule.kind

    def read(self, number: int, operand: Any, rule: Rule) -> str:
        """The expression for what the meaning gets. What may fault is fetched beforehand."""
        kind = rule.kind
        if type(operand) is Mem and rule.address:
            return self.address(operand)
        if type(operand) is Mem:
            load = self.machine.world.memory.load[self.memory_kind(rule)]
            value = f"{self.given(load)}(at{number})"
        elif kind is None or (rule.raw and kind not in VECTORS) or type(operand) is Imm:
            value = self.bits(operand)
        elif kind[0] == "f" or kind in VECTORS:
            value = f"{self.given(decoder(kind))}({self.bits(operand)})"
        else:
            mask, sign = (1 << 8 * SIZE[kind]) - 1, (kind[0] != "u") << 8 * SIZE[kind] - 1
            # Most numbers are small, and Python is much quicker with those.
            small = f"(bits := {self.bits(operand)}) < {min(sign or mask, 2**30 - 1)}"
            value = f"(bits if {small} else (bits & {mask} ^ {sign}) - {sign})"
        if type(operand) is Mem or rule.strict:
            self.lines.append(f"in{number} = {value}{' + 0' * rule.strict}")
            return f"in{number}"
        return value

    def write(self, number: int, operand: Any, rule: Rule) -> tuple[str, str]:
        """The statements that store `RESULT`, and that store an unset one."""
        kind = rule.kind
        if type(operand) is Mem:
            store = self.given(self.machine.world.memory.store[self.memory_kind(rule)])
            return f"{store}(at{number}, RESULT)", f"{store}(at{number}, UNSET)"
        dest = self.bits(operand)
        if kind is None:
            encoded = "RESULT"
        elif kind in VECTORS or (kind in FLOATS and not rule.raw):
            encoded = f"{self.given(encoder(kind))}(RESULT)"
        else:
            encoded = f"RESULT & {(1 << 8 * SIZE[kind]) - 1}"
        return f"{dest} = {encoded}", f"{dest} = UNSET"

    def meaning(self, instr: Instr, opcode: Opcode) -> tuple[str, list[tuple[str, str]]]:
        operands = list(
            enumerate([*zip(instr.args, opcode.operands, strict=True), *opcode.implicit])
        )
        for number, (operand, rule) in operands:
            if type(operand) is Mem and not rule.address:
                self.lines.append(f"at{number} = {self.address(operand)}")
        inputs = [self.read(n, operand, rule) for n, (operand, rule) in operands if rule.reads]
        outputs = [self.write(n, operand, rule) for n, (operand, rule) in operands if rule.writes]
        call = (
            inputs[0]
            if opcode.meaning is same
            else f"{self.given(opcode.meaning)}({', '.join(inputs)})"
        )
        return call, outputs

    def ordinary(self, instr: Instr, opcode: Opcode) -> Source:
        if opcode.meaning is None:
            call, outputs = "None", list[tuple[str, str]]()
        else:
            call, outputs = self.meaning(instr, opcode)
        results = [f"out[{n}]" for n in range(len(outputs))] if len(outputs) > 1 else ["out"]
        return self.finish(
            "try:",
            f" out = {call}",
            *[
                " " + store.replace("RESULT", out)
                for (store, _), out in zip(outputs, results, strict=False)
            ],
            "except UnsetUse:",
            *[f" {unset}" for _, unset in outputs or [("", "pass")]],
            *[f"{self.bits(Reg(name))} = UNSET" for name in opcode.clobbers],
        )

    def branch(self, instr: Instr, opcode: Opcode, taken: Code, following: Code) -> Source:
        test, _ = self.meaning(instr, opcode)
        return self.finish(f"return {self.given(taken)} if {test} else {self.given(following)}")

    def transfer(self, operand: Any, go: Callable[[int], Code]) -> Source:
        """A call or a tail call: `go` gets the address that the operand gives."""
        if type(operand) is Mem:
            self.lines.append(f"at0 = {self.address(operand)}")
        callee = self.read(0, operand, Rule(self.machine.target.model.word, raw=True))
        return self.finish(f"return {self.given(go)}({callee})")
