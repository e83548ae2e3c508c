"""In the least or the greatest of three, take last the one that waits for the previous round.

    t = min(b, late)          =>      t = min(a, b)
    r = min(a, t)                     r = min(t, late)

The chain that leads from one round to the next is then one selection shorter.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.flow import graph
from passes.analysis.flow.definitions import definition, use_counts
from passes.analysis.loops.lateness import EARLY, lateness
from passes.analysis.loops.reductions import as_extreme, combined
from passes.editing.edits import map_statements
from passes.editing.emitting import Code
from passes.editing.optimization import optimization


@optimization
def regroup_extremes(function: b.Function) -> b.Function:
    def late(atom: b.Atom) -> int:
        return lateness(function).get(getattr(atom, "name", ""), EARLY)

    def regroup(stmt: b.Stmt) -> list[b.Stmt] | None:
        if type(stmt) is not b.Assign or stmt.dest.type != "i32":
            return None
        if not (outer := extreme(stmt.value)):
            return None
        for one, other in ((outer.left, outer.right), (outer.right, outer.left)):
            inner = extreme(definition(other, function))
            if inner and inner.op == outer.op and is_used_only_here(other):
                first, second, last = sorted([one, inner.left, inner.right], key=late)
                if late(last) > late(second) and last is not one:
                    code = Code()
                    sooner = code.let(combined(outer.op, first, second))
                    return [*code, stmt.set(value=combined(outer.op, sooner, last))]
        return None

    def is_used_only_here(atom: b.Atom) -> bool:
        return type(atom) is b.Var and use_counts(function)[atom.name] == 2  # Tested, and chosen.

    return map_statements(function, regroup) if graph(function).loops else function


def extreme(expr: b.Expr | None) -> b.Binary | None:
    found = as_extreme(expr) if type(expr) is b.Select else None
    return found if type(found) is b.Binary else None
