"""Peepholes for any load/store machine. A family starts from these, and adds its own."""

from __future__ import annotations

from languages.machine.forms import Instr, Mem, Reg
from languages.machine.target import Target
from passes.backend.peephole_rules import Ahead, Rules


def common_rules(target: Target) -> Rules:
    rules, stack_pointer = Rules(), Reg(target.stack_pointer)
    whole = [target.moves[kind] for kind in ("i32", "i64", "f32", "f64") if kind in target.moves]
    copy_for = {moves.load: moves.copy for moves in whole}

    def copy_what_was_stored(store: Instr, load: Instr, ahead: Ahead) -> list[Instr] | None:
        (where, source), (dest, origin) = store.args, load.args
        in_frame = type(where) is Mem and where.base == stack_pointer
        if in_frame and where == origin and type(source) is Reg and source != dest:
            return [store, Instr(copy_for[load.op], [dest, source])]
        return None

    def no_move_back(there: Instr, back: Instr, ahead: Ahead) -> list[Instr] | None:
        return [there] if list(back.args) == list(there.args)[::-1] else None

    for moves in whole:
        rules.rule(moves.store, moves.load)(copy_what_was_stored)
        rules.rule(moves.copy, moves.copy)(no_move_back)
    return rules
