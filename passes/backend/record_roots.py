"""Tell the collector, at each call that may collect, which homes hold live values.

movl %eax, home[0]          movl %eax, home[0]
call f               =>     call f                # roots: home[0]
addl home[0], %eax          addl home[0], %eax
"""

from __future__ import annotations

from languages.kit import rewrite
from languages.machine import Homed, Rooted
from languages.machine.effects import effect, homes, liveness, map_blocks
from languages.machine.forms import BasicBlock, Instr, Procedure


@rewrite(Homed, Rooted)
def record_roots(procedure: Procedure) -> Procedure:
    in_frame = homes(procedure) if procedure.heap else {}
    values = {name: home for name, home in in_frame.items() if home.type == "value"}
    if not values:
        return procedure
    after = liveness(procedure)

    def with_roots(block: BasicBlock) -> list[Instr]:
        live, body = set(after.members(after.after.get(block.label, 0))), []
        for instr in reversed(list(block.body)):
            reads, writes = effect(instr)
            if instr.site is not None and instr.site.collects:
                roots = [values[name] for name in sorted(live) if name in values]
                instr = instr.set(site=instr.site.set(roots=roots))
            body.append(instr)
            live.difference_update(writes)
            live.update(reads)
        return body[::-1]

    return map_blocks(procedure, with_roots)
