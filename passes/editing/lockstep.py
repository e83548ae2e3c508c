"""Running a divergent inner loop for several outer iterations at once, one in each lane.

    header:     lane += 1
    entry:      if a result waits for this lane goto resume
    refill:     if it is too soon, or too few outer iterations are left, goto remainder
    together:   each running lane does an iteration, unless that would be its last: then it stops
                while many lanes run, goto together
    filled:     lane = 0;  if that was soon over, put off the next refill
    resume:     takes this lane's state
    remainder:  the inner loop as it was

See Karrenberg and Hack, "Whole-Function Vectorization", 2011.
"""

from __future__ import annotations

from functools import partial, reduce

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.operands import map_atoms
from languages.blocks.types import SIZE, type_of
from languages.kit import fresh
from languages.targets import data_model
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.divergence import Divergence
from passes.analysis.loops.formulas import compare, constant, formula, least
from passes.analysis.loops.nests import Guard
from passes.analysis.loops.vector_costs import fits_in_lanes, lane_count
from passes.editing.emitting import integer
from passes.editing.expander import Expander
from passes.editing.fast_loops import Repetition
from passes.editing.loop_edits import as_remainder, from_the_start, restarted, setup_block
from passes.editing.vector_code import VectorCode
from passes.editing.widening import Widening

COPIES = 4  # Of the body. Each waits long for its tests, which the others can overlap.
FEW_ROUNDS, REST = 4, 8  # After so few iterations together, so many groups go without.
MOST_ROUNDS = 1 << 16  # Lest a later lane that never ends hold up an earlier one's output.


class Lockstep:
    """The fast loop has a copy of the body for each vector of lanes."""

    def __init__(self, nest: Divergence) -> None:
        self.nest, self.fast = nest, Repetition(size=1)
        size = max([SIZE[type_of(each)] for each in (*nest.operands, *nest.inputs)])
        self.width = lane_count(size)
        self.lanes = self.width * COPIES
        # A running lane has -1 in its mask. `trips` counts its iterations.
        self.trips = temporary("i64" if size == 8 and fits_in_lanes("i64") else "i32", "trips")
        self.buffers = {var: b.Slot(fresh("lanes")) for var in (*nest.state, self.trips)}
        self.foreseen: dict[tuple[b.Atom, int], b.Atom] = {}
        code = VectorCode(self.fast.body, self.fast.before)
        masks = [self.write_copy(first) for first in range(0, self.lanes, self.width)]
        total = code.folded("add", reduce(partial(code.op, "add"), masks))
        self.minus_running = self.fast.body.let(b.Lane(total, 0))

    def in_lane(self, atom: b.Atom, lane: int) -> b.Atom:
        """What a variable of the outer loop will be, so many iterations on."""
        outer = self.nest.outer
        if outer.is_invariant(atom) or (atom in outer.nexts and lane == 0):
            return atom
        if type(atom) is b.Var and atom in outer.nexts:
            return self.in_lane(outer.nexts[atom], lane - 1)
        if (atom, lane) not in self.foreseen:
            assert (made := outer.definition(atom))
            value = map_atoms(made, partial(self.in_lane, lane=lane))
            self.foreseen[atom, lane] = self.fast.before.atom(value)
        return self.foreseen[atom, lane]

    def write_copy(self, first: int) -> b.Atom:
        """The body for one vector of lanes. It gives the mask of those that go on."""
        nest, fast, wide = self.nest, self.fast, Widening(self.fast, self.width)
        for atom in nest.inputs:
            if type(atom) is b.Var and not nest.outer.is_invariant(atom):
                lanes = [self.in_lane(atom, lane) for lane in range(first, first + self.width)]
                wide.vectors[atom.name] = wide.pack(lanes, fast.before)
        none, every = (wide.vector(integer(each, self.trips.type)) for each in (0, -1))

        def passing(tests: list[Guard], mask: b.Atom, code: Expander) -> b.Atom:
            for branch, onward in tests:
                ways = (mask, none) if onward is branch.then else (none, mask)
                left, right = wide.vector(branch.left), wide.vector(branch.right)
                mask = code.let(b.Select(branch.test, left, right, *ways), "running")
            return mask

        running = fast.carry(passing(nest.guards, every, fast.before), "running")
        own = {p: fast.carry(wide.vector(nest.inner.starts[p]), p.name) for p in nest.state}
        wide.vectors |= {param.name: var for param, var in own.items()}
        for stmt in nest.code:
            wide.assign(stmt.dest, stmt.value)
        mask = fast.nexts[running] = passing(nest.tests, running, fast.body)
        for param, var in own.items():
            following = wide.vector(nest.inner.nexts[param])
            fast.nexts[var] = fast.body.let(b.Select("lt", mask, none, following, var))
        own[self.trips] = trips = fast.carry(none, "trips")
        fast.nexts[trips] = wide.code.op("sub", trips, mask)
        for scalar, var in own.items():
            place = b.Address(self.buffers[scalar], first * SIZE[scalar.type])
            fast.after.append(b.Store(var.type, place, fast.nexts[var]))
        return mask

    def blocks(self, outer: CountedLoop) -> list[b.Block | b.Storage]:
        """In place of the outer loop, which is here seen from its start."""
        inner, word, count = self.nest.inner, data_model().word, self.nest.outer.count
        assert count
        refill, before, resume, remainder = map(fresh, ("refill", "before", "resume", "remainder"))
        # `lane` counts the outer iterations since a refill, and the next is `due` at some count.
        # Both are assigned in several places, until SSA is repaired.
        lane, due = temporary(word, "lane"), temporary(word, "due")
        none_waits, rested = (integer(groups * self.lanes, word) for groups in (1, REST))
        stepping, refilling, resuming = Expander(), Expander(), Expander()
        following = stepping.op("add", lane, 1)
        stepping.append(b.Assign(lane, b.Select("ult", lane, rested, following, lane)))

        rounds = reduce(least, self.nest.limits, constant(MOST_ROUNDS, "i32"))
        checks = [
            compare("uge", formula(lane), formula(due)),
            compare("uge", count.repeats, self.lanes - 1),
            compare("ne", rounds, 0),
        ]
        most, alone = refilling.value(rounds), from_the_start(inner, remainder)
        decision, tests = refilling.checking(checks, b.Jump(before), alone)
        done, few = self.fast.done, integer(FEW_ROUNDS, word)
        self.fast.after.append(b.Assign(lane, integer(0, word)))
        self.fast.after.append(b.Assign(due, b.Select("lt", done, few, rested, none_waits)))
        entry = b.Branch("ult", lane, none_waits, b.Jump(resume), b.Jump(refill))
        header, *around = [each for each in outer.blocks if each.label not in inner.loop.blocks]
        blocks = [
            header.set(body=[*stepping, *header.body]),
            *around,
            setup_block(inner, [], entry),
            b.Block(refill, refilling, decision),
            *tests,
            *self.fast_blocks(before, most, resume),
            b.Block(resume, resuming, b.Jump(remainder, self.resumed(lane, resuming))),
            *as_remainder(inner.blocks, remainder),
        ]
        buffers, setup = self.buffers.items(), [b.Assign(each, none_waits) for each in (lane, due)]
        storage = [b.Storage(slot.name, self.lanes * SIZE[var.type], 16) for var, slot in buffers]
        return [*restarted(outer, setup, outer.starts.values(), blocks), *storage]

    def fast_blocks(self, label: str, rounds: b.Atom, resume: str) -> list[b.Block]:
        """The last quarter of the lanes are quicker to finish by themselves."""
        before, body, after = self.fast.blocks(label, rounds, b.Jump(resume))
        few = integer(-(self.lanes // 4), type_of(self.minus_running))
        count = b.Block(fresh("count"), [], body.end)
        are_many = b.Branch("lt", self.minus_running, few, b.Jump(count.label), b.Jump(after.label))
        return [before, body.set(end=are_many), count, after]

    def resumed(self, lane: b.Var, code: Expander) -> list[b.Atom]:
        """The inner loop's arguments, from where its lane stopped."""
        inner, values = self.nest.inner, dict[b.Var, b.Atom]()
        for var, slot in self.buffers.items():
            place = code.value(formula(slot) + formula(lane) * SIZE[var.type])
            values[var] = code.let(b.Load(var.type, b.Address(place)))
        for param in inner.params:
            if param not in values and (counter := inner.recurrence(param)):
                values[param] = code.value(counter.after(formula(values[self.trips])))
        return [values[param] for param in inner.params]
