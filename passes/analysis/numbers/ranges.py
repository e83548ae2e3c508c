"""The least and greatest value of each integer variable, narrowed by the branches taken.

    low, high = ranges(function).at(atom, label)

This is interval analysis, with widening and narrowing (Cousot and Cousot, 1977).
Only the variables that a question depends on are worked out. Those of a loop start from their first
values and grow until they hold still. One that grows jumps ahead to a bound that the function
mentions, and then to its type's. Overflow wraps, so a result that may overflow may be anything.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce

from languages.blocks import forms as b
from languages.blocks.arithmetic import NEGATED
from languages.blocks.flow import graph
from languages.blocks.operands import atoms
from languages.blocks.types import INTEGERS, type_of
from languages.kit import remembered
from languages.kit.shares import summary
from passes.analysis.flow.calls import call_graph, call_sites, callee_name, fits
from passes.analysis.flow.components import Components
from passes.analysis.flow.conditions import Fact, both_ways, conditions, facts_on_edge
from passes.analysis.flow.definitions import (
    arguments,
    assigned_in,
    defined_in,
    definitions,
    homes,
    in_order,
    incoming,
)
from passes.analysis.numbers.intervals import (
    INT64,
    WHOLE,
    Interval,
    exact,
    given,
    hull,
    outcome,
    within,
)

GUESSES = 2  # How often a growing variable may try a bound that the function mentions.
MOST_SWEEPS = 24


class Ranges(Components[str]):
    """`result_of` gives the interval of a call's result, if one is known."""

    def __init__(
        self, function: b.Function, result_of: Callable[[b.Call], Interval | None] = lambda _: None
    ) -> None:
        super().__init__()
        self.function, self.result_of, self.conditions = function, result_of, conditions(function)
        self.homes, self.definitions = homes(function), definitions(function)
        in_blocks = itertools.chain.from_iterable(map(defined_in, in_order(function)))
        self.variables = {var.name: var for var in in_blocks}
        self.position = dict(zip(self.variables, itertools.count()))
        self.calls = {c.dest.name: c for c in call_sites(function) if type(c) is b.Call and c.dest}
        self.known: dict[str, Interval] = {}
        self.arguments = arguments(function)
        self.ways_in: dict[str, list[tuple[str, list[Fact]]]] = {}

    def of(self, atom: b.Atom) -> Interval:
        if type(atom) is b.Var:
            if atom.name not in self.known:
                self.visit(atom.name)
            return self.known.get(atom.name) or WHOLE[atom.type]
        return (atom.value, atom.value) if type(atom) is b.Int else WHOLE[type_of(atom)]

    def at(self, atom: b.Atom, label: str, also: Sequence[Fact] = ()) -> Interval:
        """The interval of an integer atom in a block, where `also` holds as well."""
        if type(atom) is not b.Var:
            return self.of(atom)
        interval = self.known.get(atom.name) or self.of(atom)
        if also or atom.name in self.conditions.about:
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

    def arrivals(self, param: str) -> Iterator[tuple[b.Atom, tuple[str, list[Fact]]]]:
        """Each argument for a block parameter, where it comes from, and what its jump shows."""
        if (label := self.homes[param]) not in self.ways_in:
            self.ways_in[label] = [
                (source, facts_on_edge(self.function, source, jump))
                for source, jump in incoming(self.function)[label]
            ]
        return zip(self.arguments[param], self.ways_in[label], strict=True)

    def depends_on(self, name: str) -> list[str]:
        """The operands of a variable, and whatever they are known to have been compared with."""
        expr = self.definitions.get(name)
        used: Iterable[tuple[b.Atom, tuple[str, Sequence[Fact]]]]
        if expr is not None and type(expr) is not b.Load:
            used = zip(atoms(expr), itertools.repeat((self.homes[name], ())))
        else:
            used = self.arrivals(name) if name in self.arguments else ()
        found = []
        for atom, (label, also) in used:
            if type(atom) is b.Var and atom.type in INTEGERS:
                found.append(atom.name)
                for fact in self.facts(atom, label, also):
                    if type(fact.right) is b.Var:
                        found.append(fact.right.name)
        return found

    def solve(self, group: list[str]) -> None:
        """Find the intervals of variables that depend on each other, and on known ones."""
        if group[0] not in self.variables:
            return  # A parameter of the function.
        if len(group) == 1:
            self.known[group[0]] = self.compute(self.variables[group[0]])
            return
        group.sort(key=self.position.__getitem__)
        known, variables = self.known, [self.variables[name] for name in group]
        for var in variables:
            known[var.name] = self.compute(var)
        growth, steady = dict.fromkeys(group, 0), 0  # How many in a row have not grown.
        for var in itertools.islice(itertools.cycle(variables), MOST_SWEEPS * len(group)):
            old, new = known[var.name], self.compute(var)
            steady = steady + 1 if within(new, old) else 0
            if steady == len(variables):
                break
            if not steady:
                growth[var.name] += 1
                known[var.name] = self.widened(var, old, hull(old, new), growth[var.name])
        else:
            known.update({var.name: WHOLE[var.type] for var in variables})
        for var in variables:  # Take back what the jumps overshot.
            known[var.name] = self.compute(var)

    def compute(self, var: b.Var) -> Interval:
        whole, label = WHOLE[var.type], self.homes[var.name]
        if expr := self.definitions.get(var.name):
            result = self.evaluate(expr, label, whole)
            return result if result and within(result, whole) else whole
        if var.name not in self.arguments:
            return self.result_of(self.calls[var.name]) or whole
        # At first, what comes along a back edge is not known yet.
        arrived = [
            self.at(arg, source, also)
            for arg, (source, also) in self.arrivals(var.name)
            if type(arg) is not b.Var or arg.name in self.known or arg.name not in self.variables
        ]
        return reduce(hull, arrived)

    def widened(self, var: b.Var, old: Interval, new: Interval, tries: int) -> Interval:
        home = self.homes[var.name]
        if var.name in self.definitions or not graph(self.function).is_reentered(home):
            return new
        (low, high), (least, greatest) = new, WHOLE[var.type]
        bounds = [least, least + 1, 0, greatest - 1, greatest]
        if tries <= GUESSES:
            bounds += [each for each in mentioned_bounds(self.function) if least < each < greatest]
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
            case b.Select() if number := magnitude_of(expr, self.definitions):
                low, high = self.at(number, label)
                return 0, max(-low, high)
            case b.Select(test, left, right, then, otherwise):
                is_integer = type_of(left) in INTEGERS
                yes = self.at(then, label, both_ways(test, left, right) * is_integer)
                no = self.at(otherwise, label, both_ways(NEGATED[test], left, right) * is_integer)
                return hull(yes, no)
            case b.Unary("neg", operand):
                return exact("sub", (0, 0), self.at(operand, label), whole)
            case b.Unary("sext8" | "sext16" as op):
                return WHOLE[op.replace("sext", "i")]
            case b.Unary("popcount" | "clz" | "ctz"):
                return 0, whole[1].bit_length() + 1
            case b.Var() | b.Int():
                return self.at(expr, label)
        return None


def magnitude_of(select: b.Select, defined: Mapping[str, b.Expr]) -> b.Atom | None:
    """The integer whose absolute value it selects."""
    number, zero = select.left, select.right
    if type(zero) is not b.Int or zero.value or select.test not in ("lt", "le", "gt", "ge"):
        return None
    below, above = (select.then, select.otherwise)[:: 1 if select.test[0] == "l" else -1]
    if above != number or type(number) is not b.Var or type(below) is not b.Var:
        return None
    match defined.get(below.name), defined.get(number.name):
        case b.Unary("neg", operand), _ if operand == number:
            return number
        case b.Binary("sub", x, y), made if made == b.Binary("sub", y, x):
            return number
    return None


@remembered
def mentioned_bounds(function: b.Function) -> list[int]:
    """The largest remainders that the function can get: they often bound what a loop carries."""
    return [
        value.right.value - 1
        for block in function.blocks
        for value in assigned_in(block).values()
        if type(value) is b.Binary and value.op == "rem" and type(value.right) is b.Int
    ][:16]


@remembered
def ranges(function: b.Function) -> Ranges:
    return Ranges(function)


@summary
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
