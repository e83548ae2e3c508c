"""Make each procedure's frame on the way in, and unmake it on every way out.

The compiler's own pass asks each target's folder for these instructions. This one stands alone,
for x86 and RISC-V, and for frames that one instruction can make.
"""

from __future__ import annotations

from languages.kit import rewrite
from languages.machine import Assembly, Ordered
from languages.machine.forms import BasicBlock, Imm, Instr, Mem, Procedure, Reg
from languages.targets import target_record


@rewrite(Ordered, Assembly)
def prelude_conclusion(procedure: Procedure) -> Procedure:
    target, frame = target_record(), procedure.frame
    assert frame is not None
    word, sp = target.model.word_bytes, Reg(target.stack_pointer)
    # Without a link register, the call has already pushed the frame's top word.
    size = frame.size if target.link_register else frame.size - word
    places = [(Reg(name), Mem(sp, size - word * n)) for n, name in enumerate(frame.saved, 1)]
    saves = [target.move(place, register, target.model.word) for register, place in places]
    restores = [target.move(register, place, target.model.word) for register, place in places]

    def completed(block: BasicBlock) -> BasicBlock:
        body = [*move_stack(-size), *saves] if block is procedure.blocks[0] else []
        for instr in block.body:
            if target.opcodes[instr.op].flow in ("return", "tail call"):
                body += [*restores, *move_stack(size)]
            body.append(instr)
        return block.set(body=body)

    return procedure.set(blocks=[completed(block) for block in procedure.blocks])


def move_stack(amount: int) -> list[Instr]:
    target = target_record()
    sp = Reg(target.stack_pointer)
    if amount == 0:
        return []
    if target.family == "x86":
        return [Instr("addl" if target.model.word == "i32" else "addq", [sp, Imm(amount)])]
    return [Instr("addi", [sp, sp, Imm(amount)])]
