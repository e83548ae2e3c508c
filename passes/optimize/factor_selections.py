"""Select what to add, not which sum to keep, if the test is ready before the running total is.

    more = total + x                            extra = x if x > 0 else 0
    next = more if x > 0 else total      =>     next = total + extra

The selection is then no longer part of the chain that leads from one round to the next.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.operands import reads
from passes.analysis.flow.definitions import definitions
from passes.analysis.loops.lateness import EARLY, lateness
from passes.editing.edits import map_statements
from passes.editing.emitting import Code
from passes.editing.optimization import optimization


@optimization
def factor_selections(function: b.Function) -> b.Function:
    factored: dict[str, b.Expr] = {}

    def as_sums(atom: b.Atom, zero: b.Atom) -> dict[b.Atom, b.Atom]:
        """The ways to write an atom as a total plus something."""
        sums = {atom: zero}
        if type(atom) is b.Var:
            match factored.get(atom.name) or definitions(function).get(atom.name):
                case b.Binary("add", x, y):
                    sums.update({x: y, y: x})
        return sums

    def late(*atoms: b.Atom) -> int:
        return max([EARLY, *[lateness(function).get(n, EARLY) for a in atoms for n in reads(a)]])

    def factor(stmt: b.Stmt) -> list[b.Stmt] | None:
        if type(stmt) is not b.Assign or type(select := stmt.value) is not b.Select:
            return None
        if stmt.dest.type not in ("i32", "i64"):
            return None
        zero = b.Int(0, stmt.dest.type)
        yes, no = as_sums(select.then, zero), as_sums(select.otherwise, zero)
        for total in yes:
            if total in no and late(total) > late(select.left, select.right, yes[total], no[total]):
                code = Code()
                extra = code.let(select.set(then=yes[total], otherwise=no[total]), "extra")
                factored[stmt.dest.name] = b.Binary("add", total, extra)
                return [*code, stmt.set(value=factored[stmt.dest.name])]
        return None

    return map_statements(function, factor)
