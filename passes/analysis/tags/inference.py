"""Whole-program type inference for tagged values: what each variable may hold, at each statement.

Types start empty, and flow along assignments, jumps, calls and returns, and into and out of the
elements of each site's tuples, until none grows. A use of a variable sees only the cases that get
past the tests above it: after `list == false` has failed, `list` is a tuple.

A call through a closure goes to each function whose address may reach it, which makes this a
control-flow analysis too (0CFA: Shivers, 1988). A store adds to the element of each site that it
may reach, and notes that place as one that changes.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import jumps, reads
from languages.garter.values import INPUT
from languages.kit import remembered
from passes.analysis.flow.calls import callee_name
from passes.analysis.flow.definitions import definition
from passes.analysis.flow.effects import in_heap
from passes.analysis.tags.cases import NUMBER, RAW, Cases, Place, Tester, members
from passes.analysis.tags.tuples import EQUALS, PRINTS, changes_in, element_read

FEW = 12  # Callees. Keeping apart the calls of more would take quadratic time.


class Point:
    """A statement, an end or a jump, with the cases that can reach it for each variable."""

    __slots__ = ("form", "function", "passed", "waiting")

    def __init__(self, function: b.Function, form: b.Stmt | b.End, passed: dict[str, int]) -> None:
        self.function, self.form, self.passed, self.waiting = function, form, passed, True


class Junction(NamedTuple):
    """Where computed calls meet the functions that they may reach."""

    arity: int
    code_offset: int | None  # Where in the first argument the callee was found, if it was.
    call: Point | None  # The one that it serves, or None if it is shared.


def tester(form: b.Stmt | b.End) -> Tester | None:
    inner = form.value if type(form) is b.Assign else form
    return inner if isinstance(inner, Tester) else None


class Inference:
    def __init__(self, unit: b.Unit, changing: set[Place]) -> None:
        self.cases = Cases(unit, changing)
        self.changing = set(changing)
        self.changes = {
            id(x) for f in unit.functions for each in f.blocks for x in changes_in(each)
        }
        self.functions = {function.name: function for function in unit.functions}
        # By (function, variable), by (site, offset), and for a function's result by its name.
        self.types: dict[Hashable, int] = defaultdict(int)
        self.readers: dict[Hashable, list[Point]] = defaultdict(list)  # Since it last grew.
        self.wider: dict[Hashable, list[tuple[Hashable, int]]] = defaultdict(list)
        self.joined: dict[Junction, int] = defaultdict(int)  # The functions at each.
        self.codes_by_arity: dict[int, int] = defaultdict(int)
        for case, name in self.cases.codes.items():
            self.codes_by_arity[len(self.functions[name].params)] |= case
        self.points: dict[tuple[str, str], list[Point]] = {}  # By function and label.
        self.work: deque[Point] = deque()
        for site in filter(self.cases.shapes.__contains__, self.cases.symbols.values()):
            for offset, word in self.cases.shapes[site].items():
                self.grow((site, offset), self.cases.of_constant(word or 0))
        for function in unit.functions:
            self.add_points(function)
        while self.work:
            point = self.work.popleft()
            point.waiting = False
            self.flow(point)

    def add_points(self, function: b.Function) -> None:
        """Go down the dominator tree, narrowing variables by the tests that are passed."""
        flow, blocks, passed = graph(function), blocks_by_label(function), dict[str, int]()
        alike: dict[Hashable, dict[str, int]] = {}  # Points that know the same share it.

        def point(form: b.Stmt | b.End) -> Point:
            names = reads(form)
            if test := tester(form):
                names = names + [var.name for var, _ in self.cases.splits(test, function)]
            own = {name: passed[name] for name in names if name in passed}
            return Point(function, form, alike.setdefault(tuple(own.items()), own))

        def narrow(test: Tester, holds: bool) -> list[tuple[str, int]]:
            undo = []
            for var, split in self.cases.splits(test, function):
                undo.append((var.name, before := passed.get(var.name, -1)))
                passed[var.name] = before & (split.holds if holds else split.fails)
            return undo

        def visit(block: b.Block) -> list[tuple[str, int]]:
            undo, points = [], []
            if len(sources := flow.predecessors[block.label]) == 1:
                entered_by = blocks[sources[0]].end
                if type(entered_by) is b.Branch:
                    undo += narrow(entered_by, entered_by.then.label == block.label)
            for stmt in block.body:
                points.append(point(stmt))
                if type(stmt) is b.Guard:
                    undo += narrow(stmt, True)
            self.points[function.name, block.label] = points = [*points, point(block.end)]
            self.work += points
            if type(block.end) is b.Branch:
                for jump, holds in zip(jumps(block.end), (True, False), strict=True):
                    on_edge = narrow(block.end, holds)
                    self.work.append(point(jump))
                    passed.update(reversed(on_edge))
            return undo

        flow.descend(lambda label: visit(blocks[label]), lambda undo: passed.update(reversed(undo)))

    def at(self, point: Point, atom: b.Atom) -> int:
        """The type of an atom at a point."""
        if type(atom) is b.Var:
            declared = self.read(point, (point.function.name, atom.name))
            return declared & point.passed.get(atom.name, -1)
        if type(atom) is b.Symbol:
            return self.cases.of_constant(atom)
        return self.cases.of_constant(atom.value) if type(atom) is b.Int else self.cases.all

    def read(self, point: Point, place: Hashable) -> int:
        self.readers[place].append(point)
        return self.types[place]

    def grow(self, place: Hashable, cases: int) -> None:
        if cases & ~self.types[place]:
            self.types[place] |= cases
            for other, passed in self.wider.get(place, ()):
                self.grow(other, cases & passed)
            for reader in self.readers.pop(place, ()):
                if not reader.waiting:
                    reader.waiting = True
                    self.work.append(reader)

    def flow(self, point: Point) -> None:
        own = point.function.name
        match point.form:
            case b.Assign(dest, b.Allocate()):
                self.grow((own, dest.name), self.cases.sites[own, dest.name])
            case b.Assign(dest, value):
                self.grow((own, dest.name), self.evaluate(point, value))
            case b.Store() as store if id(store) in self.changes:
                self.change(point, store)
            case b.Store(_, b.Address(b.Var(whole, "value"), offset), value):
                # The bounds checks keep a computed index, here None, away from the length.
                for place in (offset, None) if offset > 0 else (offset,):
                    self.grow((self.cases.sites[own, whole], place), self.at(point, value))
            case b.Jump(label, args):
                self.bind(point, args, own, blocks_by_label(point.function)[label].params)
            case b.Call(dest) as call:
                result = self.call(point, call)
                self.grow((own, dest and dest.name), result)
            case b.TailCall() as call:
                self.grow(own, self.call(point, call))
            case b.Return(b.Atom() as value):
                self.grow(own, self.at(point, value))

    def change(self, point: Point, store: b.Store) -> None:
        address, cases = store.address, self.cases
        whole, value = self.at(point, address.base), self.at(point, store.value)
        for site in cases.shapes if whole & RAW else members(whole & cases.objects):
            elements = [offset for offset in cases.shapes[site] if offset > 0]
            for offset in elements if address.index or whole & RAW else [address.offset]:
                self.changing.add((site, offset))
                self.grow((site, offset), value)
            self.grow((site, None), value)

    def may_change(self, type: int, offset: int) -> bool:
        """Whether the word at that offset of some tuple of that type is ever overwritten."""
        sites = self.cases.objects if type & RAW else type & self.cases.objects
        return any((site, offset) in self.changing for site in members(sites))

    def bind(
        self, point: Point, args: Sequence[b.Atom], owner: str, params: Sequence[b.Var]
    ) -> None:
        for arg, param in zip(args, params, strict=True):
            self.grow((owner, param.name), self.at(point, arg))

    def call(self, point: Point, call: b.Call | b.TailCall) -> int:
        name = callee_name(call)
        if name in self.functions and len(call.args) != len(self.functions[name].params):
            return 0  # A closure's code has become a constant, but its arity check stops the call.
        if name in self.functions:
            self.bind(point, call.args, name, self.functions[name].params)
            return self.read(point, name)
        if name is None:
            return self.computed_call(point, call)
        if name in PRINTS:
            return self.at(point, call.args[0])
        if name == INPUT:
            return self.cases.booleans | self.cases.numbers
        return self.cases.booleans if name in EQUALS else self.cases.all

    def codes(self, point: Point, call: b.Call | b.TailCall) -> int:
        """The functions that a computed call may reach. An arity check keeps it from the others."""
        return self.at(point, call.callee) & self.codes_by_arity[len(call.args)]

    def computed_call(self, point: Point, call: b.Call | b.TailCall) -> int:
        """Arguments and results pass through a junction. Calls of many functions share one."""
        code = definition(call.callee, point.function)
        code = definition(code.operand, point.function) if type(code) is b.Convert else code
        read, codes = element_read(code), self.codes(point, call)
        offset = read[1] if read and call.args and call.args[0] == read[0] else None
        junction = Junction(len(call.args), offset, point if codes.bit_count() <= FEW else None)
        for case in members(codes & ~self.joined[junction]):
            self.join(junction, self.functions[self.cases.codes[case]])
        self.joined[junction] |= codes
        for index, arg in enumerate(call.args):
            self.grow((junction, index), self.at(point, arg))
        return self.read(point, junction)

    def join(self, junction: Junction, function: b.Function) -> None:
        own = -1
        if junction.code_offset is not None:  # A function is given only its own closures.
            address = b.Symbol(function.name)
            own = self.cases.split_by_element(junction.code_offset, "eq", address).holds
        for index, param in enumerate(function.params):
            self.connect((junction, index), (function.name, param.name), -1 if index else own)
        self.connect(function.name, junction)

    def connect(self, source: Hashable, place: Hashable, passed: int = -1) -> None:
        """From now on, those cases of one place flow into another."""
        self.wider[source].append((place, passed))
        self.grow(place, self.types[source] & passed)

    def evaluate(self, point: Point, expr: b.Expr) -> int:
        def is_even(atom: b.Atom) -> bool:
            return not self.at(point, atom) & ~self.cases.numbers

        match expr:
            case b.Atom():
                return self.at(point, expr)
            case b.Convert("trunc" | "zext", _, operand):
                return self.at(point, operand)
            case b.Select(then=then, otherwise=otherwise):
                return self.at(point, then) | self.at(point, otherwise)
            case b.Binary(op, left, right) | b.Checked(op, left, right):
                if op in ("add", "sub") and is_even(left) and is_even(right):
                    return NUMBER
                if op in ("mul", "and") and (is_even(left) or is_even(right)):
                    return NUMBER
                if op == "shl" and type(right) is b.Int and right.value > 0:
                    return NUMBER
            case b.Load(_, address) if in_heap(address):
                return self.load(point, address)
        return self.cases.all

    def load(self, point: Point, address: b.Address) -> int:
        whole, offset = self.at(point, address.base), None if address.index else address.offset
        if whole & RAW:
            return self.cases.all
        # The loads from one set of sites share a place, into which each site's element flows.
        sites = whole & self.cases.objects
        if (sites, offset) not in self.types:
            for site in members(sites):
                self.connect((site, offset), (sites, offset))
        return self.read(point, (sites, offset))

    def verdict(self, point: Point, test: Tester) -> bool | None:
        """Whether a test holds, if it always goes the same way."""
        for var, split in self.cases.splits(test, point.function):
            possible = self.at(point, var)
            if not possible & split.fails:
                return True
            if not possible & split.holds:
                return False
        return None


@remembered
def inferred(unit: b.Unit) -> Inference:
    """At first no word is taken to change. If a constant one turns out to, we start again."""
    changing: set[Place] = set()
    while True:
        types = Inference(unit, changing)
        changing, shapes = types.changing, types.cases.shapes
        if all(shapes[site].get(offset) is None for site, offset in changing):
            return types
