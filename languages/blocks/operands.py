"""What a statement or a block's end reads and writes, and copies with other operands."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from operator import is_
from typing import Any, TypeVar

from languages.blocks.forms import Atom, Block, Branch, End, Function, Jump, Stmt, Var
from languages.blocks.operand_walkers import ATOMS, GATHERERS, OPERAND_FIELDS, READERS, REPLACERS
from languages.kit import Form, remembered
from languages.kit.forms import VECTOR

F = TypeVar("F", bound=Form)


@remembered
def atoms(form: Form) -> list[Atom]:
    """The atoms that a statement, an end or an expression reads, in order."""
    return [form] if type(form) in ATOMS else GATHERERS[type(form)](form, [])  # type: ignore[list-item]


def atoms_in(block: Block) -> list[Atom]:
    """Those of a whole block. Asking `atoms` would leave a list on each of its statements."""
    found: list[Atom] = []
    for stmt in (*block.body, block.end):
        GATHERERS[type(stmt)](stmt, found)
    return found


def reads(form: Form) -> list[str]:
    """The names of the variables among `atoms`."""
    return READERS[type(form)](form, [])  # type: ignore[no-any-return]


def written(stmt: Stmt | End) -> Var | None:
    return getattr(stmt, "dest", None)


def map_atoms(form: F, change: Callable[[Any], Any]) -> F:
    """The form with `change` applied to each atom that it reads."""
    if type(form) in ATOMS:
        return change(form)  # type: ignore[no-any-return]
    changes = {}
    for name in OPERAND_FIELDS[type(form)]:
        old = getattr(form, name)
        if type(old) in ATOMS:  # Much the commonest, so not worth a call.
            if (new := change(old)) is not old:
                changes[name] = new
        elif type(old) is VECTOR:
            atoms_now = [change(atom) for atom in old]
            if not all(map(is_, atoms_now, old)):
                changes[name] = atoms_now
        elif old is not None and (new := map_atoms(old, change)) is not old:
            changes[name] = new
    return form.set(**changes) if changes else form


def substitute(form: F, values: Mapping[str, Atom]) -> F:
    """The form with each variable that it reads replaced by its entry in `values`, if any."""
    return REPLACERS[type(form)](form, values) if values else form


def jumps(end: End) -> tuple[Jump, ...]:
    if type(end) is Branch:
        return end.then, end.otherwise
    return (end,) if type(end) is Jump else ()


def successors(end: End) -> list[str]:
    """The labels of its `jumps`."""
    if type(end) is Branch:
        return [end.then.label, end.otherwise.label]
    return [end.label] if type(end) is Jump else []


def map_jumps(end: End, change: Callable[[Jump], Jump]) -> End:
    if type(end) is Branch:
        then, otherwise = change(end.then), change(end.otherwise)
        same = then is end.then and otherwise is end.otherwise
        return end if same else end.set(then=then, otherwise=otherwise)
    return change(end) if type(end) is Jump else end


def contents(block: Block) -> list[Stmt | End]:
    return [*block.body, block.end]


def statements(function: Function) -> Iterator[Stmt | End]:
    """Every statement and end in a function."""
    for block in function.blocks:
        yield from block.body
        yield block.end
