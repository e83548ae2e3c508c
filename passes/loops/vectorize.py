"""Loop vectorization: do several iterations of an innermost loop at once, one in each lane.

    goto loop(@a, 0)                                ...
    loop(p, s):                                     vectors(done, sums, left) {role=fast}:
      x = i32[p]                                      ...
      t = s + x                               =>      xs: i32x4 = i32x4[address]
      q = p + 4                                       more: i32x4 = sums + xs
      if q ult end goto loop(q, t) else out           ...
    out: return t                                   rest(...) {role=remainder}:
                                                      ...

The body is first flattened, so that its branches become selections. An integer reduction, such as
this sum, is split among the lanes, which are combined after the loop. A scan, such as a running
total, takes a few steps on whole vectors (see `editing/scanning`). Whatever else passes from one
iteration to the next, such as a sum of floats, is serial: it takes the lanes one by one, in order.
A cell that every iteration stores to is carried like a variable, and put back after the loop.
Integers get the narrowest lanes that give their results, and the widest of all fills a register.
The fields of small records are moved together (see `editing/weaving`). A loop that is seldom busy
may be better served by vectors that only pass over its idle iterations (see `editing/skimming`).

This is legal if no access of a vector overtakes one that it depends on, and if each access that the
program makes only under a condition is harmless without it. `Plan.checks` asks both. The original
loop does the iterations that are left over, or all of them if a check fails at run time. See Allen
and Kennedy, "Automatic Translation of FORTRAN Programs to Vector Form", 1987.
"""

from __future__ import annotations

from functools import partial

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.operands import map_atoms, reads, substitute
from languages.blocks.types import FLOATS, type_of
from languages.kit import here
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.flattening import Flat, flattened
from passes.analysis.loops.formulas import Check
from passes.analysis.loops.interleaving import Group, movable_groups
from passes.analysis.loops.lateness import finishing_times, latest
from passes.analysis.loops.vector_costs import cost, cost_of, vector_bytes
from passes.analysis.loops.vector_plans import Plan
from passes.analysis.loops.walks import Access
from passes.editing.accumulating import Accumulator
from passes.editing.expander import Expander
from passes.editing.fast_loops import FastLoop, Repetition
from passes.editing.loop_optimization import loop_optimization
from passes.editing.scanning import Scanner
from passes.editing.skimming import skimmed
from passes.editing.widening import Widening, first_value, put_back

LARGEST_BODY = 200
SHORT_BODY = 12
LEAST_ITERATIONS = 8  # Fewer do not repay the tests and the remainder.
LEAST_SAVING = 0.25
WORK_PER_CYCLE = 3
LOOP_OVERHEAD = 1  # What counting and branching cost, beside a plain instruction.


@loop_optimization()
def vectorize(loop: CountedLoop) -> list[b.Block] | None:
    if not vector_bytes() or loop.header.role or loop.size > LARGEST_BODY:
        return None
    plan = Plan(flat) if (flat := flattened(loop)) else None
    if plan and not plan.serial and not plan.scans:
        return widened(plan) or skimmed(loop)
    return skimmed(loop) or (widened(plan) if plan else None)


def widened(plan: Plan) -> list[b.Block] | None:
    flat, loop = plan.flat, plan.flat.loop
    is_counted = flat.count.repeats.number is not None
    for lanes in plan.lane_counts() if plan.is_possible() else ():
        least = max(lanes, 4) if is_counted else max(2 * lanes, LEAST_ITERATIONS)
        if loop.is_shorter_than(least):
            continue
        if (checks := plan.checks(lanes)) is not None:
            return vectorized(plan, lanes, checks)
    return None


def vectorized(plan: Plan, lanes: int, checks: list[Check]) -> list[b.Block] | None:
    """None if the vectors, once they are written, turn out not to save enough."""
    flat, loop = plan.flat, plan.flat.loop
    fast = FastLoop(loop, flat.count, copies(flat, lanes) * lanes)
    # What is carried, between the loops. Each is assigned in several places, until SSA is repaired.
    running = {p: temporary(p.type, p.name) for p in plan.carried if p not in flat.cells}
    fast.setup += [b.Assign(var, loop.starts[param]) for param, var in running.items()]
    groups = movable_groups(flat, lanes)  # The checks are for these, so the epilogue has them too.
    Writer(plan, fast, lanes, running, groups).write()
    overhead = 0 if plan.serial else LOOP_OVERHEAD  # A serial chain has time to spare for it.
    work = cost_of(fast.body, fast.nexts.values())
    spared = skipped(loop) if lanes == 2 else 0  # More lanes make up for that in mispredictions.
    each = cost_of(flat.code, flat.carried.values()) - spared + overhead
    scalar = fast.size * max(each, WORK_PER_CYCLE * scalar_delay(plan))
    if not work or work + overhead > (1 - LEAST_SAVING) * scalar:
        return None
    if size := epilogue_size(plan, fast.size):
        Writer(plan, fast.add_epilogue(size), min(lanes, size), running, groups).write()
    return fast.finish(flat.left_behind(running), checks)


def scalar_delay(plan: Plan) -> int:
    """The cycles that an iteration waits for the one before, on account of its scans."""
    chains = [(finishing_times(plan.flat.code, {p.name: 0}), x) for p, x in plan.scans.items()]
    return max([latest([scan.final], times) for times, scan in chains], default=0)


def copies(flat: Flat, lanes: int) -> int:
    """A short body is written out twice; or up to four times, if that leaves no loop."""
    if len(flat.code) > SHORT_BODY:
        return 1
    if (repeats := flat.count.repeats.number) is not None and (repeats + 1) // lanes in (2, 4):
        return (repeats + 1) // lanes
    return 1 if flat.loop.is_shorter_than(8 * lanes) else 2


def skipped(loop: CountedLoop) -> float:
    """What branches save, if they skip half of the work on floats in their arms."""
    arms = [block for block in loop.blocks if not loop.runs_every_iteration(block.label)]
    values = [stmt.value for block in arms for stmt in block.body if type(stmt) is b.Assign]
    return sum([cost(each) for each in values if type_of(each) in FLOATS]) / 2


def epilogue_size(plan: Plan, size: int) -> int | None:
    """A group that leaves few iterations to scalars, if the fast loop's may leave many."""
    short, repeats = 4 if size <= 16 else 8, plan.flat.count.repeats.number
    if plan.serial or plan.scans:
        return None
    if repeats is not None:
        fitting = [
            each for each in (short, 4, 2) if plan.fewest_lanes <= each <= (repeats + 1) % size
        ]
        return max(fitting, default=None)
    if size <= short:
        return None
    return short if size >= 16 or vector_bytes() > 16 else None


class Writer(Widening):
    """A fast loop's body, which does a group of iterations: one vector of them, or a few.

    In its methods, `first` is the vector's first iteration, counted from the start of its group.
    """

    def __init__(
        self,
        plan: Plan,
        into: Repetition,
        lanes: int,
        running: dict[b.Var, b.Var],
        groups: dict[Access, Group],
    ) -> None:
        super().__init__(into, lanes, plan.widths)
        self.plan, self.flat, self.running = plan, plan.flat, running
        # Lanes lie in the order of memory, so a loop that walks down has its first iteration in the
        # last lane. Either way, this gives each lane's iteration, and each iteration's lane.
        self.order = range(lanes)[:: plan.direction]
        self.groups, self.scanners = groups, dict[b.Var, Scanner]()
        self.scanned = [each.final for each in plan.scans.values() if each.step.factor is not None]
        self.revisiting = plan.revisiting(lanes) if isinstance(into, FastLoop) else []
        self.loaded: dict[tuple[b.Kind, b.Address], b.Atom] = {}  # By those.
        self.handed_on: dict[b.Var, tuple[b.Kind, b.Address]] = {}

    def write(self) -> None:
        plan, flat, into = self.plan, self.flat, self.into
        serial = [param for param in plan.carried if param.name in plan.serial]
        own = {p: into.carry(self.start(p, into.before), p.name, p.type) for p in serial}
        own |= {param: into.carry(self.counter(param), param.name) for param in flat.counters}
        self.scalars |= {param.name: own[param] for param in serial}
        self.vectors |= {param.name: own[param] for param in flat.counters}
        sums = [Accumulator(self, p, op, plan.terms[p]) for p, op in plan.reductions.items()]
        for param, scan in plan.scans.items():
            start = self.start(param, into.before)
            self.scanners[param] = Scanner(self, param, scan, start, self.order)
        for first in range(0, into.size, self.lanes):
            for stmt in plan.code:
                self.statement(stmt, first)
            for accumulator in sums:
                accumulator.accumulate()
            self.serial_iterations()
            for param, values in flat.counters.items():
                leap = self.vector(into.before.value(values.step * self.lanes))
                self.vectors[param.name] = self.code.op("add", self.vectors[param.name], leap)
        into.nexts |= {var: (self.vectors | self.scalars)[p.name] for p, var in own.items()}
        into.nexts |= {var: self.loaded[cells] for var, cells in self.handed_on.items()}
        results = {param: self.scalars[param.name] for param in serial}
        results |= {each.total: each.result(self.start(each.total, into.after)) for each in sums}
        results |= {param: scanner.result() for param, scanner in self.scanners.items()}
        for param, cut in plan.truncations.items():
            whole = reads(cut)[0]
            results[param] = into.after.let(substitute(cut, {whole: results[param]}))
        results |= {cell: results[param] for cell, param in plan.mirrors.items()}
        for param, value in results.items():
            if param in flat.cells:
                put_back(param, value, flat, into.after)
            else:
                into.after.append(b.Assign(self.running[param], value))

    def start(self, carried: b.Var, code: Expander) -> b.Atom:
        return self.running.get(carried) or first_value(carried, self.flat, code)

    def counter(self, param: b.Var) -> b.Atom:
        values, before = self.flat.counters[param], self.into.before
        first = before.value(values.after(self.into.skipped))
        return self.progression(first, before.value(values.step), self.order)

    def statement(self, stmt: b.Stmt, first: int) -> None:
        here.at, plan = stmt.at, self.plan
        if type(stmt) is b.Store:
            self.store_lanes(stmt, first)
        elif (
            type(stmt) is not b.Assign or stmt.dest.name in plan.serial or stmt.dest in self.scanned
        ):
            return
        elif stmt.dest in self.scanners:
            self.scanners[stmt.dest].advance()
        elif stmt.dest.name not in plan.varying:
            self.scalars[stmt.dest.name] = self.into.before.atom(self.invariant(stmt.value))
        elif type(stmt.value) is b.Load:
            self.vectors[stmt.dest.name] = self.load_lanes(stmt.value, first)
        else:
            self.assign(stmt.dest, stmt.value)

    def invariant(self, expr: b.Expr) -> b.Expr:
        """A load from a fixed cell, and what comes of it, are done once before the loop."""
        if type(expr) is b.Load:
            return b.Load(expr.kind, self.into.ahead(self.flat.walks.of(expr), 0))
        return map_atoms(expr, partial(self.scalar, lane=0))

    def load_lanes(self, load: b.Load, first: int) -> b.Atom:
        """One load for adjacent cells, a few for a group, and else one a lane."""
        if load in self.revisiting:
            return self.extended(self.revisited(load, first), load.kind)
        if self.plan.neighbourly(load):
            return self.load(load.kind, self.lowest(load, first), backward=self.is_backward(load))
        if group := self.groups.get(load):
            start = self.lowest(group.lowest, first)
            return self.load_field(load, group, start, backward=self.is_backward(load))
        loads = [b.Load(load.kind, self.address(load, first + each)) for each in self.order]
        return self.pack([self.into.body.let(each) for each in loads], self.into.body)

    def revisited(self, load: b.Load, first: int) -> b.Atom:
        """A stencil comes back to its cells, in this group or the next. They are loaded once."""
        into, walks, kind = self.into, self.flat.walks, self.kind(load.kind)

        def cells(each: Access, first: int) -> tuple[b.Kind, b.Address]:
            return self.kind(each.kind), into.ahead(walks.of(each), first)

        if (wanted := cells(load, first)) not in self.loaded:
            following, last = cells(load, first + into.size), into.size - self.lanes
            if any(cells(each, last) == following for each in self.revisiting):
                opening = into.before.let(b.Load(*wanted))
                self.loaded[wanted] = param = into.carry(opening, "cells")
                self.handed_on[param] = following
            else:
                self.loaded[wanted] = into.body.let(b.Load(kind, self.address(load, first)))
        return self.loaded[wanted]

    def store_lanes(self, store: b.Store, first: int) -> None:
        if self.plan.neighbourly(store):
            return self.store(store, self.lowest(store, first), backward=self.is_backward(store))
        if group := self.groups.get(store):
            start = self.lowest(group.lowest, first)
            return self.store_field(store, group, start, backward=self.is_backward(store))
        for iteration, lane in enumerate(self.order):
            address, value = self.address(store, first + iteration), self.scalar(store.value, lane)
            self.into.body.append(b.Store(store.kind, address, value))
        return None

    def is_backward(self, reached: Access) -> bool:
        return self.plan.walks_down(reached) != (self.plan.direction < 0)

    def lowest(self, reached: Access, first: int) -> b.Address:
        return self.address(reached, first + (self.lanes - 1) * self.plan.walks_down(reached))

    def address(self, reached: Access, iteration: int) -> b.Address:
        """Where an access is in that iteration of the current group."""
        walk = self.flat.walks.of(reached)
        return self.into.moving(self.into.ahead(walk, iteration), walk.stride)

    def serial_iterations(self) -> None:
        """Run the serial statements once for each lane, as scalars."""
        serial = self.plan.serial
        code = [stmt for stmt in self.plan.assignments if stmt.dest.name in serial]
        carried = {param: x for param, x in self.plan.carried.items() if param.name in serial}
        for lane in self.order:
            scalar = partial(self.scalar, lane=lane)
            for stmt in code:
                self.scalars[stmt.dest.name] = self.into.body.let(map_atoms(stmt.value, scalar))
            self.scalars |= {param.name: scalar(x) for param, x in carried.items()}
