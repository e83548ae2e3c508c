"""Whether an inner loop may run ahead, for several iterations of the outer loop at once.

The outer iterations that run together are lanes. The nest is seen from the entry of its inner
loop, so the first lane is the iteration in progress. `jam_dependences` then tests the accesses.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.operands import atoms
from passes.analysis.flow.definitions import definitions
from passes.analysis.flow.effects import is_speculable
from passes.analysis.loops.flattening import Flat, flattened
from passes.analysis.loops.induction import Recurrence
from passes.analysis.loops.nests import Grid, Nest
from passes.analysis.loops.rows import RowAccess, row_accesses
from passes.analysis.loops.walks import Access

Input = Recurrence | Grid | b.Expr  # An induction variable, a load, or arithmetic on other inputs.
Rows = dict[Access, RowAccess]


class Jam:
    """`inputs` has what the inner loop takes from the outer one, each after its own operands."""

    def __init__(self, nest: Nest, flat: Flat, grids: dict[Access, Grid], rows: Rows) -> None:
        self.nest, self.flat, self.grids, self.rows = nest, flat, grids, rows
        self.inputs: dict[b.Var, Input] = {}
        self.starts: dict[b.Var, b.Atom] = {}  # Of what is carried. A reduction needs none.
        self.reloaded: set[b.Var] = set()  # The inputs that the outer loop has no variable for.
        for param in flat.carried:
            if param in flat.reductions:
                continue
            self.starts[param] = nest.inner.starts.get(param, param)
            if store := flat.cells.get(param):
                loading = grids[store].down._replace(access=b.Load(store.kind, store.address))
                self.starts[param] = start = b.Var(f"{param.name}.start", param.type)
                self.inputs[start] = grids[store]._replace(down=loading)
                self.reloaded.add(start)

    @property
    def shared_stores(self) -> list[b.Store]:
        """Those that every lane makes to one line, as `c[j] += a[k] * b[k][j]` does for each k."""
        stores = [each for each in self.flat.accesses if type(each) is b.Store]
        return [store for store in stores if self.grids[store].across.stride.number == 0]

    def has_inputs(self) -> bool:
        """Can each lane have now all that its inner loop will read?"""
        flat, inner = self.flat, self.nest.inner
        values = [stmt.value for stmt in flat.code if isinstance(stmt, b.Assign | b.Store)]
        used = [atom for value in values if type(value) is not b.Load for atom in atoms(value)]
        used += [*self.starts.values(), *flat.carried.values()]
        own = {s.dest for s in flat.code if type(s) is b.Assign}.union(inner.params, flat.cells)
        return all(atom in own or self.add_input(atom) for atom in used)

    def add_input(self, atom: b.Atom) -> bool:
        outer = self.nest.outer
        if type(atom) is not b.Var or atom in self.inputs or outer.is_invariant(atom):
            return True
        expr = definitions(outer.function).get(atom.name)
        if values := outer.recurrence(atom):
            self.inputs[atom] = values
        elif type(expr) is b.Load:
            if grid := self.nest.outside(expr):
                self.inputs[atom] = grid
        elif expr and is_speculable(b.Assign(atom, expr)) and all(map(self.add_input, atoms(expr))):
            self.inputs[atom] = expr
        return atom in self.inputs

    def runs_as_long(self) -> bool:
        """Will the inner loop count alike in the later lanes, and run for at least as long?"""
        nest, count = self.nest, self.nest.inner_count
        counters = [count.values, *self.flat.counters.values()]
        if not all(nest.fixed(part) for values in counters for part in values):
            return False
        bounds = nest.outer.recurrence(count.bound)
        if not bounds or bounds.is_fixed:
            return bounds is not None
        # A triangle. What the later lanes do beyond this one's count is done in its own time.
        recedes = count.test in ("lt", "gt") and count.step * nest.outer_count.step > 0
        only_loads = b.Store not in map(type, self.flat.accesses)
        return recedes and only_loads and nest.outer_count.keeps_in_range(bounds, is_signed=True)


def as_jam(nest: Nest) -> Jam | None:
    rows = row_accesses(nest)
    # Work on rows from a table may be dropped, for having read a cell too soon. It must not fault.
    flat = flattened(nest.inner, rows, may_divide=not rows)
    if not flat or (rows and b.Store in map(type, flat.accesses)):  # See `Dependences.watched`.
        return None
    grids = {}
    for reached in (*flat.accesses, *flat.cells.values()):
        if not (grid := rows[reached].within if reached in rows else nest.inside(reached)):
            return None
        grids[reached] = grid
    jam = Jam(nest, flat, grids, {load: rows[load] for load in rows if load in grids})
    is_tagged = any(param.type == "value" for param in flat.carried)
    return jam if not is_tagged and jam.has_inputs() and jam.runs_as_long() else None
