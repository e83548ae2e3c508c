"""What must hold of the lab's programs, beyond their grammar."""

from __future__ import annotations

from languages.kit import Violation, descendants
from languages.lab import forms as f


def names_read(stmt: f.Stmt) -> list[f.Name]:
    """In the order of the text."""
    match stmt:
        case f.Compute(_, _, left, right):
            return [atom for atom in (left, right) if isinstance(atom, f.Name)]
        case f.Assign(_, value) | f.Return(value):
            return [each for each in descendants(value) if isinstance(each, f.Name)]
    return []


def numbers_fit(program: f.Listing) -> None:
    """Every number is a signed 32-bit integer."""
    for form in descendants(program):
        if isinstance(form, f.Number) and not -(2**31) <= form.value < 2**31:
            raise Violation(f"{form.value} does not fit in 32 bits", form)


def names_declared(program: f.Listing) -> None:
    """Each variable has one declaration, which comes before its uses."""
    declared: set[str] = set()
    for stmt in program.statements:
        for name in [each for each in descendants(stmt) if isinstance(each, f.Name)]:
            if isinstance(stmt, f.Declare) == (name.name in declared):
                problem = "declared twice" if name.name in declared else "not declared"
                raise Violation(f"{name.name} is {problem}", name)
            declared.add(name.name)


def set_before_use(program: f.Listing) -> None:
    """A variable is written before it is read."""
    written: set[str] = set()
    for stmt in program.statements:
        for name in names_read(stmt):
            if name.name not in written:
                raise Violation(f"{name.name} is read before it is set", name)
        if isinstance(stmt, f.Assign | f.Compute):
            written.add(stmt.dest.name)


def ends_with_return(program: f.Listing) -> None:
    """The last instruction is the only return."""
    returns = [n for n, stmt in enumerate(program.statements) if isinstance(stmt, f.Return)]
    if returns != [len(program.statements) - 1]:
        raise Violation("there must be one return, at the end", program)
