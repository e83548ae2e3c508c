"""Whether an innermost loop can run on vectors, how wide its lanes are, and what to test first."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from languages.blocks import forms as b
from languages.blocks.operands import atoms, reads
from languages.blocks.types import SIZE, loaded
from languages.kit.caching import cached_property
from passes.analysis.flow.effects import access
from passes.analysis.loops.flattening import Flat
from passes.analysis.loops.formulas import (
    NEVER,
    Check,
    Formula,
    Operation,
    compare,
    formula,
    undecided,
)
from passes.analysis.loops.interleaving import movable_groups
from passes.analysis.loops.lane_widths import LaneWidths, narrowest
from passes.analysis.loops.reductions import (
    Term,
    depending_on,
    reduction,
    separated,
    truncated_reduction,
)
from passes.analysis.loops.scans import with_scans
from passes.analysis.loops.unfolding import unfolded
from passes.analysis.loops.vector_costs import SHORTEST_VECTOR, fits_in_lanes, lane_count
from passes.analysis.loops.walks import Access, Walk, apart, harmless, may_conflict
from passes.analysis.memory.speculation import may_be_in_frame, unwritable_data
from passes.analysis.numbers.intervals import Interval, hull

MOST_CHECKS = 24
MOST_SERIAL_LANES = 4
STORES_IN_FLIGHT = 4
KEPT_FOR = 2  # Vectors of iterations, for which loaded cells may stay in a register.


class Plan:
    """`code` is the flat loop's, but for its reductions, each of which has a list of `terms`.

    A total of a narrow type has one of the `truncations`, which is left until after the loop.

    Of what else is `carried`, the `scans` go in vectors too. `serial` has the variables that must
    be computed one iteration after another, and `varying` those that go in vectors. The rest are
    the same in every iteration. One of the `mirrors` is a cell that only gets copies of a variable.
    """

    def __init__(self, flat: Flat) -> None:
        self.flat, self.mirrors = flat, mirrors(flat)
        self.carried = {p: x for p, x in flat.carried.items() if p not in self.mirrors}
        self.reductions: dict[b.Var, b.Operator] = {}
        self.truncations: dict[b.Var, b.Binary | b.Unary] = {}
        for param in self.carried:
            if op := reduction(param, self.carried, flat.code):
                self.reductions[param] = op
            elif found := truncated_reduction(param, self.carried, flat.code):
                self.reductions[param], self.truncations[param] = found
        others = [param for param in self.carried if param not in self.reductions]
        self.scans, self.code = with_scans(self.carried, others, flat.code)
        self.serial = depending_on([p.name for p in others if p not in self.scans], self.code)
        if any(not self.serial.isdisjoint(reads(self.carried[p])) for p in self.reductions):
            self.serial = depending_on([param.name for param in self.carried], flat.code)
            self.reductions, self.truncations, self.scans, self.code = {}, {}, {}, flat.code
        self.terms: dict[b.Var, list[Term]] = {}
        for param, op in self.reductions.items():
            final = atoms(self.truncations.get(param) or self.carried[param])[0]
            self.code, self.terms[param] = separated(param, op, final, self.code)
        self.moving = [reached for reached in flat.accesses if not self.is_fixed(reached)]
        self.direction = -1 if sum(map(self.neighbourly, self.moving)) < 0 else 1
        self.assignments = [stmt for stmt in self.code if type(stmt) is b.Assign]
        sources = [s.dest for s in self.assignments if access(s) in self.moving]
        names = [each.name for each in (*sources, *flat.counters, *self.scans)]
        self.varying = depending_on(names, self.code, through_loads=False) - self.serial

    def stride(self, reached: Access) -> int | None:
        return self.flat.walks.of(reached).stride.number

    def neighbourly(self, reached: Access) -> int:
        """1 if it goes to the next cell up in each iteration, -1 if down, and otherwise 0."""
        size = SIZE[reached.kind]
        return {size: 1, -size: -1}.get(self.stride(reached) or 0, 0)

    def walks_down(self, reached: Access) -> bool:
        return (self.stride(reached) or 0) < 0

    def is_fixed(self, reached: Access) -> bool:
        return self.stride(reached) == 0

    def is_possible(self) -> bool:
        flat = self.flat
        values = [s.dest for s in self.assignments if s.dest.name in self.varying]
        values += [*flat.counters, *self.reductions]
        stores = [each for each in flat.accesses if type(each) is b.Store]
        return all(fits_in_lanes(each.type) for each in values) and all(map(self.can_store, stores))

    def can_speculate(self, reached: Access) -> bool:
        """Of an access that is in no group."""
        if self.is_fixed(reached):
            return not may_be_in_frame(reached, self.flat.loop.memory)
        return bool(self.neighbourly(reached))

    def can_store(self, store: b.Store) -> bool:
        """Each lane has a cell of its own."""
        is_lanewise = self.serial.isdisjoint(reads(store.value))
        is_spread = abs(self.stride(store) or 0) >= SIZE[store.kind]
        return is_lanewise and is_spread and fits_in_lanes(loaded(store.kind))

    # Lanes.

    @cached_property
    def widths(self) -> LaneWidths:
        function = self.flat.loop.function
        if self.serial or self.scans:  # They take whole numbers from the lanes.
            return LaneWidths(self.code, function)
        totals = [(op, p, [t.atom for t in self.terms[p]]) for p, op in self.reductions.items()]
        return narrowest(self.code, function, self.varying, self.moving, totals)

    @cached_property
    def sizes(self) -> list[int]:
        """Of all the lanes and cells."""
        values = [s.value for s in self.assignments if s.dest.name in self.varying]
        sizes = self.widths.sizes([*values, *self.flat.counters, *self.reductions, *self.scans])
        return sizes + [SIZE[reached.kind] for reached in self.moving] or [4]

    @property
    def fewest_lanes(self) -> int:
        return 2 if min(self.sizes) >= SHORTEST_VECTOR else SHORTEST_VECTOR

    def lane_counts(self) -> Iterator[int]:
        """Those to try, greatest first. The widest element must fit in one register."""
        lanes = lane_count(max(self.sizes))
        lanes = min(lanes, MOST_SERIAL_LANES) if self.serial else lanes
        while lanes >= self.fewest_lanes:
            yield lanes
            lanes //= 2

    # Dependences.

    def checks(self, lanes: int) -> list[Check] | None:
        """What must hold for the vectors to give the loop's results; None if it never does."""
        flat, loop, repeats = self.flat, self.flat.loop, self.flat.count.repeats
        found, forbidden = list(flat.walks.checks), dict[Formula, Interval]()
        for param, scan in self.scans.items():
            if needed := scan.checks(formula(loop.starts.get(param, param)), repeats):
                found += [NEVER] if param in flat.cells else needed
        revisiting, groups = self.revisiting(lanes), movable_groups(flat, lanes)
        if not all(each in groups or self.can_speculate(each) for each in flat.uncertain):
            return None
        accesses = [*flat.accesses, *flat.cells.values()]
        moved = {reached: accesses.index(group.leader) for reached, group in groups.items()}
        turns = [moved.get(reached, position) for position, reached in enumerate(accesses)]
        for pair, turn in zip(combinations(accesses, 2), combinations(turns, 2), strict=True):
            if loop.place(pair[0]) == loop.place(pair[1]) or not may_conflict(*pair, loop.memory):
                continue
            earlier, later = map(flat.walks.of, pair)
            if not earlier.stride.number or earlier.stride != later.stride:
                found += apart(earlier.span(repeats), later.span(repeats))
                continue
            leads = harmful_leads(
                lanes, is_swapped=turn[0] > turn[1], may_be_swapped=flat.is_reordered
            )
            gap, harmful = self.gap(earlier, later), harmful_gaps(earlier, later, leads)
            if pair[0] in revisiting or pair[1] in revisiting:
                reach = (KEPT_FOR + 1) * lanes * abs(earlier.stride.constant)
                harmful = [(-reach, reach)]
            if gap.number is not None:
                is_harmful = any(low <= gap.constant <= high for low, high in harmful)
                found += [NEVER] * (is_harmful or stalls(earlier, later, gap.constant, lanes))
                continue
            # One test serves all the pairs whose gaps differ by constants.
            unknown = gap - gap.constant
            for low, high in harmful:
                own = low - gap.constant, high - gap.constant
                forbidden[unknown] = hull(forbidden.get(unknown, own), own)
        found += [compare("ugt", gap - low, high - low) for gap, (low, high) in forbidden.items()]
        for reached in flat.uncertain:
            if type(reached) is b.Store and not self.is_fixed(reached):
                found += self.rewritable(reached)
            else:
                found += harmless(reached, flat.walks.of(reached).span(repeats), loop.memory)
        left = undecided(found)
        return left if left is not None and len(left) <= MOST_CHECKS else None

    def revisiting(self, lanes: int) -> list[Access]:
        """A stencil's loads of the cells that another of them has had in the vector before.

        Those can stay in a register, as the checks keep every store well away from them.
        """
        flat = self.flat
        loads = [x for x in self.moving if type(x) is b.Load and x not in flat.uncertain]
        loads = [x for x in loads if self.neighbourly(x) == self.direction == 1]

        def moved(load: Access, vectors: int) -> Access:
            offset = load.address.offset + vectors * lanes * SIZE[load.kind]
            return load.set(address=load.address.set(offset=offset))

        def is_near(load: Access, other: Access) -> bool:
            gap = self.gap(flat.walks.of(load), flat.walks.of(other))
            return gap.number is not None and may_conflict(load, other, flat.loop.memory)

        paired = [x for x in loads if moved(x, 1) in loads or moved(x, -1) in loads]
        return [x for x in paired if not any(is_near(x, each) for each in self.moving)]

    def rewritable(self, store: b.Store) -> list[Check]:
        """A lane that is skipped gets back what a load has found there, so must be writable."""
        if (constants := unwritable_data(store, self.flat.loop.memory)) is None:
            return [NEVER]
        first = self.flat.walks.of(store).first
        return [compare("uge", first - formula(b.Symbol(x.name)), x.size) for x in constants]

    def gap(self, earlier: Walk, later: Walk) -> Formula:
        """How far above `earlier` is `later`. Two rows' addresses often have terms that cancel."""
        gap = later.first - earlier.first
        other = unfolded(gap, self.flat.loop.function)
        is_simpler = len(other.terms) <= len(gap.terms) and Operation not in map(type, other.terms)
        return other if is_simpler else gap


def mirrors(flat: Flat) -> dict[b.Var, b.Var]:
    """The cells that the loop never reads, each with the parameter whose next value it gets."""
    owners = {value: param for param, value in flat.carried.items() if param not in flat.cells}
    unread = [cell for cell in flat.cells if cell.name not in flat.needed]
    return {cell: owners[flat.carried[cell]] for cell in unread if flat.carried[cell] in owners}


def harmful_leads(lanes: int, *, is_swapped: bool, may_be_swapped: bool) -> range:
    """The numbers of iterations by which the later of two accesses must not be ahead.

    A vector makes the earlier one for all its lanes before it makes the later for any. That is
    wrong if the later is ahead by less than a vector: it should get to a cell first. If flattening
    may have changed their order, they must not meet within an iteration either; and if a group has
    changed it, not at all within a vector.
    """
    if is_swapped:
        return range(1 - lanes, lanes)
    return range(0 if may_be_swapped else 1, lanes)


def harmful_gaps(earlier: Walk, later: Walk, leads: range) -> list[Interval]:
    """The same in bytes."""
    gaps = [iterations * earlier.stride.constant for iterations in leads]
    return [(gap - later.size + 1, gap + earlier.size - 1) for gap in gaps]


def stalls(earlier: Walk, later: Walk, gap: int, lanes: int) -> bool:
    """A load that needs parts of two recent stores waits for both, for longer than scalars take."""
    if type(earlier.access) is type(later.access) or abs(earlier.stride.constant) != earlier.size:
        return False
    store_ahead = gap if type(later.access) is b.Store else -gap
    iterations = store_ahead // earlier.stride.constant
    return 0 < iterations < STORES_IN_FLIGHT * lanes and iterations % lanes != 0
