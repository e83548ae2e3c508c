"""Replace many tests of one integer by a look-up: of a value, of a bit, or of where to go.

           if x == 0 goto done(5) else one               ... i8 5, 8, 2, 7, 0 ...
    one:   if x == 1 goto done(8) else two               row = x if x ult 4 else 4
    two:   if x == 2 goto done(2) else three    =>*      wide = zext row
    three: if x == 3 goto done(7) else done(0)           y = i8[@... + wide * 1]
    done(y): return y                                    return y

           if x == 1 goto yes else more                  ... if x ult 9 goto bits else goto no
    more:  if x == 4 goto yes else last                  bits: rest = 274 shr x
    last:  if x == 8 goto yes else no           =>*      if (rest & 1) != 0 goto yes else goto no
    yes:   call @act(); return                           ...
    no:    return

A jump table needs no form of its own. It is left as a search by halves for an index that counts
from zero, in blocks whose role is "table". Any pass or interpreter may take those as they are, and
`select-instructions` makes one indirect jump of them.

This is switch lowering with clusters; see Sayle, A Superoptimizer Analysis of Multiway Branch Code
Generation (2008).
"""

from __future__ import annotations

from functools import partial
from itertools import groupby

from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label
from languages.blocks.types import type_of
from languages.kit import fresh, here, transform
from languages.kit.shares import Reach, whole
from languages.ssa import SSA
from languages.targets import data_model
from passes.analysis.flow.clusters import RETURN, Cluster, Plan, ending, only_pick, plan_for, plans
from passes.analysis.flow.switches import Switch
from passes.analysis.numbers.intervals import Interval, within
from passes.analysis.numbers.ranges import ranges
from passes.editing.edits import with_blocks
from passes.editing.emitting import Code, integer
from passes.editing.selecting import has_conditional_move
from passes.editing.tables import Tables, with_tables
from passes.editing.translated_keys import on_index, with_load_merged

IN_A_ROW = 3  # So few clusters are tried one after another.
PADDING = 16  # Entries that a table may gain, to save a subtraction or a test.


@transform(SSA, SSA, reach=Reach.SUMMARIES)
def tabulate_switches(unit: b.Unit) -> b.Unit:
    return with_tables(unit, "switch", partial(tabulated, unit=whole(unit)))


def tabulated(function: b.Function, tables: Tables, unit: b.Unit) -> b.Function:
    for switch, _ in plans(function):
        function = with_load_merged(switch.key, function, unit)
    blocks: list[b.Block] = []
    for switch, plan in plans(function):
        bounds = ranges(function).at(switch.key, switch.tests[0])
        if translated := on_index(switch, function, unit):
            direct, length = translated
            if len((shorter := plan_for(direct, function)).clusters) == 1:
                switch, plan, bounds = direct, shorter, (0, length - 1)
        blocks += Rebuilding(switch, plan.default, function, tables).blocks_for(plan, bounds)
    return with_blocks(function, blocks)


class Rebuilding:
    def __init__(
        self, switch: Switch, default: b.Jump, function: b.Function, tables: Tables
    ) -> None:
        self.key, self.default = switch.key, default
        self.function, self.tables = function, tables
        self.root = blocks_by_label(function)[switch.tests[0]]
        self.blocks: dict[str, b.Block] = {}

    def blocks_for(self, plan: Plan, bounds: Interval) -> list[b.Block]:
        root, here.at = self.root, self.root.end.at
        start = self.search(plan.clusters, bounds)
        for stray in plan.strays:
            start = self.attempt(stray, start, bounds, is_alone=False)
        first = self.blocks.pop(start.label)
        return [root.set(body=[*root.body, *first.body], end=first.end), *self.blocks.values()]

    def block(self, hint: str, code: Code, end: b.End, role: b.Role | None = None) -> b.Jump:
        label = fresh(hint)
        self.blocks[label] = b.Block(label, code, end, cold=self.root.cold, role=role)
        return b.Jump(label)

    def search(self, clusters: list[Cluster], bounds: Interval) -> b.Jump:
        """The way to the key's cluster, or else to the default. The key is within `bounds`."""
        if len(clusters) <= IN_A_ROW:
            onward = self.default
            for cluster in sorted(clusters, key=lambda each: each.high - each.low):
                onward = self.attempt(cluster, onward, bounds, is_alone=len(clusters) == 1)
            return onward
        middle = len(clusters) // 2
        pivot = clusters[middle].low
        below = self.search(clusters[:middle], (bounds[0], pivot - 1))
        above = self.search(clusters[middle:], (pivot, bounds[1]))
        test = b.Branch("lt", self.key, integer(pivot, self.key.type), below, above)
        return self.block("search", Code(), test)

    def attempt(
        self, cluster: Cluster, otherwise: b.Jump, bounds: Interval, *, is_alone: bool
    ) -> b.Jump:
        """Go the cluster's way if the key is within it."""
        code, low, high = Code(), cluster.low, cluster.high
        if cluster.technique == "range" and low == high:
            value, way = integer(low, self.key.type), cluster.cases[0].jump
            return self.block("case", code, b.Branch("eq", self.key, value, way, otherwise))
        if is_alone:  # What lies beside the cluster is then the default's.
            low, high = self.padded(cluster, bounds)
        index, count = code.op("add", self.key, -low), integer(high - low + 1, self.key.type)
        needs_test = not within(bounds, (low, high))
        ways = [] if cluster.technique == "range" else self.ways(cluster, low, high)
        if cluster.technique == "values" and needs_test and is_alone and self.can_clamp(ways):
            row = code.let(b.Select("ult", index, count, index, count), "row")
            return self.look_up(code, row, [*ways, self.default])
        if cluster.technique == "range":
            inside = cluster.cases[0].jump
        elif cluster.technique == "values":
            inside = self.look_up(Code(), index, ways)
        elif cluster.technique == "bits":
            inside = self.test_bits(index, ways)
        else:
            inside = self.jump_table(code.resized(index, data_model().word), ways)
        end = b.Branch("ult", index, count, inside, otherwise) if needs_test else inside
        return self.block("cluster", code, end)

    def padded(self, cluster: Cluster, bounds: Interval) -> Interval:
        """The cluster's extent, grown to all that the key may be, or else down to zero."""
        low, high = cluster.low, cluster.high
        if cluster.technique == "bits":
            most = 8 * data_model().word_bytes
        elif cluster.technique == "jumps" or self.default_is_a_value(cluster):
            most = 2 * (high - low) + PADDING
        else:
            return low, high
        for wider in (min(low, bounds[0]), max(high, bounds[1])), (min(low, 0), high):
            if wider[1] - wider[0] < most:
                return wider
        return low, high

    def default_is_a_value(self, cluster: Cluster) -> bool:
        ways = [self.default, *[case.jump for case in cluster.cases]]
        return cluster.technique == "values" and only_pick(ways, self.function)

    def can_clamp(self, ways: list[b.Jump]) -> bool:
        """Can the default be one more row, which saves a branch that may be hard to predict?"""
        return has_conditional_move() and only_pick([*ways, self.default], self.function)

    def ways(self, cluster: Cluster, low: int, high: int) -> list[b.Jump]:
        """Where each value goes, from `low` to `high`."""
        ways = [self.default] * (high - low + 1)
        for first, last, jump in cluster.cases:
            ways[first - low : last - low + 1] = [jump] * (last - first + 1)
        return ways

    def look_up(self, code: Code, index: b.Atom, ways: list[b.Jump]) -> b.Jump:
        endings, args = [ending(jump, self.function) for jump in ways], []
        row = code.resized(index, data_model().word)
        for column in zip(*[each.args for each in endings], strict=True):
            is_fixed = len(set(column)) == 1
            args.append(column[0] if is_fixed else code.let(self.tables.look_up(column, row)))
        label = endings[0].label
        end = b.Return(args[0]) if label == RETURN else b.Jump(label, args)
        return self.block("look_up", code, end)

    def test_bits(self, index: b.Atom, ways: list[b.Jump]) -> b.Jump:
        onward = self.default
        type: b.Type = "i32" if len(ways) <= 32 else "i64"
        for way in [each for each in dict.fromkeys(ways) if each != self.default]:
            code, mask = Code(), sum(1 << bit for bit, each in enumerate(ways) if each == way)
            rest = code.op("shr", integer(mask, type), code.resized(index, type))
            onward = self.block("bits", code, b.Branch("any", rest, b.Int(1, type), way, onward))
        return onward

    def jump_table(self, entry: b.Atom, ways: list[b.Jump]) -> b.Jump:
        """The last entry has a leaf to itself, which tells how long the table is."""
        # No copy can go on an edge that leaves a table, so arguments are passed from a block.
        landings = {
            way: self.block("landing", Code(), way) if way.args else way
            for way in dict.fromkeys(ways)
        }
        runs = [next(run) for _, run in groupby(range(len(ways) - 1), key=ways.__getitem__)]

        def tree(starts: list[int]) -> b.Jump:
            if len(starts) == 1:
                return landings[ways[starts[0]]]
            middle = len(starts) // 2
            halves = tree(starts[:middle]), tree(starts[middle:])
            test = b.Branch("ult", entry, b.Int(starts[middle], type_of(entry)), *halves)
            return self.block("table", Code(), test, "table")

        return tree([*runs, len(ways) - 1])
