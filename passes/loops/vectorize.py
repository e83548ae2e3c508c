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

from itertools import combinations

from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS
from languages.blocks.operands import map_atoms, reads
from languages.blocks.types import type_of
from languages.kit import here
from languages.targets import data_model
from passes.analysis.addresses import place_of
from passes.analysis.counting import CountedLoop, loop_optimization
from passes.analysis.definitions import definitions
from passes.analysis.effects import access
from passes.analysis.emitting import integer
from passes.analysis.fast_loops import Check, FastLoop, is_finished
from passes.analysis.flattening import Flat, can_flatten, essentials
from passes.analysis.folding import decide
from passes.analysis.induction import is_constant
from passes.analysis.overlap import apart, inside, possible_data, whole_span
from passes.analysis.reductions import IDENTITY, combined, depending_on, reduction
from passes.analysis.widening import ELEMENTS, Widening, has_vector_form, lane_count

LARGEST_BODY = 200
SHORT_BODY = 12  # One of this size is written out twice.
MOST_CHECKS = 16


@loop_optimization()
def vectorize(loop: CountedLoop) -> list[b.Block] | None:
    lanes = lane_count()
    if lanes == 1 or is_finished(loop) or loop.size > LARGEST_BODY:
        return None
    if not loop.limit or not can_flatten(loop):
        return None
    rounds = loop.repeats.value % (1 << 32) + 1 if type(loop.repeats) is b.Int else 1 << 32
    plan = Plan(loop, lanes)
    if plan.serial or rounds < 2 * lanes:
        lanes = plan.lanes = 4  # Scalar floats are slow beside AVX's wide registers.
    if rounds < 2 * lanes or not plan.is_possible() or not plan.pays():
        return None
    fast = FastLoop(
        loop, lanes * (2 if len(plan.code) <= SHORT_BODY and rounds >= 8 * lanes else 1)
    )
    checks = plan.checks()
    if checks is None or len(checks) > MOST_CHECKS:
        return None
    fast.checks += checks
    return fast.finish(Writer(plan, fast).write())


class Plan:
    def __init__(self, loop: CountedLoop, lanes: int) -> None:
        self.loop, self.lanes, self.flat = loop, lanes, Flat(loop)
        nexts = dict(zip(loop.params, self.flat.nexts, strict=True))
        self.carried = {param: arg for param, arg in nexts.items() if not loop.step(param)}
        self.code, self.needed = essentials(self.flat.code, self.carried.values())
        self.accesses = [reached for stmt in self.code if (reached := access(stmt))]
        self.reductions = {p: op for p in self.carried if (op := reduction(p, nexts, self.code))}
        # The variables that must be computed one round after another.
        self.serial = depending_on(
            [p.name for p in self.carried if p not in self.reductions], self.code
        )
        if any(not self.serial.isdisjoint(reads(nexts[param])) for param in self.reductions):
            self.serial, self.reductions = (
                depending_on([p.name for p in self.carried], self.code),
                {},
            )
        strides = [loop.stride(reached.address) for reached in self.accesses]
        self.direction = (
            -1 if sum(is_constant(s, -4) - is_constant(s, 4) for s in strides) > 0 else 1
        )

    def is_consecutive(self, reached: b.Load | b.Store) -> bool:
        return is_constant(self.loop.stride(reached.address), 4 * self.direction)

    def is_fixed(self, reached: b.Load | b.Store) -> bool:
        return is_constant(self.loop.stride(reached.address), 0)

    def is_possible(self) -> bool:
        counters = [p for p in self.loop.params if p.name in self.needed and p not in self.carried]
        return all(map(self.can_widen, self.code)) and all(p.type == "i32" for p in counters)

    def can_widen(self, stmt: b.Stmt) -> bool:
        if type(stmt) is b.Store:
            is_lanewise = self.serial.isdisjoint(reads(stmt.value))
            return stmt.kind in ELEMENTS and self.is_consecutive(stmt) and is_lanewise
        assert type(stmt) is b.Assign
        if type(stmt.value) is b.Load:
            return stmt.value.kind in ELEMENTS
        return stmt.dest.name in self.serial or has_vector_form(stmt.value)

    def pays(self) -> bool:
        scalar = vector = 0
        for stmt in self.code:
            assert isinstance(stmt, b.Assign | b.Store)
            cost = 6 if getattr(stmt.value, "op", "") in DIVISIONS else 1
            scalar += cost * self.lanes
            if type(stmt) is b.Assign and stmt.dest.name in self.serial:
                vector += (cost + 2) * self.lanes
            elif (reached := access(stmt)) and not self.is_consecutive(reached):
                vector += 0 if self.is_fixed(reached) else 2 * self.lanes
            else:
                vector += cost
        return 0 < 4 * vector <= 3 * scalar

    def checks(self) -> list[Check] | None:
        """What must hold for the vectors to give the loop's results; None if it never does."""
        loop, found = self.loop, []
        for earlier, later in combinations(self.accesses, 2):
            is_shared = loop.memory.objects(earlier.address) & loop.memory.objects(later.address)
            if is_shared and b.Store in (type(earlier), type(later)):
                found.append(self.independence(earlier, later))
        for reached in self.flat.uncertain:
            data = possible_data(loop, reached.address)
            if not data or not (self.is_consecutive(reached) or self.is_fixed(reached)):
                return None
            # Writing back what was there could undo the work of another of a C program's threads.
            if type(reached) is b.Store and (
                loop.unit.runtime == "c" or any(d.readonly for d in data)
            ):
                return None
            found.append(Check("ult", loop.repeats, integer(1 << 28, type_of(loop.repeats))))
            found.append(inside(whole_span(loop, reached), data, loop.setup))
        if any(decide(*check) is False for check in found):
            return None
        return [check for check in dict.fromkeys(found) if not decide(*check)]

    def independence(self, earlier: b.Load | b.Store, later: b.Load | b.Store) -> Check:
        loop, code, word = self.loop, self.loop.setup, data_model().word
        if not (self.is_consecutive(earlier) and self.is_consecutive(later)):
            return apart(whole_span(loop, earlier), whole_span(loop, later), code)
        one, other = (place_of(each, definitions(loop.function)) for each in (earlier, later))
        if one == other:
            return Check("eq", integer(0, word), integer(0, word))
        lead: b.Atom = integer(other.start - one.start, word)
        if one.terms != other.terms:
            lead = code.op(
                "sub", loop.first_address(later.address), loop.first_address(earlier.address)
            )
        # If `later` is a little ahead, `earlier` would get to its cells too soon.
        least = -3 if self.flat.is_reordered else 1
        lead = code.op("add", code.op("mul", lead, self.direction), -least)
        return Check("uge", lead, integer(4 * self.lanes - least, word))


class Writer(Widening):
    def __init__(self, plan: Plan, fast: FastLoop) -> None:
        super().__init__(fast, plan.lanes)
        self.plan, self.loop, self.fast = plan, plan.loop, fast
        self.rounds = range(plan.lanes)[:: plan.direction]  # Lanes lie in the order of memory.
        self.done = fast.carry(integer(0, data_model().word), "done")
        self.scalars: dict[str, b.Atom] = {}

    def write(self) -> dict[str, b.Atom]:
        plan, loop, fast = self.plan, self.loop, self.fast
        own = {
            p: self.parameter(p) for p in loop.params if p.name in plan.needed or p in plan.carried
        }
        state: dict[b.Var, b.Atom] = dict(own)
        for first in range(0, fast.size, self.lanes):
            for param, value in state.items():
                (self.scalars if param.name in plan.serial else self.vectors)[param.name] = value
            for stmt in plan.code:
                self.statement(stmt, first)
            self.serial_rounds()
            state = {param: self.following(param) for param in own}
        fast.nexts.update({own[param]: value for param, value in state.items()})
        fast.nexts[self.done] = fast.body.op("add", self.done, fast.size)
        results = {param: self.result(param, state[param]) for param in plan.carried}
        passed = zip(loop.back.args, loop.params, strict=True)
        return {arg.name: results[p] for arg, p in passed if p in results and type(arg) is b.Var}

    def parameter(self, param: b.Var) -> b.Var:
        loop, before, start = self.loop, self.fast.before, self.loop.first(param)
        if param.name in self.plan.serial:
            return self.fast.carry(start, param.name, param.type)
        if op := self.plan.reductions.get(param):
            return self.fast.carry(self.vector(b.Int(IDENTITY[op], "i32")), param.name)
        values = [loop.after(param, b.Int(each, "i32"), before) for each in self.rounds]
        return self.fast.carry(self.pack(values, before), param.name)

    def statement(self, stmt: b.Stmt, first: int) -> None:
        here.at, body = stmt.at, self.fast.body
        if type(stmt) is b.Store:
            address = self.address(stmt, first + self.rounds[0])
            return body.append(b.Store(self.type(stmt.kind), address, self.vector(stmt.value)))
        assert type(stmt) is b.Assign
        if stmt.dest.name in self.plan.serial:
            return None
        if type(load := stmt.value) is not b.Load:
            return self.assign(stmt.dest, stmt.value)
        if self.plan.is_consecutive(load):
            address = self.address(load, first + self.rounds[0])
            result: b.Atom = body.let(b.Load(self.type(load.kind), address), stmt.dest.name)
        elif self.plan.is_fixed(load):
            address = b.Address(self.loop.first_address(load.address))
            result = self.vector(self.fast.before.atom(b.Load(load.kind, address)))
        else:
            loads = [b.Load(load.kind, self.address(load, first + each)) for each in self.rounds]
            result = self.pack([body.let(each) for each in loads], body)
        self.vectors[stmt.dest.name] = result
        return None

    def address(self, reached: b.Load | b.Store, ahead: int) -> b.Address:
        body, stride = self.fast.body, self.loop.stride(reached.address)
        assert stride
        base, offset = self.loop.first(reached.address.base), reached.address.offset
        if type(stride) is b.Int:
            offset += ahead * stride.value
        else:
            base = self.fast.before.op("add", base, self.fast.before.op("mul", stride, ahead))
        return b.Address(body.op("add", base, body.op("mul", self.done, stride)), offset)

    def serial_rounds(self) -> None:
        plan, body = self.plan, self.fast.body
        for lane in self.rounds:

            def scalar(atom: b.Atom, lane: int = lane) -> b.Atom:
                if type(atom) is b.Var and atom.name in self.vectors:
                    return body.let(b.Lane(self.vectors[atom.name], lane))
                return self.scalars.get(atom.name, atom) if type(atom) is b.Var else atom

            for stmt in plan.code:
                if type(stmt) is b.Assign and stmt.dest.name in plan.serial:
                    self.scalars[stmt.dest.name] = body.let(map_atoms(stmt.value, scalar))
            passed = {
                p.name: scalar(arg) for p, arg in plan.carried.items() if p.name in plan.serial
            }
            self.scalars.update(passed)

    def following(self, param: b.Var) -> b.Atom:
        if param.name in self.plan.serial:
            return self.scalars[param.name]
        if step := self.loop.step(param):
            leap = self.vector(self.fast.before.op("mul", step, self.lanes))
            return self.fast.body.let(b.Binary("add", self.vector(param), leap))
        return self.vector(self.plan.carried[param])

    def result(self, param: b.Var, value: b.Atom) -> b.Atom:
        if not (op := self.plan.reductions.get(param)):
            return value
        total, after = self.loop.first(param), self.fast.after
        for lane in self.rounds:
            total = after.let(combined(op, total, after.let(b.Lane(value, lane))))
        return total
