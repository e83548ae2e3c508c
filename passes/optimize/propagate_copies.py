"""Use the original in place of a copy. A block parameter that always gets one value is a copy.

    start:    x = n                          start:  goto loop
              goto loop(x)             =>    loop:   call @print(n)
    loop(y):  call @print(y)                         goto loop
              goto loop(y)

A parameter is taken to equal its first argument until another argument differs, which also finds
the parameters that only pass one value round among themselves.
"""

from __future__ import annotations

from languages.blocks.forms import Assign, Atom, Function, Var
from passes.analysis.flow.definitions import arguments, in_order
from passes.editing.edits import (
    stand_in,
    substitute_all,
    with_blocks,
    with_body,
    without_parameters,
)
from passes.editing.optimization import optimization


@optimization
def propagate_copies(function: Function) -> Function:
    originals = find_originals(function)
    if not originals:
        return function
    blocks = [
        with_body(b, [s for s in b.body if type(s) is not Assign or s.dest.name not in originals])
        for b in function.blocks
    ]
    return substitute_all(without_parameters(with_blocks(function, blocks), originals), originals)


def find_originals(function: Function) -> dict[str, Atom]:
    sources: dict[str, tuple[Var, list[Atom]]] = {}
    for block in in_order(function):
        for param in block.params:
            sources[param.name] = param, arguments(function)[param.name]
        for stmt in block.body:
            if type(stmt) is Assign and isinstance(stmt.value, Atom):
                sources[stmt.dest.name] = stmt.dest, [stmt.value]
    values: dict[str, Atom] = {}
    distinct: set[str] = set()  # Those found to be no copy.
    changed = True
    while changed:
        changed = False
        for name, (var, atoms) in sources.items():
            if name in distinct:
                continue
            known = [
                values.get(atom.name) if type(atom) is Var and atom.name in sources else atom
                for atom in atoms
            ]
            first, *others = [atom for atom in known if atom is not None]
            value = stand_in(var, first)
            if value is None or others.count(first) < len(others):
                distinct.add(name)
                value = var
            if values.get(name) is not value and values.get(name) != value:
                values[name], changed = value, True
    return {name: value for name, value in values.items() if name not in distinct}
