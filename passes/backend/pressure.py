"""What a loop asks of the registers: the facts that hoisting and splitting both decide by."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from languages.analysis.graph import Loop
from languages.blocks.forms import Symbol, Var
from languages.blocks.intrinsics import RETURNS_TWICE
from languages.machine.effects import effect, effects, places_in
from languages.machine.flow import graph, liveness
from languages.machine.forms import Home, Instr, Mem, Procedure
from languages.machine.opcodes import Bank, bank_of
from languages.machine.operands import instructions, leaves, operands_of, variables
from languages.targets import target_record
from passes.backend.selector import POOL
from passes.backend.weights import frequencies

SELDOM = 0.2  # Of a loop's turns.
DEEPEST = 4  # Loops with more levels than this inside them are not worth a look.


class Pressure:
    def __init__(self, procedure: Procedure) -> None:
        self.procedure, self.target = procedure, target_record()
        self.blocks = {block.label: block for block in procedure.blocks}
        self.flow, self.liveness = graph(procedure), liveness(procedure)
        self.frequency = frequencies(procedure)
        self.bank = {name: bank_of(each.type) for name, each in variables(procedure).items()}
        self.peaks: dict[tuple[str, Bank], int] = {}

    @cached_property
    def small_loops(self) -> dict[str, Loop]:
        height: dict[str, int] = {}
        for loop in reversed(self.flow.loops):
            height[loop.header] = 1 + max(
                [height[each.header] for each in loop.children], default=0
            )
        return {loop.header: loop for loop in self.flow.loops if height[loop.header] <= DEEPEST}

    def hot_blocks(self, loop: Loop) -> list[str]:
        least = self.frequency[loop.header] / 100
        return [label for label in loop.blocks if self.frequency[label] > least]

    def calls_often(self, loop: Loop) -> bool:
        calling = [label for label in loop.blocks if any(i.site for i in self.blocks[label].body)]
        runs = sum(sorted(self.frequency[label] for label in calling))
        return runs > SELDOM * self.frequency[loop.header]

    def touched(self, loop: Loop) -> tuple[set[str], set[str]]:
        """The places that a loop's hot blocks read, and those that any of its blocks writes."""
        read = [places_in(self.blocks[label]).read for label in self.hot_blocks(loop)]
        written = [places_in(self.blocks[label]).written for label in loop.blocks]
        return set().union(*read), set().union(*written)

    def spare(self, loop: Loop, bank: Bank) -> int:
        """How many registers are free all the way round a loop; negative if there are too few."""
        busiest = max([self.peak(label, bank) for label in self.hot_blocks(loop)], default=0)
        return len(self.target.registers(self.procedure, bank)) - busiest

    def peak(self, label: str, bank: Bank) -> int:
        """The most registers of a bank that a block needs at once."""
        if (label, bank) not in self.peaks:
            rivals, most = self.rivals[bank], 0
            live = rivals.intersection(self.liveness.live_out(label))
            for reads, writes in reversed(effects(self.blocks[label])):
                live.difference_update(writes)
                live.update(rivals.intersection(reads))
                if len(live) > most:
                    most = len(live)
            self.peaks[label, bank] = most
        return self.peaks[label, bank]

    @cached_property
    def rivals(self) -> dict[Bank, set[str]]:
        """The places that compete for each bank's registers."""
        return {
            bank: {name for name, own in self.bank.items() if own == bank}
            | {f"%{name}" for name in self.target.registers(self.procedure, bank)}
            for bank in self.target.allocatable
        }

    @cached_property
    def constants(self) -> dict[str, Instr]:
        """The variables that are set only once, by an instruction that could run anywhere."""
        done = [(instr, *effect(instr)) for instr in instructions(self.procedure)]
        sets = Counter([name for _, _, writes in done for name in writes])
        return {
            dest.name: instr
            for instr, reads, writes in done
            if writes and not reads and self.is_constant(instr)
            if type(dest := instr.args[0]) is Var and sets[dest.name] == 1
        }

    def is_constant(self, instr: Instr) -> bool:
        opcode = self.target.opcodes[instr.op]
        spoils = any(name != self.target.far_scratch for name in opcode.clobbers)
        if opcode.flow != "next" or opcode.implicit or spoils or not instr.args:
            return False
        return Home not in map(type, leaves(instr)) and all(
            rule.address or is_pooled(arg)
            for rule, arg in zip(opcode.operands, instr.args, strict=True)
            if type(arg) is Mem
        )


def is_pooled(operand: Mem) -> bool:
    return type(operand.base) is Symbol and operand.base.name.startswith(POOL)


def has_hidden_changes(procedure: Procedure) -> bool:
    """A growing stack moves `outgoing`, and `longjmp` comes back with the homes overwritten."""
    called = [symbol.name for symbol in operands_of(Symbol, procedure)]
    return procedure.grows or not RETURNS_TWICE.isdisjoint(called)
