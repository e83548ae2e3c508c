"""Subscripts that wrap round, as on a torus or in a ring, and for how long none of them does.

    for (j = 0; j < n; j++) ... row[(j + 1) % n] ...        it is row[j + 1] until j is n - 1

Until a remainder comes round to zero, it is its dividend less a fixed multiple of the divisor.
"""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.operands import atoms, reads
from passes.analysis.loops.borders import LEAST_ITERATIONS, is_doubtful
from passes.analysis.loops.counting import CountedLoop, bases_in
from passes.analysis.loops.formulas import Check, Formula, compare, formula, least, select
from passes.analysis.loops.reductions import depending_on

SHORTEST_PERIOD = 64


class Lap(NamedTuple):
    """If the `checks` hold, then until the counter gets to `stop`, each of the remainders is its
    dividend less an amount."""

    amounts: dict[b.Assign, Formula]
    stop: Formula
    checks: list[Check]


def lap(loop: CountedLoop) -> Lap | None:
    """From the iteration in progress, in an innermost loop."""
    if loop.loop.children or loop.has_calls:
        return None
    steps = [s for s in loop.statements if type(s) is b.Assign and type(s.value) is b.Binary]
    remainders = {stmt: by for stmt in steps if (by := period(stmt, loop))}
    if not remainders or not (count := loop.count) or not count.guarded:
        return None
    if count.step != 1 or count.test not in ("lt", "le") or count.guarded.type != "i32":
        return None
    now, amounts, rooms, checks = loop.from_this_iteration(), {}, [], list[Check]()
    for stmt, divisor in remainders.items():
        values = now.recurrence(dividend := atoms(stmt)[0])
        if values and values.is_fixed:
            continue
        if not values or values.step.number != 1 or is_doubtful(dividend, loop):
            return None
        first, one = values.first, divisor.like(1)
        place = first.apply("urem", select(Check("gt", divisor, one), divisor, one))
        amounts[stmt] = first - place
        rooms.append(divisor - place)
        # Neither is negative, and the dividend will not wrap.
        checks += compare("ult", first, 1 << 30), compare("ult", divisor - 1, 1 << 30)
    if not amounts or loop.is_shorter_than(LEAST_ITERATIONS):
        return None
    counter = formula(count.guarded)
    length = reduce(least, dict.fromkeys(rooms), formula(count.bound) - counter)
    return Lap(amounts, counter + length, checks)


def period(stmt: b.Assign, loop: CountedLoop) -> Formula | None:
    """The divisor, if the statement gives a subscript that takes long to come round."""
    match stmt.value:
        case b.Binary("and", x, b.Int(mask, "i32")) if mask > 0 and mask & mask + 1 == 0:
            divisor, is_long = formula(b.Int(mask, "i32")) + 1, mask + 1 >= SHORTEST_PERIOD
        case b.Binary("rem" | "urem", x, b.Int(number, "i32") as by):
            divisor, is_long = formula(by), number >= SHORTEST_PERIOD
        case b.Binary("rem" | "urem", x, b.Var(type="i32") as by):
            divisor = formula(by)
            is_long = loop.is_invariant(by) and by in atoms(loop.latch.end)[:2]
        case _:
            return None
    if not is_long or loop.is_invariant(x):
        return None
    made = depending_on([stmt.dest.name], loop.statements, through_loads=False)
    return divisor if any(made.intersection(reads(x)) for x in bases_in(loop.blocks)) else None
