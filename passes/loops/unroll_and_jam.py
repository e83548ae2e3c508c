"""Run an inner loop for several rounds of the outer loop at once: outer-loop vectorization.

    for j:                               for j:
        s = 0                                every 16th round:
        for k in 0 .. n:         =>              for k in 0 .. n - 1:  sums += a[k] * b[k][j:j+16]
            s += a[k] * b[k][j]              s = sums[j % 16] + a[n - 1] * b[n - 1][j]
        c[j] = s                             c[j] = s

Each sum keeps its own order, so floats are safe. Columns become rows of vectors; otherwise the
sums are scalars that need not wait for each other. The results wait in the frame, and the inner
loop takes them up for its last rounds, so the rest of the outer loop stays as it is.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.operands import map_atoms
from languages.blocks.types import FLOATS, SIZE, type_of
from languages.kit import fresh, here
from languages.targets import data_model, target_record
from passes.analysis.flow.effects import access, is_removable_or_store
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.flattening import can_flatten
from passes.analysis.loops.jamming import Jam
from passes.analysis.loops.overlap import is_near
from passes.analysis.loops.reductions import IDENTITY, combined
from passes.analysis.loops.shape import has_own_latch
from passes.analysis.numbers.folding import is_constant
from passes.editing.checks import checking
from passes.editing.emitting import Code, integer
from passes.editing.fast_loops import Repetition, is_finished
from passes.editing.loop_optimization import loop_optimization
from passes.editing.widening import ELEMENTS, Widening, has_vector_form, lane_count

LARGEST_BODY = 32
LEAST_ROUNDS = 8


@loop_optimization(height=2)
def unroll_and_jam(outer: CountedLoop) -> list[b.Block] | None:
    if not outer.loop.children or not outer.exit or not outer.limit or is_finished(outer):
        return None
    if not all(map(is_removable_or_store, outer.statements)):
        return None
    for child in filter(has_own_latch, outer.loop.children):
        inner = CountedLoop(outer.function, child, outer.unit)
        if inner.limit and len(inner.entries) == 1 and can_flatten(inner):
            jam = Jam(outer, inner)
            if len(jam.flat.code) <= LARGEST_BODY and jam.is_possible():
                lanes = lane_count() if suits_vectors(jam) else 1
                jam.size = lanes * copies(jam)
                if pays(jam, lanes) and jam.is_certain() and jam.is_independent():
                    return Writer(jam, lanes).blocks()
    return None


def suits_vectors(jam: Jam) -> bool:
    strides = [jam.across(reached) for reached in jam.flat.accesses]
    arithmetic = [s.value for s in jam.flat.code if type(s) is b.Assign and not access(s)]
    kinds = [x.kind for x in jam.flat.accesses] + [param.type for param in jam.flat.carried]
    return (
        all(is_constant(stride, 4) or is_constant(stride, 0) for stride in strides)
        and any(is_constant(stride, 4) for stride in strides)
        and all(map(has_vector_form, arithmetic))
        and all(kind in ELEMENTS for kind in kinds)
    )


def copies(jam: Jam) -> int:
    """How many of each scalar or vector the registers can hold."""
    registers = len(target_record().allocatable["float"])
    return 4 if 4 * len(jam.flat.carried) <= registers // 2 else 2


def pays(jam: Jam, lanes: int) -> bool:
    inner, flat = jam.inner, jam.flat
    if inner.is_shorter_than(LEAST_ROUNDS) or jam.outer.is_shorter_than(jam.size):
        return False
    waits = any(param.type in FLOATS for param in flat.carried)
    strides = [(inner.stride(each.address), jam.across(each)) for each in flat.accesses]
    has_column = any(not is_near(down) and is_near(across) for down, across in strides)
    shares = lane_count() == 1 and any(is_constant(across, 0) for _, across in strides)
    is_branchy = lanes == 1 and len(inner.blocks) > 1  # Scalars would do both arms for nothing.
    return has_column or (bool(flat.carried) and (waits or shares) and not is_branchy)


class Writer:
    def __init__(self, jam: Jam, lanes: int) -> None:
        self.jam, self.flat, self.lanes, self.fast = jam, jam.flat, lanes, Repetition()
        self.done = self.fast.carry(integer(0, data_model().word), "done")
        self.buffers = {param: b.Slot(fresh("sums")) for param in self.flat.carried}
        self.inputs = [self.inputs_of(ahead) for ahead in range(jam.size)]
        self.shared: dict[b.Load, b.Atom] = {}  # What every lane loads alike.

    def inputs_of(self, ahead: int) -> dict[b.Atom, b.Atom]:
        jam, code, values = self.jam, self.fast.before, dict[b.Atom, b.Atom]()
        for var, expr in jam.inputs.items():
            if expr is None:
                values[var] = jam.now.after(var, b.Int(ahead, "i32"), code)
            elif type(expr) is b.Load:
                values[var] = code.atom(expr.set(address=self.start(expr, ahead)))
            else:
                values[var] = code.atom(map_atoms(expr, lambda atom: values.get(atom, atom)))
        return values

    def start(self, reached: b.Load | b.Store, ahead: int) -> b.Address:
        across, address = self.jam.across(reached), reached.address
        assert across
        first = address.set(base=self.jam.inner.first(address.base))
        return self.fast.ahead(first, across, ahead)

    def address(self, reached: b.Load | b.Store, ahead: int) -> b.Address:
        down = self.jam.inner.stride(reached.address)
        assert down
        return self.fast.moving(self.start(reached, ahead), down, self.done)

    def write_copy(self, ahead: int, counters: dict[b.Var, b.Var]) -> None:
        jam, flat, fast = self.jam, self.flat, self.fast
        wide, inputs = Widening(fast, self.lanes), self.inputs[ahead : ahead + self.lanes]
        for var in jam.inputs:
            if var.name in flat.needed or var in jam.starts.values():
                wide.vectors[var.name] = wide.pack([each[var] for each in inputs], fast.before)
        starts = jam.starts | {p: b.Int(IDENTITY[op], "i32") for p, op in flat.reductions.items()}
        own = {param: fast.carry(wide.vector(starts[param]), param.name) for param in flat.carried}
        wide.vectors.update({param.name: var for param, var in own.items()})
        wide.vectors.update({p.name: wide.splat(var, fast.body) for p, var in counters.items()})
        for stmt in flat.code:
            here.at = stmt.at
            if type(stmt) is b.Store:
                wide.store(stmt, self.address(stmt, ahead))
            elif type(stmt) is b.Assign and type(load := stmt.value) is b.Load:
                wide.vectors[stmt.dest.name] = self.load(load, ahead, wide)
            elif type(stmt) is b.Assign:
                wide.assign(stmt.dest, stmt.value)
        for param, var in own.items():
            fast.nexts[var] = wide.vector(flat.carried[param])
            place = b.Address(self.buffers[param], ahead * SIZE[param.type])
            fast.after.append(b.Store(var.type, place, fast.nexts[var]))

    def load(self, load: b.Load, ahead: int, wide: Widening) -> b.Atom:
        body = self.fast.body
        if not is_constant(self.jam.across(load), 0):
            return body.let(b.Load(wide.type(load.kind), self.address(load, ahead)))
        if load not in self.shared:
            self.shared[load] = wide.splat(body.let(load.set(address=self.address(load, 0))), body)
        return self.shared[load]

    def resumed(self, taken: b.Var, skipped: b.Var, code: Code) -> list[b.Atom]:
        """The inner loop's arguments, when its lane has run ahead."""
        inner, flat, values = self.jam.inner, self.flat, {}
        for param, slot in self.buffers.items():
            place = code.op("add", slot, code.op("mul", taken, SIZE[param.type]))
            values[param] = code.let(b.Load(param.type, b.Address(place)))
            if op := flat.reductions.get(param):
                values[param] = code.let(combined(op, flat.start(param, code), values[param]))
            if param in flat.cells:
                flat.put_back(param, values[param], code)
        return [values.get(param) or inner.after(param, skipped, code) for param in inner.params]

    def blocks(self) -> list[b.Block]:
        jam, fast, word = self.jam, self.fast, data_model().word
        outer, inner = jam.outer, jam.inner
        counters = {
            param: fast.carry(inner.first(param), param.name) for param in jam.flat.counters
        }
        for ahead in range(0, jam.size, self.lanes):
            self.write_copy(ahead, counters)
        for param, var in counters.items():
            fast.nexts[var] = fast.body.op("add", var, inner.step(param) or 0)
        fast.nexts[self.done] = fast.body.op("add", self.done, 1)
        for param, slot in self.buffers.items():
            outer.storage.append(b.Storage(slot.name, jam.size * SIZE[param.type], 16))

        # `taken` counts the lanes that have been taken up. Each is `skipped` rounds along.
        taken, skipped = temporary(word, "taken"), temporary(type_of(inner.repeats), "skipped")
        refill, before, resume, rest = map(fresh, ("refill", "before", "resume", "rest"))
        all_taken, code = integer(jam.size, word), Code()
        outer.setup += [b.Assign(taken, all_taken), b.Assign(skipped, integer(0, skipped.type))]
        fast.after += [b.Assign(taken, integer(0, word)), b.Assign(skipped, inner.repeats)]
        args = self.resumed(taken, skipped, code)
        code.append(b.Assign(taken, b.Binary("add", taken, integer(1, word))))
        decision, tests = checking(jam.checks, b.Jump(before), b.Jump(rest, inner.starts))
        edited = [
            *[block for block in outer.blocks if block.label not in inner.loop.blocks],
            inner.entered(b.Branch("lt", taken, all_taken, b.Jump(resume), b.Jump(refill))),
            b.Block(refill, jam.now.setup, decision),
            *tests,
            *fast.blocks(before, inner.repeats, b.Jump(resume)),
            b.Block(resume, code, b.Jump(rest, args)),
            *inner.relabelled(rest),
        ]
        return outer.restarted(outer.starts, edited)
