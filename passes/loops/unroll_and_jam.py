"""Unroll and jam: run an inner loop for several iterations of the outer loop at once.

    goto columns(@a)                                           ...
    columns(top):                                              vectors(sums, ...) {role=fast}:
      goto rows(top, 0, 0)                                       ...
    rows(p, i, s):                                               xs: i32x4 = i32x4[row]
      x = i32[p]                                                 more: i32x4 = sums + xs
      t = s + x                                                  ...
      below = p + 400                                            i32x4[&lanes] = more
      j = i + 1                                          =>      ...
      if j < n goto rows(below, j, t) else next                resume(...):
    next:                                                        ...
      i32[top + -400] = t                                      rest(...) {role=remainder}:
      right = top + 4                                            x = i32[p]
      if right ult @a+400 goto columns(right) else out           t = s + x
    out: return                                                  ...

The outer iterations that run together are lanes. If their cells lie side by side, as these columns
do, the lanes are those of vectors, which is outer-loop vectorization. Otherwise they are scalars
that need not wait for each other. Each lane keeps its own order, so sums of floats are exact.
Lanes that all update one row take turns at each cell, which is then loaded and stored once. Rows
that are relaxed in place, as in Gauss-Seidel, follow each other a step behind, as a wave.

The outer loop keeps its shape. When it gets to the inner loop and no lane is waiting, a fast loop
runs all but the last inner iteration for this outer iteration and the next few, and leaves what
they carry in buffers. Each outer iteration then resumes the inner loop from its lane's results.
So the last iteration, with whatever it leaves for the code after it, still runs in its own turn.

This is legal if the later lanes will all enter the inner loop and run it for at least as long, if
what they take from the outer loop can be computed now, and if no access that runs ahead overtakes
one that it depends on. In `analysis/loops/`, `jamming` and `jam_dependences` decide that, with
tests at run time if need be. An access's `Grid` has its two walks: `down` the inner loop, and
`across` the lanes.

An inner loop that only computes with floats, until its own values end it, is run ahead in much the
same way: see `editing/lockstep`.

See Callahan, Cocke and Kennedy, "Estimating Interlock and Improving Balance for Pipelined
Architectures", 1988.
"""

from __future__ import annotations

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS
from languages.blocks.operands import atoms
from languages.blocks.types import FLOATS, SIZE, loaded, type_of
from languages.targets import target_record
from passes.analysis.flow.effects import access
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.divergence import as_divergence
from passes.analysis.loops.jam_dependences import Dependences
from passes.analysis.loops.jamming import Jam, as_jam
from passes.analysis.loops.nests import as_nest
from passes.analysis.loops.reductions import depending_on
from passes.analysis.loops.vector_costs import (
    SHORTEST_VECTOR,
    fits_in_lanes,
    has_vector_form,
    lane_count,
)
from passes.editing.lanes import Writer
from passes.editing.lockstep import Lockstep
from passes.editing.loop_optimization import loop_optimization

LARGEST_BODY = 32
LEAST_ITERATIONS = 8


@loop_optimization(height=2)
def unroll_and_jam(outer: CountedLoop) -> list[b.Block | b.Storage] | None:
    if outer.header.role or not outer.loop.children:
        return None
    now = outer.from_this_iteration()  # The first lane is whichever iteration finds none waiting.
    for child in outer.loop.children:
        nest = as_nest(now, child)
        jam = as_jam(nest) if nest else None
        if not jam and (blocks := in_lockstep(outer, child)):
            return blocks
        if not jam or len(jam.flat.code) > LARGEST_BODY:
            continue
        width = vector_width(jam)
        lanes = width * copies(jam)
        if not pays(jam, width) or is_crowded(jam) or outer.is_shorter_than(lanes):
            continue
        dependences = Dependences(jam, lanes)
        if (checks := dependences.checks()) is not None:
            return Writer(jam, lanes, width).jammed(outer, checks, dependences.watched)
    return None


def in_lockstep(outer: CountedLoop, child: Loop) -> list[b.Block | b.Storage] | None:
    if lane_count() == 1 or not (nest := as_divergence(outer.from_this_iteration(), child)):
        return None
    if len(nest.code) > LARGEST_BODY or nest.inner.is_shorter_than(2 * LEAST_ITERATIONS):
        return None
    if not any(param.type in FLOATS for param in nest.state):  # Integers do not wait long enough.
        return None
    lockstep = Lockstep(nest)
    return None if outer.is_shorter_than(2 * lockstep.lanes) else lockstep.blocks(outer)


def vector_width(jam: Jam) -> int:
    """1, unless each access is to cells side by side in the lanes, or to one cell in them all."""
    flat = jam.flat
    moving = [each for each in flat.accesses if jam.grids[each].across.stride.number != 0]
    arithmetic = [s.value for s in flat.code if type(s) is b.Assign and not access(s)]
    types = [loaded(each.kind) for each in flat.accesses] + [p.type for p in flat.carried]
    types += [type_of(each) for expr in arithmetic for each in (expr, *atoms(expr))]
    if jam.shared_stores or not all(map(fits_in_lanes, types)):
        return 1
    width = lane_count(max([SIZE[each] for each in types], default=4))
    are_rows = all(
        jam.grids[each].across.stride.number == SIZE[each.kind]
        and width * SIZE[each.kind] >= SHORTEST_VECTOR
        for each in moving
    )
    return width if are_rows and all(map(has_vector_form, arithmetic)) else 1


def copies(jam: Jam) -> int:
    """How many copies of the body: four, if what they carry leaves half the registers free."""
    half_the_registers = len(target_record().allocatable["float"]) // 2
    return 4 if 4 * len(jam.flat.carried) <= half_the_registers else 2


def is_crowded(jam: Jam) -> bool:
    """The floats that the copies take from the outer loop would not stay in registers."""
    floats = [each for each in jam.inputs if each.type in FLOATS]
    return copies(jam) * len(floats) > len(target_record().allocatable["float"])


def pays(jam: Jam, width: int) -> bool:
    """Columns become rows; or else slow chains overlap, or the lanes share loads or stores."""
    inner, flat = jam.nest.inner, jam.flat
    if inner.is_shorter_than(LEAST_ITERATIONS):
        return False
    grids = [jam.grids[reached] for reached in flat.accesses]
    # A column is walked in long steps, while the next lane's cell lies near, in the cache line.
    has_column = any(grid.across.is_near and not grid.down.is_near for grid in grids)
    has_column = has_column or any(each.within.across.is_near for each in jam.rows.values())
    waits = any(param.type in FLOATS or param not in flat.reductions for param in flat.carried)
    shares = lane_count() == 1 and any(grid.across.stride.number == 0 for grid in grids)
    is_branchy = width == 1 and len(inner.blocks) > 1  # Scalars would do both arms for nothing.
    if jam.shared_stores:
        return not is_branchy
    if is_slow_through_memory(jam):
        return not is_branchy
    return has_column or (bool(flat.carried) and (waits or shares) and not is_branchy)


def is_slow_through_memory(jam: Jam) -> bool:
    """An iteration loads what the last one stored, and divides it or does float arithmetic."""
    code, grids = jam.flat.code, jam.grids
    stores = [grids[s] for s in code if type(s) is b.Store and grids[s].down.stride.number]
    fed = [
        s.dest.name
        for s in code
        if type(s) is b.Assign and type(s.value) is b.Load
        if any(grids[s.value].distance_to(x) == x.down.stride.number for x in stores)
    ]
    chain = depending_on(fed, code)
    steps = [s.value for s in code if type(s) is b.Assign and s.dest.name in chain]
    return any(type(x) is b.Binary and (x.op in DIVISIONS or type_of(x) in FLOATS) for x in steps)
