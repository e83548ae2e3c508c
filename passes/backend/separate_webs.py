"""Give each independent life of a variable a name of its own, so that it may have its own register.

movl $1, x            movl $1, x
addl x, y       =>    addl x, y
movl $2, x            movl $2, x.7
addl x, z             addl x.7, z

A *web* is a set of writes joined by the reads that they may reach. A copy or a constant that
nothing reads is dropped on the way.

Chaitin calls this finding the right number of names; see Muchnick, Advanced Compiler Design and
Implementation, section 16.3.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

from languages.analysis.sets import DisjointSets
from languages.blocks.forms import Var
from languages.kit import fresh, rewrite
from languages.machine import Selected
from languages.machine.effects import effect, moved
from languages.machine.flow import graph, liveness
from languages.machine.forms import BasicBlock, Home, Instr, Mem, Procedure
from languages.machine.operands import map_operands, variables
from languages.targets import target_record

Life = tuple[str, str, int]  # A variable, and the block and index of its write; -1 on entry.


@rewrite(Selected, Selected)
def separate_webs(procedure: Procedure) -> Procedure:
    flow, after = graph(procedure), liveness(procedure)
    blocks = [block for block in procedure.blocks if block.label in flow.rank]
    single = with_one_life(blocks) & variables(procedure).keys()
    single.difference_update(after.live_in(flow.entry))
    known = {name: each for name, each in variables(procedure).items() if name not in single}
    wanted = after.bits(known)
    webs = DisjointSets[Life]()
    seen: dict[str, list[tuple[Instr, dict[str, Life], dict[str, Life]]]] = {}
    read: set[Life] = set()
    for block in blocks:
        current: dict[str, Life] = {}
        for index, instr in enumerate(block.body):
            reads, writes = effect(instr)
            if known.keys().isdisjoint(reads + writes):
                seen.setdefault(block.label, []).append((instr, {}, {}))
                continue
            inputs = {n: current.get(n) or (n, block.label, -1) for n in reads if n in known}
            updated = inputs if inputs.keys() & writes and updates(instr) else {}
            outputs = {n: updated.get(n) or (n, block.label, index) for n in writes if n in known}
            current.update(outputs)
            read.update(inputs.values())
            seen.setdefault(block.label, []).append((instr, inputs, outputs))
        for successor in flow.successors[block.label]:
            for name in after.members(after.before[successor] & wanted):
                read.add(leaving := current.get(name) or (name, block.label, -1))
                webs.merge(leaving, (name, successor, -1))

    names: dict[Life, Var] = {}
    unclaimed: dict[str, Var | None] = dict(known)

    def variable(life: Life) -> Var:
        web, name = webs.find(life), life[0]
        if web not in names:
            names[web] = unclaimed.pop(name, None) or Var(fresh(name), known[name].type)
        return names[web]

    def renamed(instr: Instr, inputs: dict[str, Life], outputs: dict[str, Life]) -> Instr:
        if not inputs and not outputs:
            return instr
        sources, dests = ({n: variable(life) for n, life in s.items()} for s in (inputs, outputs))
        if all(new is known[n] for each in (sources, dests) for n, new in each.items()):
            return instr
        rules = target_record().opcodes[instr.op].operands
        args: list[Any] = list(
            map_operands(instr, lambda a: sources.get(a.name, a) if type(a) is Var else a).args
        )
        for number, (rule, arg) in enumerate(zip(rules, instr.args, strict=True)):
            if rule.writes and type(arg) is Var:
                args[number] = dests.get(arg.name, arg)
        return instr.set(args=args)

    def body(label: str) -> list[Instr]:
        return [
            renamed(instr, inputs, outputs)
            for instr, inputs, outputs in seen[label]
            if not (outputs and read.isdisjoint(outputs.values()) and only_writes(instr, single))
        ]

    return procedure.set(blocks=[block.set(body=body(block.label)) for block in blocks])


def with_one_life(blocks: list[BasicBlock]) -> set[str]:
    """Most variables are set once, then perhaps updated, and read. They need no closer look."""
    read: set[str] = set()
    starts: list[str] = []
    for block in blocks:
        for instr in block.body:
            reads, writes = effect(instr)
            read.update(reads)
            for name in writes:
                if name not in reads or not updates(instr):
                    starts.append(name)
    return {name for name, count in Counter(starts).items() if count == 1} & read


def updates(instr: Instr) -> bool:
    return any(rule.reads and rule.writes for rule in target_record().opcodes[instr.op].operands)


def only_writes(instr: Instr, needed: set[str]) -> bool:
    if not needed.isdisjoint(effect(instr)[1]):
        return False
    opcode = target_record().opcodes[instr.op]
    loads = any(
        type(a) is Mem and not r.address for r, a in zip(opcode.operands, instr.args, strict=True)
    )
    is_hidden = opcode.implicit or loads or Home in map(type, instr.args)  # From `effect`.
    return bool(moved(instr)) or not (effect(instr)[0] or is_hidden)
