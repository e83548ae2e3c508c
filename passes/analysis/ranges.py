"""The least and greatest value of each integer variable, narrowed by the branches taken.

    low, high = ranges(function).at(atom, label)

A loop's variables start from their first values and grow until they hold still. One that keeps
growing jumps ahead to a bound that the function mentions, and then to its type's. Overflow wraps,
so a result that may overflow may be anything.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

from languages.blocks import forms as b
from languages.blocks.arithmetic import NEGATED
from languages.blocks.flow import graph
from languages.blocks.operands import jumps
from languages.blocks.types import INTEGERS, type_of
from languages.kit import remembered
from passes.analysis.calls import call_graph, call_sites, callee_name, fits
from passes.analysis.conditions import Fact, both_ways, conditions, facts_on_edge
from passes.analysis.definitions import (
    assigned_in,
    homes,
    in_order,
    incoming,
    is_reentered,
    read_in,
)
from passes.analysis.intervals import INT64, WHOLE, Interval, exact, given, hull, outcome, within

GUESSES = 2  # How often a growing variable may try a bound that the function mentions.


class Ranges:
    """`result_of` gives the interval of a call's result, if one is known."""

    def __init__(
        self, function: b.Function, result_of: Callable[[b.Call], Interval | None] = lambda _: None
    ) -> None:
        self.function, self.result_of, self.conditions = function, result_of, conditions(function)
        self.known: dict[str, Interval] = {}
        self.guesses: dict[str, int] = {}
        self.visited: set[str] = set()
        self.solve()

    def of(self, atom: b.Atom) -> Interval:
        if type(atom) is b.Var:
            return self.known.get(atom.name) or WHOLE[atom.type]
        return (atom.value, atom.value) if type(atom) is b.Int else WHOLE[type_of(atom)]

    def at(self, atom: b.Atom, label: str, also: Sequence[Fact] = ()) -> Interval:
        """The interval of an integer atom in a block, where `also` holds as well."""
        interval = self.of(atom)
        if type(atom) is b.Var:
            for fact in self.facts(atom, label, also):
                narrowed = given(interval, fact.test, self.of(fact.right))
                if narrowed[0] <= narrowed[1]:  # Otherwise the block never runs.
                    interval = narrowed
        return interval

    def facts(self, var: b.Var, label: str, also: Sequence[Fact]) -> list[Fact]:
        facts = self.conditions.at(var.name, label)
        return facts + [fact for fact in also if fact.left == var] if also else facts

    def decide(self, asked: Fact, label: str, also: Sequence[Fact] = ()) -> bool | None:
        """Whether a test holds in a block, if that is certain."""
        test, left, right = asked
        if type_of(left) not in INTEGERS:
            return None
        for fact in self.facts(left, label, also) if type(left) is b.Var else ():
            if fact.right == right and (holds := fact.settles(test)) is not None:
                return holds
        return outcome(self.at(left, label, also), test, self.at(right, label, also))

    def solve(self) -> None:
        blocks, flow = in_order(self.function), graph(self.function)
        readers: dict[str, set[str]] = {}
        for block in blocks:
            # A block also depends on what its variables were compared with.
            names = set(read_in(block))
            for name in names.intersection(self.conditions.about):
                facts = self.conditions.at(name, block.label)
                names.update([f.right.name for f in facts if type(f.right) is b.Var])
            targets = [jump.label for jump in jumps(block.end) if jump.args]
            affected = [block.label, *targets]
            for name in names:
                readers.setdefault(name, set()).update(affected)
        stale = set(flow.order)
        while stale:
            for block in blocks:
                if block.label in stale:
                    stale.remove(block.label)
                    if block.label not in self.visited:  # Its jumps now count.
                        stale.update(flow.successors[block.label])
                    for name in self.visit(block, growing=True):
                        stale.update(readers.get(name, ()))
        if self.guesses:  # Take back what the jumps overshot.
            for block in blocks:
                self.visit(block, growing=False)

    def visit(self, block: b.Block, growing: bool) -> list[str]:
        """Work out a block's variables again. Returns those that changed since the last visit."""
        known, label, changed = self.known, block.label, []
        for index, param in enumerate(block.params):
            if param.type in INTEGERS:
                old, new = known.get(param.name), self.arriving(label, index)
                known[param.name] = self.widened(param, old, new) if growing and old else new
                if old and known[param.name] != old:
                    changed.append(param.name)
        for stmt in block.body:
            if type(stmt) is b.Assign and stmt.dest.type in INTEGERS:
                whole = WHOLE[stmt.dest.type]
                result = self.evaluate(stmt.value, label, whole)
                new = result if result and within(result, whole) else whole
                old = known.setdefault(stmt.dest.name, new)
                if old != new and not (growing and within(new, old)):
                    known[stmt.dest.name] = hull(old, new) if growing else new
                    changed.append(stmt.dest.name)
            elif type(stmt) is b.Call and stmt.dest and (result := self.result_of(stmt)):
                known[stmt.dest.name] = result
        self.visited.add(label)
        return changed

    def arriving(self, label: str, index: int) -> Interval:
        intervals = [
            self.at(jump.args[index], source, facts_on_edge(self.function, source, jump))
            for source, jump in incoming(self.function)[label]
            if source in self.visited
        ]
        return min(low for low, _ in intervals), max(high for _, high in intervals)

    def widened(self, param: b.Var, old: Interval, new: Interval) -> Interval:
        if within(new, old):
            return old
        low, high = hull(old, new)
        least, greatest = WHOLE[param.type]
        self.guesses[param.name] = tries = self.guesses.get(param.name, 0) + 1
        if not is_reentered(self.function, homes(self.function)[param.name]) and tries < 12:
            return low, high
        bounds = [least, least + 1, 0, greatest - 1, greatest]
        if tries <= GUESSES:
            bounds += [
                bound for bound in mentioned_bounds(self.function) if least < bound < greatest
            ]
        return (
            max(bound for bound in bounds if bound <= low) if low < old[0] else low,
            min(bound for bound in bounds if bound >= high) if high > old[1] else high,
        )

    def evaluate(self, expr: b.Expr, label: str, whole: Interval) -> Interval | None:
        if type(expr) is b.Binary:
            return exact(expr.op, self.at(expr.left, label), self.at(expr.right, label), whole)
        match expr:
            case b.Load(kind):
                return WHOLE[kind]
            case b.Convert("sext" | "zext" | "trunc" as op, _, operand):
                interval = self.at(operand, label)
                return (0, (1 << 32) - 1) if op == "zext" and interval[0] < 0 else interval
            case b.Compare():
                return 0, 1
            case b.Checked(op, left, right):
                low, high = exact(op, self.at(left, label), self.at(right, label), whole) or INT64
                return min(max(low, whole[0]), whole[1]), max(min(high, whole[1]), whole[0])
            case b.Select(test, left, right, then, otherwise):
                is_integer = type_of(left) in INTEGERS
                yes = self.at(then, label, both_ways(test, left, right) * is_integer)
                no = self.at(otherwise, label, both_ways(NEGATED[test], left, right) * is_integer)
                return hull(yes, no)
            case b.Unary("neg", operand):
                return exact("sub", (0, 0), self.at(operand, label), whole)
            case b.Unary("sext8" | "sext16" as op):
                return WHOLE[op.replace("sext", "i")]
            case b.Var() | b.Int():
                return self.at(expr, label)
        return None


@remembered
def mentioned_bounds(function: b.Function) -> list[int]:
    """The largest remainders that the function can get: they often bound what goes round a loop."""
    return [
        value.right.value - 1
        for block in function.blocks
        for value in assigned_in(block).values()
        if type(value) is b.Binary and value.op == "rem" and type(value.right) is b.Int
    ][:16]


@remembered
def ranges(function: b.Function) -> Ranges:
    return Ranges(function)


@remembered
def result_range(function: b.Function) -> Interval | None:
    """What a function may return, whatever its arguments."""
    if function.result not in INTEGERS:
        return None
    returned = []
    for block in function.blocks:
        if type(block.end) is b.TailCall or (type(block.end) is b.Return and not block.end.value):
            return None
        if type(block.end) is b.Return and block.end.value:
            returned.append(ranges(function).at(block.end.value, block.label))
    interval = reduce(hull, returned) if returned else None
    return None if interval == WHOLE[function.result] else interval


def informed_ranges(function: b.Function, unit: b.Unit) -> Ranges:
    """`ranges`, but knowing what the unit's functions return."""

    def result_of(call: b.Call) -> Interval | None:
        callee = call_graph(unit).functions.get(callee_name(call) or "")
        return result_range(callee) if callee and fits(call, callee) else None

    used = [call for call in call_sites(function) if type(call) is b.Call and call.dest]
    return Ranges(function, result_of) if any(map(result_of, used)) else ranges(function)
