"""Run an inner loop that only accumulates for several rounds of the outer loop at once.

    for j:                               for j:
        s = 0                                every 16th round:
        for k in 0 .. n:         =>              for k in 0 .. n - 1:  sums += a[k] * b[k][j .. j + 16]
            s += a[k] * b[k][j]              s = sums[j % 16] + a[n - 1] * b[n - 1][j]
        c[j] = s                             c[j] = s

Each sum keeps its own order, so floats are safe. A column becomes rows of vectors; otherwise the
sums are scalars that need not wait for each other. The results wait in the frame, and the inner
loop takes them up for its last rounds, so the rest of the outer loop stays as it is.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.arithmetic import NEGATED, SWAPPED
from languages.blocks.builder import temporary
from languages.blocks.operands import atoms, map_atoms, reads
from languages.blocks.types import FLOATS, SIZE, type_of
from languages.kit import fresh, here
from languages.targets import data_model
from passes.analysis.addresses import place_of
from passes.analysis.counting import CountedLoop, loop_optimization
from passes.analysis.definitions import definitions, incoming
from passes.analysis.effects import access, is_removable, is_speculable
from passes.analysis.emitting import Code, integer
from passes.analysis.fast_loops import Check, Repetition, checking, is_finished
from passes.analysis.flattening import Flat, can_flatten, essentials
from passes.analysis.induction import is_constant
from passes.analysis.nests import is_near
from passes.analysis.overlap import Span, apart, first_span, whole_span
from passes.analysis.widening import ELEMENTS, Widening, has_vector_form, lane_count

COPIES = 4  # Of each scalar or vector.
LARGEST_BODY = 24
LEAST_ROUNDS = 8


@loop_optimization(height=2)
def unroll_and_jam(outer: CountedLoop) -> list[b.Block] | None:
    if not outer.loop.children or not outer.exit or not outer.limit or is_finished(outer):
        return None
    if not all(
        is_removable(s) or (type(s) is b.Store and not s.volatile) for s in outer.statements
    ):
        return None
    for child in outer.loop.children:
        if len(child.latches) == 1:
            inner = CountedLoop(outer.function, child, outer.unit)
            if inner.limit and len(inner.entries) == 1 and can_flatten(inner):
                jam = Jam(outer, inner)
                if jam.is_possible() and jam.pays() and jam.is_certain() and jam.is_independent():
                    return Writer(jam).blocks()
    return None


class Jam:
    """`now` is the outer loop as seen from the inner one's entry: its first round is this one."""

    def __init__(self, outer: CountedLoop, inner: CountedLoop) -> None:
        self.outer, self.inner, self.now = outer, inner, outer.from_this_round()
        self.flat = Flat(inner)
        nexts = zip(inner.params, self.flat.nexts, strict=True)
        self.carried = {param: arg for param, arg in nexts if not inner.step(param)}
        self.code, self.needed = essentials(self.flat.code, self.carried.values())
        self.counters = [p for p in inner.params if p.name in self.needed and p not in self.carried]
        self.inputs: dict[b.Var, b.Expr | None] = {}  # In order. None for one that has a step.
        self.strides: dict[b.Load, b.Atom] = {}  # In the outer loop.
        self.checks: list[Check] = []
        self.lanes = 1

    @property
    def size(self) -> int:
        return COPIES * self.lanes

    def across(self, atom: b.Atom, is_address: bool = False) -> b.Atom | None:
        self.now.learn(self.inner.setup)
        return self.now.step(atom, is_address)

    def is_possible(self) -> bool:
        inner = self.inner
        if self.flat.uncertain or not self.carried or len(self.code) > LARGEST_BODY:
            return False
        used = [*map(inner.first, self.carried), *self.carried.values()]
        for stmt in self.code:
            if type(stmt) is not b.Assign:
                return False
            if type(load := stmt.value) is not b.Load:
                used += atoms(stmt)
            elif not self.is_shared(inner.stride(load.address)) or not self.note_load(load):
                return False
        own = {s.dest for s in self.code if type(s) is b.Assign}.union(inner.params)
        is_lockstep = all(
            self.is_shared(x) for p in self.counters for x in (inner.first(p), inner.step(p))
        )
        is_plain = all(param.type != "value" for param in self.carried)
        return (
            is_lockstep and is_plain and all(atom in own or self.note_input(atom) for atom in used)
        )

    def is_shared(self, atom: b.Atom | None) -> bool:
        return atom is not None and is_constant(self.across(atom), 0)

    def note_load(self, load: b.Load) -> bool:
        if load.address.index is None and (
            stride := self.across(self.inner.first(load.address.base), True)
        ):
            self.strides[load] = stride
        return load in self.strides

    def note_input(self, atom: b.Atom) -> bool:
        """Can we have now what this will be in the coming rounds?"""
        if type(atom) is not b.Var or self.outer.is_outside(atom) or atom in self.inputs:
            return True
        expr = self.outer.definition(atom)
        if self.across(atom):
            self.inputs[atom] = None
        elif type(expr) is b.Load and expr is definitions(self.outer.function).get(atom.name):
            if self.note_load(expr):
                self.inputs[atom] = expr
        elif (
            expr and is_speculable(b.Assign(atom, expr)) and all(map(self.note_input, atoms(expr)))
        ):
            self.inputs[atom] = expr
        return atom in self.inputs

    def pays(self) -> bool:
        inner = self.inner
        loads = [load for stmt in self.code if type(load := access(stmt)) is b.Load]
        down = [inner.stride(load.address) or load.address.base for load in loads]
        has_floats = any(param.type in FLOATS for param in self.carried)
        has_column = not all(map(is_near, down))
        is_wide = all(map(self.can_widen, self.code)) and all(
            p.type in ELEMENTS for p in self.carried
        )
        if is_wide and any(is_constant(self.strides[load], 4) for load in loads):
            self.lanes = lane_count()
        for loop, least in ((inner, LEAST_ROUNDS), (self.outer, self.size)):
            if type(loop.repeats) is b.Int and 0 <= loop.repeats.value < least - 1:
                return False
        shares = lane_count() == 1 and any(is_constant(self.strides[load], 0) for load in loads)
        return has_floats or has_column or shares

    def can_widen(self, stmt: b.Stmt) -> bool:
        assert type(stmt) is b.Assign
        if type(load := stmt.value) is not b.Load:
            return has_vector_form(load)
        return load.kind in ELEMENTS and any(is_constant(self.strides[load], n) for n in (0, 4))

    def is_certain(self) -> bool:
        """Will the coming rounds each run the inner loop, and for as long as this one?"""
        outer, inner, now = self.outer, self.inner, self.now
        assert inner.limit and outer.limit
        test, counter, bound, step = inner.limit
        grows = outer.never_wraps(bound) and test in ("lt", "gt") and step * outer.limit.step > 0
        if not self.is_shared(inner.first(counter)) or not (self.is_shared(bound) or grows):
            return False
        label, edges = inner.header.label, inner.entries
        while not outer.runs_every_round(label):
            if len(edges) > 1:
                return False
            label, jump = edges[0]
            end = next(block.end for block in outer.blocks if block.label == label)
            if type(end) is b.Branch and not self.stays_taken(end, jump):
                return False
            edges = incoming(outer.function)[label]
        self.checks.append(Check("uge", now.repeats, integer(self.size - 1, type_of(now.repeats))))
        self.checks.append(Check("uge", inner.repeats, integer(2, type_of(inner.repeats))))
        return True

    def stays_taken(self, end: b.Branch, jump: b.Jump) -> bool:
        outer, code = self.outer, self.now.setup
        test, left, right = end.test, end.left, end.right
        if outer.is_outside(left):
            test, left, right = SWAPPED[test], right, left
        if not outer.is_outside(right) or not (outer.is_outside(left) or outer.never_wraps(left)):
            return False
        if not outer.is_outside(left):
            assert outer.limit
            test = test if jump is end.then else NEGATED[test]
            if test == "ne":
                gap = code.op("mul", code.op("sub", right, left), outer.limit.step)
                self.checks.append(Check("uge", gap, integer(self.size, type_of(gap))))
            else:
                last = code.op("add", left, (self.size - 1) * outer.limit.step)
                self.checks.append(Check(test, last, right))
            return test in ("ne", "lt", "le", "gt", "ge")
        return True

    def is_independent(self) -> bool:
        """Nothing that is read early may be written in the meantime."""
        outer, inner, now = self.outer, self.inner, self.now
        known, rank = definitions(outer.function), outer.flow.rank
        more = b.Int(self.size - 1, "i32")
        stores = [(x.label, s) for x in outer.blocks for s in x.body if type(s) is b.Store]
        for label, store in stores:
            for load, across in self.strides.items():
                if not outer.memory.objects(store.address) & outer.memory.objects(load.address):
                    continue
                stride = now.stride(store.address)
                if not stride or not (is_near(stride) or outer.runs_every_round(label)):
                    return False
                is_own = place_of(store, known) == place_of(load, known) and type(stride) is b.Int
                if is_own and type(stride) is b.Int and abs(stride.value) >= SIZE[store.kind]:
                    if rank[label] > rank[inner.header.label]:
                        continue  # Each round reads its own cell, and writes it later.
                read: Span = whole_span(inner, load).swept(across, more, now.setup)
                self.checks.append(
                    apart(read, first_span(now, store).swept(stride, more, now.setup), now.setup)
                )
        return True


class Writer:
    def __init__(self, jam: Jam) -> None:
        self.jam, self.fast = jam, Repetition()
        self.done = self.fast.carry(integer(0, data_model().word), "done")
        self.buffers = {param: b.Slot(fresh("sums")) for param in jam.carried}
        self.inputs = [self.inputs_of(ahead) for ahead in range(jam.size)]
        self.loads: dict[b.Load, b.Atom] = {}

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

    def start(self, load: b.Load, ahead: int) -> b.Address:
        code, stride = self.fast.before, self.jam.strides[load]
        base, offset = self.jam.inner.first(load.address.base), load.address.offset
        if type(stride) is b.Int and abs(stride.value) < 1 << 20:
            return b.Address(base, offset + ahead * stride.value)
        return b.Address(code.op("add", base, code.op("mul", stride, ahead)), offset)

    def load(self, load: b.Load, ahead: int, wide: Widening) -> b.Atom:
        body, start = self.fast.body, self.start(load, ahead)
        own = load.set(address=start)
        if own not in self.loads:
            stride = self.jam.inner.stride(load.address)
            assert stride
            address = start.set(base=body.op("add", start.base, body.op("mul", self.done, stride)))
            if is_constant(self.jam.strides[load], 0):
                self.loads[own] = wide.splat(body.let(load.set(address=address)), body)
            else:
                self.loads[own] = body.let(b.Load(wide.type(load.kind), address))
        return self.loads[own]

    def write_copy(self, ahead: int, counters: dict[b.Var, b.Var]) -> None:
        jam, fast = self.jam, self.fast
        wide, inputs = Widening(fast, jam.lanes), self.inputs[ahead : ahead + jam.lanes]
        starts = [jam.inner.first(param) for param in jam.carried]
        for var in jam.inputs:
            if var.name in jam.needed or var in starts:
                wide.vectors[var.name] = wide.pack([each[var] for each in inputs], fast.before)
        own = {
            p: fast.carry(wide.vector(x), p.name) for p, x in zip(jam.carried, starts, strict=True)
        }
        wide.vectors.update({param.name: var for param, var in own.items()})
        wide.vectors.update({p.name: wide.splat(var, fast.body) for p, var in counters.items()})
        for stmt in jam.code:
            assert type(stmt) is b.Assign
            here.at = stmt.at
            if type(stmt.value) is b.Load:
                wide.vectors[stmt.dest.name] = self.load(stmt.value, ahead, wide)
            else:
                wide.assign(stmt.dest, stmt.value)
        for param, var in own.items():
            fast.nexts[var] = wide.vector(jam.carried[param])
            place = b.Address(self.buffers[param], ahead * SIZE[param.type])
            fast.after.append(b.Store(var.type, place, fast.nexts[var]))

    def blocks(self) -> list[b.Block]:
        jam, fast, word = self.jam, self.fast, data_model().word
        outer, inner = jam.outer, jam.inner
        counters = {param: fast.carry(inner.first(param), param.name) for param in jam.counters}
        for ahead in range(0, jam.size, jam.lanes):
            self.write_copy(ahead, counters)
        for param, var in counters.items():
            fast.nexts[var] = fast.body.op("add", var, inner.step(param) or 0)
        fast.nexts[self.done] = fast.body.op("add", self.done, 1)
        for param, slot in self.buffers.items():
            outer.storage.append(b.Storage(slot.name, jam.size * SIZE[param.type], 16))

        # `taken` counts the results that have been used. Each is `skipped` rounds along.
        taken, skipped = temporary(word, "taken"), temporary(type_of(inner.repeats), "skipped")
        refill, before, resume, rest = (
            fresh("refill"),
            fresh("before"),
            fresh("resume"),
            fresh("rest"),
        )
        outer.setup += [
            b.Assign(taken, integer(jam.size, word)),
            b.Assign(skipped, integer(0, skipped.type)),
        ]
        fast.after += [b.Assign(taken, integer(0, word)), b.Assign(skipped, inner.repeats)]
        code, args = Code(), []
        for param in inner.params:
            if param in jam.carried:
                place = code.op("add", self.buffers[param], code.op("mul", taken, SIZE[param.type]))
                args.append(code.atom(b.Load(param.type, b.Address(place))))
            else:
                args.append(inner.after(param, skipped, code))
        code.append(b.Assign(taken, b.Binary("add", taken, integer(1, word))))
        decision, tests = checking(jam.checks, b.Jump(before), b.Jump(rest, inner.starts))
        entry = b.Branch("lt", taken, integer(jam.size, word), b.Jump(resume), b.Jump(refill))
        own = [block for block in outer.blocks if block.label not in inner.loop.blocks]
        edited = [
            *own,
            inner.entered(entry),
            b.Block(refill, jam.now.setup, decision),
            *tests,
            *fast.blocks(before, inner.repeats, b.Jump(resume)),
            b.Block(resume, code, b.Jump(rest, args)),
            *inner.relabelled(rest),
        ]
        return outer.restarted(outer.starts, edited)
