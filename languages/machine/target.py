"""The record that describes a machine. The back end is written once, against this."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from languages.blocks.forms import Conversion, Kind, Type
from languages.blocks.types import VECTORS
from languages.data_models import DataModel
from languages.machine.conventions import Convention
from languages.machine.forms import Home, Imm, Instr, Label, Mem, Operand, Procedure, Site
from languages.machine.opcodes import Bank, Opcode
from languages.machine.syntax import Syntax


class Moves(NamedTuple):
    """The opcodes that move one kind of data. Each takes its destination, then its source."""

    copy: str
    load: str
    store: str
    immediate: str = ""  # Takes any constant of the kind.


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    family: str  # Its selection and frame rules are in the folder `passes/targets/<family>`.
    model: DataModel
    opcodes: Mapping[str, Opcode]
    syntax: Syntax

    allocatable: Mapping[Bank, Sequence[str]]  # Best first.
    stack_pointer: str
    heap_pointer: str  # One that the C convention saves.
    conventions: Mapping[str, Convention]

    moves: Mapping[str, Moves]  # By `Kind`.
    jump: str
    call: str  # Takes a symbol.
    call_indirect: str
    tail_call: str
    ret: str

    # Can one access to that kind have an index, with that scale, and that offset?
    addresses: Callable[[Kind, bool, int, int], bool]
    # Can a symbol be the base of an access, with an index or without?
    addresses_symbol: Callable[[bool], bool] = lambda has_index: False
    # Operations and conversions, as (op, from, to), that `emulate-missing` builds out of others.
    lacks: frozenset[tuple[str, str, str]] = frozenset()

    # The way to widen an i32 that costs least, for when both would give the same.
    cheap_widening: Conversion = "sext"

    interpreter: str = "languages.machine.interpreter:Interpreter"  # A simulator has its own.
    # For a tail call to a computed address: the opcode, and a register that holds no argument.
    tail_call_indirect: str = ""
    tail_callee: str = ""
    link_register: str = ""  # Where a call leaves the return address, if not on the stack.
    stack_alignment: int = 16
    # Where their bank is too small, no variable gets these: patching need then borrow none.
    held_for_spills: Sequence[str] = ()
    far_scratch: str = ""  # Kept back for offsets that an instruction cannot reach.
    # Names by which the ABI passes part of a register, with the whole and the part's first bit.
    views: Mapping[str, tuple[str, int]] = field(default_factory=dict)

    @property
    def frame_pointer(self) -> str:
        """No language has both a heap and a stack that grows, so one register serves."""
        return self.heap_pointer

    def move(self, dest: Operand, source: Operand, kind: Kind) -> Instr:
        moves = self.moves[kind]
        if type(dest) is Mem or type(dest) is Home:
            return Instr(moves.store, [dest, source])
        if type(source) is Mem or type(source) is Home:
            return Instr(moves.load, [dest, source])
        return Instr(moves.immediate if type(source) is Imm else moves.copy, [dest, source])

    def jump_to(self, label: str) -> Instr:
        return Instr(self.jump, [Label(label)])

    def registers(self, procedure: Procedure, bank: Bank) -> list[str]:
        """The registers that a procedure's variables may have."""
        taken = self.heap_pointer if procedure.heap or procedure.grows else None
        return [name for name in self.allocatable[bank] if name != taken]

    def saved_type(self, register: str) -> Type:
        """How much of a register a callee saves."""
        return "f64" if register in self.allocatable["float"] else self.model.word

    def unsafe_across(self, call: Site, type: Type) -> frozenset[str]:
        """The registers in which a variable of that type would not outlast a call.

        No register is safe for a value that the collector may move, as it looks only in the frame,
        nor for a vector, as callees save at most a double.
        """
        needs_frame = type in VECTORS or (call.collects and type == "value")
        return self.clobbered["tail" if needs_frame else call.convention]

    @cached_property
    def clobbered(self) -> dict[str, frozenset[str]]:
        """For each convention, the allocatable registers that a call may change."""
        everything = frozenset(name for bank in self.allocatable.values() for name in bank)
        return {
            name: everything.difference(convention.saved, [self.heap_pointer] * (name == "tail"))
            for name, convention in self.conventions.items()
        }
