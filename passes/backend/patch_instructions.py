"""Mend the instructions that homes have made illegal, and drop moves that go nowhere.

movl %ecx, %ecx
addl home[0], home[4]       =>     movl home[4], %edx
                                   addl home[0], %edx
                                   movl %edx, home[4]

The scratch register is one that is dead here. If there is none, we borrow one: it waits in a home
of its own until the instruction is done.

The pass and its name are from Siek, Essentials of Compilation; gcc's is called reload.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from languages.blocks.forms import Type
from languages.blocks.types import SIZE, VECTORS, loaded, round_up
from languages.kit import here, rewrite
from languages.machine import Patched, Rooted
from languages.machine.effects import effect
from languages.machine.flow import liveness
from languages.machine.forms import BasicBlock, Home, Instr, Mem, Procedure, Reg
from languages.machine.legality import accepts, is_legal
from languages.machine.opcodes import Opcode, Rule, bank_of, same
from languages.machine.operands import homes, instructions, map_blocks
from languages.machine.promises import borrows_fairly
from languages.targets import target_record


@rewrite(Rooted, Patched, promises=[borrows_fairly])
def patch_instructions(procedure: Procedure) -> Procedure:
    return map_blocks(procedure, Patcher(procedure).block)


class Patcher:
    def __init__(self, procedure: Procedure) -> None:
        self.procedure, self.target = procedure, target_record()
        self.busy: set[str] = set()  # The registers that the instruction at hand needs.
        self.live: set[str] = set()  # After it.
        self.is_branch = False
        self.fetched: dict[Any, Reg] = {}  # Where its operands have been put, to be read.
        self.before: list[Instr] = []
        self.after: list[Instr] = []

    def block(self, block: BasicBlock) -> list[Instr]:
        opcodes, body, illegal = self.target.opcodes, list[Instr](), set()
        orphan = ""  # The comment of a move that has gone.
        for instr in block.body:
            if orphan:
                instr, orphan = instr.set(comment=f"{orphan}; {instr.comment}".strip("; ")), ""
            if opcodes[instr.op].move:
                dest, source = instr.args
                # Between registers, a move with a comment stays to show it.
                if dest == source and (type(dest) is Home or not instr.comment):
                    orphan = instr.comment
                    continue
                instr = self.as_load_or_store(instr)
            elif takes_low_lanes(opcodes[instr.op]) and instr.args[0] == instr.args[1]:
                continue
            if not is_legal(instr, opcodes[instr.op]):
                illegal.add(len(body))
            body.append(instr)
        if illegal:
            self.live = set(liveness(self.procedure).live_out(block.label))
            for index in reversed(range(min(illegal), len(body))):
                reads, writes = effect(body[index])
                if index in illegal:
                    body[index : index + 1] = self.mended(body[index])
                self.live.difference_update(writes)
                self.live.update(reads)
        return body

    def as_load_or_store(self, move: Instr) -> Instr:
        dest, source = move.args
        home, other = (dest, source) if type(dest) is Home else (source, dest)
        if type(home) is not Home or type(other) is not Reg:
            return move
        moves = self.target.moves[home.type]
        op = moves.store if home is dest else moves.load
        return move if op == move.op else move.set(op=op)

    def mended(self, instr: Instr) -> list[Instr]:
        here.at, self.before, self.after, self.fetched = instr.at, [], [], {}
        self.is_branch = self.target.opcodes[instr.op].flow in ("branch", "dispatch")
        self.busy = {name for names in effect(instr) for name in names}
        rules, args = self.target.opcodes[instr.op].operands, list(instr.args)
        memory_is_taken = any(type(arg) is Mem for arg in args)
        for number in sorted(range(len(args)), key=lambda n: rules[n].writes):
            rule, arg = rules[number], args[number]
            if type(arg) is Mem:
                base, index = (self.address_part(part) for part in (arg.base, arg.index))
                args[number] = arg.set(base=base, index=index)
            elif not accepts(rule, arg) or (type(arg) is Home and memory_is_taken):
                args[number] = self.through_scratch(arg, rule)
            elif type(arg) is Home:
                memory_is_taken = True
        is_idle = self.target.opcodes[instr.op].move and args[0] == args[1]
        middle = [] if is_idle else [instr.set(args=args, comment="")]
        first, *rest = [*self.before, *middle, *self.after]
        return [first.set(comment=instr.comment), *rest]

    def address_part(self, part: Any) -> Any:
        if type(part) is not Home:
            return part
        return self.through_scratch(part, Rule(part.type, self.target.allocatable["general"]))

    def through_scratch(self, operand: Any, rule: Rule) -> Reg:
        assert rule.kind
        type = operand.type if isinstance(operand, Home) else loaded(rule.kind)
        # An operand is fetched once, and a result may overwrite one.
        reusable = [r for each, r in self.fetched.items() if each == operand or not rule.reads]
        scratch = next((r for r in reusable if r.name in rule.registers), None)
        if scratch is None:
            scratch = self.fetched[operand] = self.scratch(rule.registers, type)
            if rule.reads:
                self.before.append(self.target.move(scratch, operand, type))
        if rule.writes:
            self.fetched = {each: r for each, r in self.fetched.items() if r != scratch}
            self.after.insert(0, self.target.move(operand, scratch, type))
        return scratch

    def scratch(self, allowed: Sequence[str], type: Type) -> Reg:
        own = self.target.registers(self.procedure, bank_of(type))
        others = [r for r in own if r in allowed and f"%{r}" not in self.busy]
        dead = [r for r in others if f"%{r}" not in self.live and r not in self.untouched]
        if self.is_branch:
            # It would skip giving a borrowed register back. These two never hold a variable, and
            # the last is loaded last, so it may also serve to reach its own far operand.
            spare = (self.target.link_register, self.target.far_scratch)
            dead += [r for r in spare if f"%{r}" not in self.busy]
        scratch = Reg((dead or others)[0])
        self.busy.add(f"%{scratch.name}")
        if not dead:
            whole = self.target.model.word if bank_of(type) == "general" else self.widest_float
            shelter = Home(self.first_free_home + 32 * len(self.before), whole)
            self.before.append(self.target.move(shelter, scratch, whole))
            self.after.append(self.target.move(scratch, shelter, whole))
        return scratch

    @cached_property
    def untouched(self) -> set[str]:
        """Callee-saved registers that would cost a save if we wrote them."""
        written = {name[1:] for instr in instructions(self.procedure) for name in effect(instr)[1]}
        return set(self.target.conventions[self.procedure.convention].saved) - written

    @cached_property
    def first_free_home(self) -> int:
        ends = [home.offset + SIZE[home.type] for home in homes(self.procedure).values()]
        return round_up(max([0, *ends]), 32)

    @cached_property
    def widest_float(self) -> Type:
        opcodes = [self.target.opcodes[instr.op] for instr in instructions(self.procedure)]
        kinds = [rule.kind for each in opcodes for rule in each.operands if rule.kind in VECTORS]
        return loaded(max(["f64", *sorted(filter(None, kinds))], key=SIZE.__getitem__))


def takes_low_lanes(opcode: Opcode) -> bool:
    return opcode.meaning is same and opcode.operands[0].kind in VECTORS
