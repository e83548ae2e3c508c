"""Refuse a variable that is not declared before it is used, or is declared twice.

int a;
a = b + 1;    =>    error: b is not declared
"""

from __future__ import annotations

from languages.kit import descendants, transform
from languages.lab import Declared, Lab
from languages.lab.forms import Declare, Listing, Name
from languages.source import CompileError, Diagnostic


@transform(Lab, Declared)
def check_declarations(program: Listing) -> Listing:
    known: set[str] = set()
    errors = []
    for stmt in program.statements:
        for name in [each for each in descendants(stmt) if isinstance(each, Name)]:
            if isinstance(stmt, Declare) and name.name in known:
                errors.append(Diagnostic(f"{name.name} is already declared", name.at))
            elif not isinstance(stmt, Declare) and name.name not in known:
                message = f"{name.name} is not declared: write `int {name.name};` before this"
                errors.append(Diagnostic(message, name.at))
            known.add(name.name)  # One error for each name is enough.
    if errors:
        raise CompileError(*errors[0], *errors[1:])
    return program
