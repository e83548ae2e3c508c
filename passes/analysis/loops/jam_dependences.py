"""The dependence test for a jam: no access that runs ahead may overtake one that it depends on.

What an access touches in one lane is a line, and the lines of all the lanes are its hull.
"""

from __future__ import annotations

from itertools import combinations, combinations_with_replacement, takewhile

from languages.blocks import forms as b
from languages.blocks.operands import written
from languages.blocks.types import loaded
from passes.analysis.flow.definitions import homes
from passes.analysis.flow.effects import access
from passes.analysis.loops.counting import accesses_in
from passes.analysis.loops.formulas import (
    NEVER,
    Check,
    compare,
    constant,
    select,
    undecided,
)
from passes.analysis.loops.jamming import Jam
from passes.analysis.loops.nests import Grid
from passes.analysis.loops.rounds import may_follow
from passes.analysis.loops.walks import Access, Span, apart, harmless, may_conflict
from passes.analysis.memory.speculation import may_be_in_frame


class Dependences:
    """The dependence test for so many lanes.

    No test beforehand can tell where a row from a table lies. So the fast loop, which then stores
    nothing, tests each row against the spans in `watched`. If one meets them, its work is dropped.
    """

    def __init__(self, jam: Jam, lanes: int) -> None:
        self.jam, self.nest, self.flat, self.lanes = jam, jam.nest, jam.flat, lanes
        self.memory, self.repeats = jam.nest.outer.memory, jam.nest.inner_count.repeats
        self.later_lanes = constant(lanes - 1, "i32")
        self.ahead = [
            jam.grids[reached] for reached in jam.flat.accesses if reached not in jam.rows
        ]
        self.ahead += [each.row for each in jam.rows.values()]
        self.watched: list[tuple[Access, Span, Span]] = []  # A load's span in its row; a store's.
        self.cells = [jam.grids[store] for store in jam.flat.cells.values()]
        self.early_loads = [each for each in jam.inputs.values() if isinstance(each, Grid)]

    def checks(self) -> list[Check] | None:
        """What must hold for the lanes to run together; None if it never does."""
        if self.spoils_last_iteration():
            return None
        if any(may_be_in_frame(each, self.memory) for each in self.flat.uncertain):
            return None
        nest = self.nest
        found = [
            compare("uge", nest.outer_count.repeats, self.lanes - 1),
            compare("uge", self.repeats, 2),
            *nest.entry_checks(self.later_lanes),
        ]
        if b.Store in map(type, self.flat.accesses):
            found += nest.inner_count.exactness  # Or a line might be longer than we think.
        for grid in (*self.ahead, *self.cells, *self.early_loads):  # Their strides must be true.
            found += self.hull(grid).checks
        for reached in self.flat.uncertain:
            found += harmless(reached, self.hull(self.jam.grids[reached]), self.memory)
        for one, other in combinations_with_replacement(self.ahead, 2):
            if may_conflict(one.access, other.access, self.memory):
                found += self.separate_lines(one, other)
        for one, other in combinations(self.cells, 2):
            found += apart(self.hull(one), self.hull(other))
        for early in (*self.ahead, *self.early_loads):
            found += self.overtaking(early)
        for load, (_, within) in self.jam.rows.items():
            found += self.watch(load, self.hull(within))
        return undecided(found)

    def watch(self, load: Access, span: Span) -> list[Check]:
        around = [each for each in accesses_in(self.nest.around) if type(each) is b.Store]
        rivals = [each for each in around if may_conflict(load, each, self.memory)]
        cells = [each for each in self.cells if may_conflict(load, each.access, self.memory)]
        found = list(span.checks)
        for grid in (*map(self.nest.outside, rivals), *cells):
            if grid is None:
                return [NEVER]
            if (entry := (load, span, self.hull(grid))) not in self.watched:
                self.watched.append(entry)
                found += self.hull(grid).checks
        return found

    def hull(self, grid: Grid) -> Span:
        """The lines of all the lanes."""
        return grid.span(self.repeats, self.later_lanes)

    def spoils_last_iteration(self) -> bool:
        """A load that only matters after the inner loop does not run ahead, but the stores do."""
        inner = self.nest.inner
        places = set(map(inner.place, self.flat.accesses))
        behind = [each for each in accesses_in(inner.blocks) if inner.place(each) not in places]
        loads = [each for each in behind if type(each) is b.Load]
        stores = [each for each in self.flat.accesses if type(each) is b.Store]
        return any(may_conflict(store, load, self.memory) for store in stores for load in loads)

    def separate_lines(self, one: Grid, other: Grid) -> list[Check]:
        """Two accesses of the inner loop never meet in different lanes, or keep their order."""
        if offset := one.offset_to(other):
            return self.in_a_wave(one, *offset)
        distance, down = one.distance_to(other), one.down.stride.number
        place = self.nest.inner.place
        if distance is None or (distance % down if down else distance):  # Not in one line.
            return apart(self.hull(one), self.hull(other))
        if abs(distance) < one.down.size and place(one.access) != place(other.access):
            return [NEVER]  # Flattening took them for different cells, and may have swapped them.
        across, kind = one.across.stride.number, one.access.kind
        if across == distance == 0 and down and abs(down) >= one.down.size and loaded(kind) == kind:
            return []  # One iteration has the cell to itself, and there the lanes keep their order.
        if across and one.across.is_near and abs(across) >= one.down.size:
            # Columns side by side, which must fit between one row and the next.
            width = abs(across) * self.lanes
            return [compare("uge", abs(one.down.stride), width)]
        # Rows, none of which may run into the next.
        length = one.down.span(self.repeats).length + abs(distance)
        return [Check("ule", length, abs(one.across.stride))]

    def in_a_wave(self, grid: Grid, rows: int, cells: int) -> list[Check]:
        """Of two accesses to one matrix, the second is so many rows and cells further on.

        A later lane may have a cell that an earlier one had in the same iteration, or before it.
        """
        if abs(rows) < self.lanes and rows * cells < 0:
            return [NEVER]
        length = grid.down.span(self.repeats).length + abs(cells * grid.down.stride.constant)
        return [Check("ule", length, abs(grid.across.stride))]

    def overtaking(self, early: Grid) -> list[Check]:
        """An access that runs ahead disturbs none of those that keep their turn."""
        nest, found = self.nest, []
        for cell in self.cells:  # A cell is stored when its lane's turn comes.
            if may_conflict(early.access, cell.access, self.memory):
                is_its_start = early in self.early_loads and early.distance_to(cell) == 0
                is_safe = is_its_start and self.has_a_cell_for_each_lane(cell)
                found += [] if is_safe else apart(self.hull(early), self.hull(cell))
        for block in nest.around:
            for reached in accesses_in([block]):
                if may_conflict(early.access, reached, self.memory):
                    other = nest.outside(reached)
                    is_earlier = self.may_precede(reached, block, early)
                    found += self.passes_by(early, other, is_earlier) if other else [NEVER]
        return found

    def may_precede(self, reached: Access, block: b.Block, early: Grid) -> bool:
        """May an outer iteration make an access of this block before the one that runs ahead?"""
        outer, jam = self.nest.outer, self.jam
        loaded_into = (var for var, source in jam.inputs.items() if source is early)
        var = next((each for each in loaded_into if each not in jam.reloaded), None)
        label = homes(outer.function)[var.name] if var else self.nest.inner.header.label
        if label in may_follow(block.label, outer.loop, outer.function):
            return True
        before = takewhile(lambda stmt: written(stmt) != var, block.body)
        return label == block.label and reached in map(access, before)

    def passes_by(self, early: Grid, other: Grid, may_be_earlier: bool) -> list[Check]:
        """The two never meet; or only within a lane, where `other` comes later anyway."""
        *preconditions, no_overlap = apart(self.hull(early), self.hull(other))
        moves_alike = early.across.stride == other.across.stride
        is_alike = moves_alike and early.access.kind == other.access.kind
        if may_be_earlier or not is_alike or not self.has_a_cell_for_each_lane(other):
            return [*preconditions, no_overlap]
        if early.distance_to(other) == 0:
            return preconditions
        down, width = early.down.stride.number, abs(other.across.stride.constant) * self.lanes
        if type(other.access) is not b.Store or down is None or abs(down) < width:
            return [*preconditions, no_overlap]
        # The lines are columns, and the store stays in its own if it is whole rows away.
        astray = (other.down.first - early.down.first).apply("rem", down)
        return [*preconditions, compare("eq", select(no_overlap, astray.like(0), astray), 0)]

    def has_a_cell_for_each_lane(self, grid: Grid) -> bool:
        stride = grid.across.stride.number
        return stride is not None and grid.across.size <= abs(stride) < 1 << 24
