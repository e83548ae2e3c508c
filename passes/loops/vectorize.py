"""Do several rounds of an innermost loop at once, one in each lane of a vector.

    loop(i, s):  x = i32[@a + i * 4]            fast(p, v):  xs = i32x4[p]
                 t = s + x               =>                  w = v + xs
                 ... goto loop(i + 1, t)                     ... goto fast(p + 16, w)
                                                after:       add up w's lanes; do the rounds left

Branches become selections. Integer reductions are split among the lanes. Whatever else goes from
round to round, such as a sum of floats, takes the lanes one by one, in order. Where arrays may
overlap, a test before the loop decides.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.operands import map_atoms
from languages.kit import here
from languages.targets import data_model
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.flattening import can_flatten
from passes.analysis.loops.reductions import IDENTITY, combined
from passes.analysis.loops.vector_plans import Plan
from passes.editing.emitting import integer
from passes.editing.fast_loops import FastLoop, is_finished
from passes.editing.loop_optimization import loop_optimization
from passes.editing.widening import Widening, lane_count

LARGEST_BODY = 200
SHORT_BODY = 12  # One of this size is written out twice.


@loop_optimization()
def vectorize(loop: CountedLoop) -> list[b.Block] | None:
    if lane_count() == 1 or is_finished(loop) or loop.size > LARGEST_BODY:
        return None
    if not loop.limit or not can_flatten(loop):
        return None
    plan = Plan(loop, lane_count())
    if plan.serial or loop.is_shorter_than(2 * plan.lanes):
        plan.lanes = 4  # Scalar floats are slow beside AVX's wide registers.
    if loop.is_shorter_than(2 * plan.lanes) or not plan.is_possible() or not plan.pays():
        return None
    if (checks := plan.checks()) is None:
        return None
    is_doubled = len(plan.flat.code) <= SHORT_BODY and not loop.is_shorter_than(8 * plan.lanes)
    fast = FastLoop(loop, plan.lanes * (1 + is_doubled))
    return fast.finish(Writer(plan, fast).write(), checks)


class Writer(Widening):
    def __init__(self, plan: Plan, fast: FastLoop) -> None:
        super().__init__(fast, plan.lanes)
        self.plan, self.flat, self.loop, self.fast = plan, plan.flat, plan.loop, fast
        self.rounds = range(plan.lanes)[:: plan.direction]  # Lanes lie in the order of memory.
        self.done = fast.carry(integer(0, data_model().word), "done")
        self.scalars: dict[str, b.Atom] = {}

    def write(self) -> dict[str, b.Atom]:
        """Fill in the fast loop, and return what it leaves in the loop's variables."""
        flat, fast = self.flat, self.fast
        own = {param: self.parameter(param) for param in (*flat.counters, *flat.carried)}
        state = dict[b.Var, b.Atom](own)
        for first in range(0, fast.size, self.lanes):
            for param, value in state.items():
                values = self.scalars if param.name in self.plan.serial else self.vectors
                values[param.name] = value
            for stmt in flat.code:
                self.statement(stmt, first)
            self.serial_rounds()
            state = {param: self.following(param) for param in own}
        fast.nexts.update({own[param]: value for param, value in state.items()})
        fast.nexts[self.done] = fast.body.op("add", self.done, fast.size)
        results = {param: self.result(param, state[param]) for param in flat.carried}
        for cell in flat.cells:
            flat.put_back(cell, results[cell], fast.after)
        return flat.left_behind(results)

    def parameter(self, param: b.Var) -> b.Var:
        loop, before = self.loop, self.fast.before
        if param.name in self.plan.serial:
            return self.fast.carry(self.flat.start(param, before), param.name, param.type)
        if op := self.plan.reductions.get(param):
            return self.fast.carry(self.vector(b.Int(IDENTITY[op], "i32")), param.name)
        values = [loop.after(param, b.Int(each, "i32"), before) for each in self.rounds]
        return self.fast.carry(self.pack(values, before), param.name)

    def statement(self, stmt: b.Stmt, first: int) -> None:
        here.at = stmt.at
        if type(stmt) is b.Store:
            self.store(stmt, self.address(stmt, first + self.rounds[0]))
        elif type(stmt) is b.Assign and type(stmt.value) is b.Load:
            self.vectors[stmt.dest.name] = self.load(stmt.value, first)
        elif type(stmt) is b.Assign and stmt.dest.name not in self.plan.serial:
            self.assign(stmt.dest, stmt.value)

    def load(self, load: b.Load, first: int) -> b.Atom:
        body = self.fast.body
        if self.plan.is_consecutive(load):
            lowest = self.address(load, first + self.rounds[0])
            return body.let(b.Load(self.type(load.kind), lowest))
        if self.plan.is_fixed(load):
            address = b.Address(self.loop.first_address(load.address))
            return self.vector(self.fast.before.atom(b.Load(load.kind, address)))
        loads = [b.Load(load.kind, self.address(load, first + each)) for each in self.rounds]
        return self.pack([body.let(each) for each in loads], body)

    def address(self, reached: b.Load | b.Store, ahead: int) -> b.Address:
        stride = self.loop.stride(reached.address)
        assert stride
        first = reached.address.set(base=self.loop.first(reached.address.base))
        return self.fast.moving(self.fast.ahead(first, stride, ahead), stride, self.done)

    def serial_rounds(self) -> None:
        flat, serial, body = self.flat, self.plan.serial, self.fast.body
        for lane in self.rounds:

            def scalar(atom: b.Atom, lane: int = lane) -> b.Atom:
                if type(atom) is b.Var and atom.name in self.vectors:
                    return body.let(b.Lane(self.vectors[atom.name], lane))
                return self.scalars.get(atom.name, atom) if type(atom) is b.Var else atom

            for stmt in flat.code:
                if type(stmt) is b.Assign and stmt.dest.name in serial:
                    self.scalars[stmt.dest.name] = body.let(map_atoms(stmt.value, scalar))
            self.scalars |= {p.name: scalar(x) for p, x in flat.carried.items() if p.name in serial}

    def following(self, param: b.Var) -> b.Atom:
        if param.name in self.plan.serial:
            return self.scalars[param.name]
        if param in self.flat.carried:
            return self.vector(self.flat.carried[param])
        step = self.loop.step(param)
        assert step
        leap = self.vector(self.fast.before.op("mul", step, self.lanes))
        return self.fast.body.let(b.Binary("add", self.vector(param), leap))

    def result(self, param: b.Var, value: b.Atom) -> b.Atom:
        if not (op := self.plan.reductions.get(param)):
            return value
        after = self.fast.after
        total = self.flat.start(param, after)
        for lane in self.rounds:
            total = after.let(combined(op, total, after.let(b.Lane(value, lane))))
        return total
