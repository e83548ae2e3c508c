"""x86's flags, and the instructions that depend on them.

A comparison sets "flags" to (equal, below, less, unordered), and checked arithmetic sets
"overflow". Plain arithmetic, which also touches the real flags, leaves both unset.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from languages.execution.faults import UNSET
from languages.machine.forms import Reg
from languages.machine.opcodes import DESTINATION, Opcode, Rule, same
from languages.targets.common import READS_FLAGS, SETS_FLAGS, choice
from languages.targets.x86.operands import SUFFIX, Operands, fits_32_bits, two

Flags = tuple[bool, bool, bool, bool]

FLAGS = ("flags", "overflow")
OVERFLOW = Reg("overflow")

# When each condition holds. They come in opposite pairs.
CONDITIONS: dict[str, Callable[[Flags], bool]] = {
    "e": lambda flags: flags[0],
    "ne": lambda flags: not flags[0],
    "b": lambda flags: flags[1],
    "ae": lambda flags: not flags[1],
    "be": lambda flags: flags[0] or flags[1],
    "a": lambda flags: not (flags[0] or flags[1]),
    "l": lambda flags: flags[2],
    "ge": lambda flags: not flags[2],
    "le": lambda flags: flags[0] or flags[2],
    "g": lambda flags: not (flags[0] or flags[2]),
    "p": lambda flags: flags[3],
    "np": lambda flags: not flags[3],
}


def comparing(name: str, left: Rule, right: Rule, meaning: Callable[..., Any]) -> Opcode:
    return two(name, left, right, meaning, implicit=SETS_FLAGS, clobbers=["overflow"])


def checking(name: str, dest: Rule, source: Rule, exact: Callable[[int, int], int]) -> Opcode:
    def meaning(a: int, b: int) -> tuple[int, bool]:
        return (result := exact(a, b)), not fits_32_bits(result)

    sets_overflow = [(OVERFLOW, Rule(None).written)]
    return two(f"{name}.checked", dest, source, meaning, implicit=sets_overflow, clobbers=["flags"])


def testing(name: str, dest: Rule, source: Rule, operate: Callable[[int, int], int]) -> Opcode:
    """Arithmetic, of whose flags only "equal" is as a comparison with zero would set it."""

    def meaning(a: int, b: int) -> tuple[int, Flags]:
        return (result := operate(a, b)), (result == 0, UNSET, UNSET, UNSET)

    return comparing(f"{name}.testing", dest, source, meaning)


def conditional_instructions(x: Operands) -> list[Opcode]:
    opcodes = [Opcode("jo", "jo {0}", [DESTINATION], same, [(OVERFLOW, Rule(None))], flow="branch")]
    for number, name in enumerate(CONDITIONS):
        opcodes += on_condition(x, name, opposite=list(CONDITIONS)[number ^ 1])
    return opcodes


def on_condition(x: Operands, name: str, opposite: str) -> list[Opcode]:
    holds = CONDITIONS[name]

    def set_low_byte(old: int, flags: Flags) -> int:
        return old & ~0xFF | holds(flags)

    def set_and_widen(args: Sequence[Any], texts: list[str]) -> str:
        byte, whole = texts[0].split()
        return f"set{name} {byte}\nmovzbl {byte}, {whole}"

    result = x.register("u8")._replace(kind=x.word)
    low_byte = result.updated._replace(show=lambda reg, show: show(reg, "u8"))
    both = result.written._replace(show=lambda reg, show: f"{show(reg, 'u8')} {show(reg, 'i32')}")
    jump = Opcode(f"j{name}", f"j{name} {{0}}", [DESTINATION], holds, READS_FLAGS, flow="branch")
    opcodes = [
        jump._replace(opposite=f"j{opposite}"),
        Opcode(f"set{name}", set_and_widen, [both], holds, READS_FLAGS),
        Opcode(f"set{name}.low", f"set{name} {{0}}", [low_byte], set_low_byte, READS_FLAGS),
    ]
    for type in x.integers:
        operands = x.register(type).copied.updated, x.place(type).copied
        move = f"cmov{name}.{SUFFIX[type]}"
        opcodes.append(two(move, *operands, choice(holds), implicit=READS_FLAGS))
    return opcodes
