"""Cut the program at its first return, and refuse one that has no result or reads what is unset.

(MOV, a, 1)            (MOV, a, 1)
(RET, , a)      =>     (RET, , a)
(RET, , 2)
"""

from __future__ import annotations

from languages.kit import transform
from languages.lab import Defined, LabIR
from languages.lab.forms import Assign, Compute, Listing, Return
from languages.lab.invariants import names_read
from languages.source import CompileError


@transform(LabIR, Defined)
def check_definitions(program: Listing) -> Listing:
    written: set[str] = set()
    for count, stmt in enumerate(program.statements, start=1):
        for name in names_read(stmt):
            if name.name not in written:
                raise CompileError(f"{name.name} is read before it is given a value", name.at)
        if isinstance(stmt, Return):
            return program.set(statements=program.statements[:count])
        assert isinstance(stmt, Assign | Compute)
        written.add(stmt.dest.name)
    last = program.statements[-1] if program.statements else program
    raise CompileError("the program has no result: it never returns", last.at)
