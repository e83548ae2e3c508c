"""x86-32 and x86-64, by their System V ABIs, with SSE4.2."""

from __future__ import annotations

from languages.machine.conventions import Convention
from languages.machine.opcodes import table
from languages.machine.target import Moves, Target
from languages.targets import data_model
from languages.targets.x86.abi import VA_LIST, SystemVPlacer
from languages.targets.x86.instructions import instructions
from languages.targets.x86.operands import AttSyntax, Operands, addresses
from languages.targets.x86.vectors import VECTOR_MOVES

MOVES = {
    "i8": Moves("movl", "movsbl", "movb"),
    "u8": Moves("movl", "movzbl", "movb"),
    "i16": Moves("movl", "movswl", "movw"),
    "u16": Moves("movl", "movzwl", "movw"),
    "i32": Moves("movl", "movl", "movl", "movl"),
    "value": Moves("movl", "movl", "movl", "movl"),
    "i64": Moves("movq", "movq", "movq", "movabsq"),
    "f32": Moves("movss", "movss", "movss"),
    "f64": Moves("movsd", "movsd", "movsd"),
}


def x86(
    name: str, general: list[str], floats: list[str], conventions: dict[str, Convention]
) -> Target:
    model = data_model(name)
    wide = model.word == "i64"
    operands = Operands(model.word, general, floats)
    unsigned = {("utof", i, f) for i in ("i32", "i64") for f in ("f32", "f64")}
    signed = {("itof", "i64", f) for f in ("f32", "f64") if not wide}
    to_float = unsigned | signed
    return Target(
        name,
        family="x86",
        model=model,
        opcodes=table(instructions(operands)),
        syntax=AttSyntax(wide),
        allocatable={"general": general, "float": floats},
        stack_pointer=operands.sp.name,
        heap_pointer="r15" if wide else "esi",
        conventions=conventions,
        moves=MOVES | VECTOR_MOVES,
        jump="jmp",
        call="call",
        call_indirect="call*",
        tail_call="jmp.tail",
        tail_call_indirect="jmp.tail*",
        tail_callee="rbx" if wide else "ebp",
        ret="ret",
        addresses=addresses,
        # Position-independent code reaches a symbol from %rip, which takes no index.
        addresses_symbol=lambda has_index: not (wide and has_index),
        cheap_widening="zext",
        held_for_spills=floats[-1:] if wide else (),
        lacks=frozenset(to_float | {(f"fto{op[0]}", f, i) for op, i, f in to_float}),
    )


XMM = [f"xmm{number}" for number in range(16)]

CDECL = Convention(
    "i32", [], [], ["eax", "edx"], "st0", saved=["ebx", "esi", "edi", "ebp"], returns_room=True
)
IN_REGISTERS = CDECL._replace(integers=["eax", "edx", "ecx"], floats=XMM[:6], float_result="xmm0")
X86_32 = x86(
    "x86-32",
    ["eax", "ecx", "edx", "ebx", "esi", "edi", "ebp"],
    XMM[:8],
    {
        "c": CDECL,
        "internal": IN_REGISTERS,
        "tail": IN_REGISTERS._replace(integers=["eax", "edx", "ecx", "ebx", "edi"], saved=[]),
    },
)

SYSTEM_V = Convention(
    "i64",
    integers=["rdi", "rsi", "rdx", "rcx", "r8", "r9"],
    floats=XMM[:8],
    integer_results=["rax"],
    float_result="xmm0",
    saved=["rbx", "rbp", "r12", "r13", "r14", "r15"],
    placer=SystemVPlacer,
    float_count="rax",
    returns_room=True,
    va_list=VA_LIST,
)
X86_64 = x86(
    "x86-64",
    ["rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", *SYSTEM_V.saved],
    XMM,
    {
        "c": SYSTEM_V,
        "internal": SYSTEM_V._replace(integers=[*SYSTEM_V.integers, "r10", "r11"]),
        "tail": SYSTEM_V._replace(integers=["rax", *SYSTEM_V.integers, "r10", "r11"], saved=[]),
    },
)
