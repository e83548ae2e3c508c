"""One test, made before a nest of loops, that its accesses fall into zones that do not overlap.

A zone has the accesses that start from one pointer. Those at fixed offsets from it, which are
usually a struct's members, have a zone of their own. The test compares the spans of the zones.

A span may depend on what the nest itself loads, as in `for (i = 0; i < v->n; i++) v->data[i] = 0`.
Such loads are made *early*, as steps of the test, which then shows that nothing overwrites them.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import combinations, product
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.arithmetic import NEGATED
from languages.blocks.operands import atoms, reads, successors
from languages.blocks.types import INTEGERS, SIZE, type_of
from languages.targets import data_model
from passes.analysis.flow.definitions import arguments, definition, definitions
from passes.analysis.flow.effects import access
from passes.analysis.loops.counting import CountedLoop, accesses_in
from passes.analysis.loops.early_values import EarlyValues
from passes.analysis.loops.extents import Extents, Unbounded
from passes.analysis.loops.formulas import Check, Formula, compare, formula, select
from passes.analysis.loops.rounds import loaded_on_entry
from passes.analysis.loops.walks import Access, Span, apart, is_plain, may_conflict
from passes.analysis.memory.addresses import as_sum, may_overlap
from passes.analysis.memory.aliasing import union
from passes.analysis.memory.speculation import possibly_unset


class Zone(NamedTuple):
    """The pointers that its accesses start from, and whether they lie at fixed offsets."""

    roots: frozenset[b.Atom]
    is_fixed: bool


class Range(NamedTuple):
    """An access's lowest address in the whole nest, and where its highest one ends."""

    low: Formula
    high: Formula


class Separation(EarlyValues):
    """The `steps` of the test, in order, and the zone of each access that has one, by identity."""

    def __init__(self, nest: CountedLoop) -> None:
        super().__init__(nest)
        self.accesses = accesses_in(nest.blocks)
        self.stores = [each for each in self.accesses if type(each) is b.Store]
        self.by_calls = union(nest.memory.writes(s) for s in nest.statements if type(s) is b.Call)
        self.certain: set[str] = set()  # The first iteration reaches these, if the test passes.
        self.extents = Extents(nest, self.outside, self.steps.setdefault)
        self.zones: dict[int, Zone] = {}

    def plan(self) -> None:
        """Raises `Unbounded` if there is no such test."""
        self.load_early(is_hopeful=False)
        self.load_early(is_hopeful=True)
        self.separate(self.nest.blocks, None)

    def load_early(self, *, is_hopeful: bool) -> None:
        """Follow the first iteration, and make the loads that it is sure to make.

        If `is_hopeful`, the path and the addresses may depend on earlier such loads. The test must
        then first show that no store on the way has changed what those gave.

        All paths are followed at once, as in `certain_blocks`. The `frontier` is where they are.
        """
        nest, frontier, has_hoped = self.nest, {self.nest.header.label}, False
        for number, block in enumerate(nest.blocks):
            is_certain = frontier == {block.label}
            if is_certain:
                self.certain.add(block.label)
            for stmt in block.body:
                if type(stmt) is not b.Assign or type(load := stmt.value) is not b.Load:
                    continue
                is_direct = nest.is_invariant(load.address.base)
                if not (is_direct or is_hopeful) or not self.may_stay(load):
                    continue
                if (early := self.before_nest(load)) is None or early in self.early:
                    continue
                if is_direct and loaded_on_entry(load, nest.entries[0][0], self.function):
                    self.compute(early, stmt.dest)
                elif is_certain:
                    if has_hoped or not is_direct:
                        self.separate(nest.blocks[: number + 1], stmt)
                    self.compute(early, stmt.dest)
            frontier.discard(block.label)
            is_direct = all(map(nest.is_invariant, atoms(block.end)[:2]))
            if is_certain and (is_direct or is_hopeful) and (inward := self.guard(block)):
                frontier.add(inward)
                has_hoped = has_hoped or not is_direct
            else:
                frontier.update(x for x in successors(block.end) if not self.ends_by(block, x))

    def may_stay(self, load: b.Load) -> bool:
        """No call may overwrite it, nor a store that the test cannot tell from it."""
        if load.volatile or not is_plain(load):
            return False
        if self.by_calls & self.nest.memory.touched_by(load):
            return False
        zone, place = self.zone_of(load), self.nest.place
        rivals = [each for each in self.stores if may_conflict(load, each, self.nest.memory)]
        return not any(
            self.zone_of(x) == zone and may_overlap(place(x), place(load)) for x in rivals
        )

    def guard(self, block: b.Block) -> str | None:
        """If a branch only decides whether to enter an inner loop, check that it does."""
        end, flow = block.end, self.nest.flow
        if type(end) is not b.Branch or type_of(end.left) not in INTEGERS:
            return None
        headers = [inner.header for inner in flow.loop_of[block.label].children]
        ways = [
            (test, jump.label)
            for test, jump in ((end.test, end.then), (NEGATED[end.test], end.otherwise))
            if flow.dominates(block.label, jump.label) and self.leads_to(jump.label, headers)
        ]
        left, right = self.outside(end.left), self.outside(end.right)
        if len(ways) != 1 or not left or not right:
            return None
        ((test, inward),) = ways
        self.steps[Check(test, formula(left), formula(right))] = None
        return inward

    def leads_to(self, label: str, headers: list[str]) -> bool:
        following = self.nest.flow.successors[label]
        return label in headers or (len(following) == 1 and following[0] in headers)

    def ends_by(self, block: b.Block, target: str) -> bool:
        """The jump repeats an inner loop, which is sure to end."""
        inner = self.nest.flow.loop_of[block.label]
        if target != inner.header or inner is self.nest.loop:
            return False
        try:
            self.extents.iteration(inner)
        except Unbounded:
            return False
        return True

    def zone_of(self, reached: Access) -> Zone:
        terms = as_sum(reached.address, definitions(self.function)).terms
        is_fixed = len(terms) == 1 and all(map(self.is_steady, terms))
        return Zone(frozenset(self.roots(reached.address.base, set())), is_fixed)

    def is_steady(self, atom: b.Atom) -> bool:
        return self.nest.is_invariant(atom) or type(definition(atom, self.function)) is b.Load

    def roots(self, atom: b.Atom, seen: set[b.Atom]) -> set[b.Atom]:
        """The pointers that an address starts from. Any answer is safe: the test decides."""
        found: set[b.Atom] = set()
        for term, factor in as_sum(b.Address(atom), definitions(self.function)).terms.items():
            if factor != 1 or type_of(term) != data_model().word or term in seen:
                continue
            seen.add(term)
            if before := self.outside(term):
                found.add(before)
            elif type(term) is b.Var and term.name in arguments(self.function):
                found = found.union(
                    *[self.roots(x, seen) for x in arguments(self.function)[term.name]]
                )
            else:
                found.add(term)
        return found

    def separate(self, blocks: list[b.Block], stop: b.Stmt | None) -> None:
        """Check that the zones of the accesses before `stop` do not overlap, where that matters."""
        members: dict[Zone, list[Access]] = defaultdict(list)
        ranges: dict[int, Range] = {}
        for stmt, label in [(stmt, block.label) for block in blocks for stmt in block.body]:
            if stmt is stop:
                break
            reached = access(stmt)
            if not reached or not self.has_rivals(reached):
                continue
            try:
                ranges[id(reached)] = self.range_of(reached, label)
            except Unbounded:  # Any other load can do without a zone.
                if type(reached) is b.Store or self.is_early(reached):
                    raise
            else:
                members[self.zone_of(reached)].append(reached)
        self.zones = {id(each): zone for zone, group in members.items() for each in group}
        for group in members.values():  # The test cannot protect a load from its own zone.
            for load, store in product(filter(self.is_early, group), group):
                if self.may_meet(load, store):
                    raise Unbounded
        for groups in combinations(members.values(), 2):
            if any(may_conflict(x, y, self.nest.memory) for x, y in product(*groups)):
                spans = [hull([ranges[id(x)] for x in group], self.extents) for group in groups]
                self.steps.update(dict.fromkeys(apart(*spans)))

    def has_rivals(self, reached: Access) -> bool:
        return any(may_conflict(reached, each, self.nest.memory) for each in self.accesses)

    def may_meet(self, one: Access, other: Access) -> bool:
        """They may conflict even if the test passes."""
        zones, place = (self.zones.get(id(one)), self.zones.get(id(other))), self.nest.place
        if None not in zones and zones[0] != zones[1]:
            return False
        return may_conflict(one, other, self.nest.memory) and may_overlap(place(one), place(other))

    def range_of(self, reached: Access, label: str) -> Range:
        base = reached.address.base
        is_set = label in self.certain or possibly_unset(self.function).isdisjoint(reads(base))
        if not is_plain(reached) or not is_set:
            raise Unbounded
        low, high = self.extents.extremes(self.extents.of(base) + reached.address.offset)
        return Range(low, high + SIZE[reached.kind])


def hull(ranges: list[Range], extents: Extents) -> Span:
    """The span of all the ranges. It covers an eighth of all addresses at most."""
    word, origin = data_model().word, ranges[0].low
    most = 1 << (8 * SIZE[word] - 3)

    def furthest(test: b.Test, ends: list[Formula]) -> Formula:
        """The lowest or the highest, from the origin: only near addresses can be put in order."""
        best: dict[Formula, Formula] = {}  # Of those that differ by a constant.
        for end in sorted(ends, key=lambda each: each.constant, reverse=test == "lt"):
            best[end - end.constant] = end - origin
        extreme, *others = best.values()
        for each in best.values() if others else ():
            extents.require(each, range(-most, most))
        for each in others:
            extreme = select(compare(test, each, extreme), each, extreme)
        return extreme

    low = furthest("lt", [each.low for each in ranges])
    high = furthest("gt", [each.high for each in ranges])
    length = extents.require(high - low, range(1, most))
    return Span((origin + low).resized(word), length.resized(word))
