"""Scans: recurrences whose steps can be composed, so that a vector does several steps at once.

    sum = sum + a[i]                        a running total, which is also stored
    seed = seed * 69069 + 1                 a linear congruence, or Horner's rule
    d = min(d + 1, a[i])                    a row of an edit distance
    best = c[i] ? a[i] : max(best, b[i])    one that some iterations start afresh
    last = a[i]                             one that they all do

Each is `x = op(gated(scaled(x)), term)`, where `term` and `gate` do not depend on x. For a sum, to
scale is to multiply by a constant `factor`; for a least or a greatest, to add one. A gate lets x
through, or leaves the operation's identity in its place. Two such steps make a third.

See Blelloch, "Prefix Sums and Their Applications", 1990.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.arithmetic import EXTREMES, wrap
from languages.blocks.builder import Statements
from languages.blocks.operands import atoms, reads, written
from passes.analysis.loops.formulas import Check, Formula, compare, constant, exceeds
from passes.analysis.loops.reductions import as_extreme, combined, depending_on, identity

GATING: dict[str, b.Operator] = {"add": "and", "min": "max", "max": "min", "umin": "umax"}
# Adding to an extreme adds to both its operands, if nothing wraps. So an extreme that is scaled
# must stay well within this limit, and its terms are clamped to it.
LIMIT, LARGEST_FACTOR = 1 << 30, 1 << 16


class Step(NamedTuple):
    """What a variable is, in terms of x. It has no `factor` if x does not matter."""

    factor: int | None
    term: b.Atom
    gate: b.Atom


class Scan(NamedTuple):
    """`final` is x's next value. A sum may end with a `cut`, which keeps its low bits."""

    op: b.Operator
    step: Step
    final: b.Atom
    cut: b.Binary | b.Unary | None = None

    @property
    def has_gate(self) -> bool:
        return type(self.step.gate) is b.Var

    def checks(self, start: Formula, repeats: Formula) -> list[Check]:
        if self.op == "add" or not self.step.factor:
            return []
        most = constant(LIMIT // 4 // abs(self.step.factor), "i32")
        has_room = compare(EXTREMES[self.op], start, limit(self.op) // 2)
        return [has_room, exceeds(most, repeats)]


def limit(op: str) -> int:
    return -LIMIT if op == "max" else LIMIT


class NoScan(Exception):
    pass


def with_scans(
    carried: Mapping[b.Var, b.Atom], candidates: Sequence[b.Var], code: Sequence[b.Stmt]
) -> tuple[dict[b.Var, Scan], list[b.Stmt]]:
    """The scans among the candidates, and the code in an order that has their terms first.

    A statement that assigns to x marks the place of its scan.
    """
    scans, ordered = dict[b.Var, Scan](), list(code)
    for param in [*candidates] * len(candidates):  # One's terms may come from another.
        if param in scans:
            continue
        unknown = depending_on([x.name for x in carried if x not in scans and x != param], ordered)
        try:
            if not unknown.isdisjoint(reads(carried[param])):
                raise NoScan
            steps = Steps(param, carried[param], ordered)
            scan = steps.scan()
            ordered = with_mark(param, scan, steps.helpers, ordered)
        except NoScan:
            continue
        scans[param] = scan
    return scans, ordered


def with_mark(param: b.Var, scan: Scan, helpers: Statements, code: list[b.Stmt]) -> list[b.Stmt]:
    """What needs x waits until the scan's operands are there. No store may have to wait."""
    marked = [*helpers, b.Assign(param, b.Binary(scan.op, scan.step.term, scan.step.gate))]
    needed = {atom for stmt in marked for atom in atoms(stmt)}
    place = max([at + 1 for at, stmt in enumerate(code) if written(stmt) in needed], default=0)
    own = depending_on([param.name], code)
    waiting = [stmt for stmt in code[:place] if not own.isdisjoint(reads(stmt))]
    if b.Store in map(type, waiting):
        raise NoScan
    return [*[s for s in code[:place] if s not in waiting], *marked, *waiting, *code[place:]]


class Steps:
    """Follows x through an iteration. The `helpers` compute the terms and the gates."""

    def __init__(self, param: b.Var, final: b.Atom, code: Sequence[b.Stmt]) -> None:
        self.param, self.final, self.helpers = param, final, Statements()
        chain = depending_on([param.name], code)
        needed = set(reads(final))
        self.links: dict[b.Atom, b.Expr] = {}  # From x to `final`, last first.
        for stmt in reversed(code):
            if type(stmt) is b.Assign and stmt.dest.name in needed and stmt.dest.name in chain:
                self.links[stmt.dest] = as_extreme(stmt.value)
                needed.update(reads(stmt))
        ops = [each.op for each in self.links.values() if type(each) is b.Binary]
        self.op: b.Operator = next((op for op in ops if op in EXTREMES), "add")
        self.nothing = b.Int(identity(self.op, "i32"), "i32")  # Also a gate that is shut.
        x_itself = Step(int(self.op == "add"), self.nothing, b.Int(~self.nothing.value, "i32"))
        self.steps: dict[b.Atom, Step] = {param: x_itself}
        self.cut = as_cut(self.links.get(final))

    def scan(self) -> Scan:
        if self.final == self.param or self.op not in GATING:
            raise NoScan
        if self.links and self.param.type != "i32":
            raise NoScan
        for var, expr in reversed(self.links.items()):
            self.steps[var] = self.step(expr)
        step = self.of(self.final)
        if self.op != "add" and step.factor:
            if type(step.gate) is b.Var or abs(step.factor) > LARGEST_FACTOR:
                raise NoScan
            step = step._replace(term=self.clamped(step.term))
        return Scan(self.op, step, self.final, self.cut)

    def of(self, atom: b.Atom) -> Step:
        return self.steps.get(atom) or Step(None, atom, self.nothing)

    def step(self, expr: b.Expr) -> Step:
        match expr:
            case b.Select(_, left, right, then, otherwise):
                if left in self.steps or right in self.steps:
                    raise NoScan
                return self.either(expr, self.of(then), self.of(otherwise))
            case b.Binary(op, left, right) if op == self.op or (op, self.op) == ("sub", "add"):
                return self.joined(op, self.of(left), self.of(right))
            case b.Binary("mul", x, b.Int(factor)) if self.op == "add":
                return self.multiplied(self.of(x), factor)
            case b.Binary("shl", x, b.Int(count)) if self.op == "add" and 0 <= count < 32:
                return self.multiplied(self.of(x), 1 << count)
            case b.Binary("add", x, b.Int(amount)) if (amount < 0) == (self.op == "max"):
                return self.raised(self.of(x), amount)
            case b.Binary(_, x) | b.Unary(_, x) if self.op == "add" and is_same_cut(expr, self.cut):
                return self.of(x)  # The low bits come from the low bits alone.
        raise NoScan

    def either(self, select: b.Select, one: Step, other: Step) -> Step:
        factor, *others = {one.factor, other.factor} - {None}
        if others:
            raise NoScan
        pairs = (one.term, other.term), (one.gate, other.gate)
        chosen = [
            x if x == y else self.helpers.let(select.set(then=x, otherwise=y)) for x, y in pairs
        ]
        return Step(factor, *chosen)

    def joined(self, op: b.Operator, one: Step, other: Step) -> Step:
        gate, *others = {each.gate for each in (one, other) if each.factor is not None}
        if others or (op in EXTREMES and None not in (one.factor, other.factor)):
            raise NoScan
        factor = (one.factor or 0) + (other.factor or 0) * (-1 if op == "sub" else 1)
        if other.term == self.nothing or (one.term == self.nothing and op != "sub"):
            return Step(factor, one.term if other.term == self.nothing else other.term, gate)
        return Step(factor, self.helpers.let(combined(op, one.term, other.term)), gate)

    def multiplied(self, step: Step, times: int) -> Step:
        assert step.factor is not None
        product = b.Binary("mul", step.term, b.Int(wrap(times, "i32"), "i32"))
        term = step.term if step.term == self.nothing else self.helpers.let(product)
        return Step(wrap(step.factor * times, "i32"), term, step.gate)

    def raised(self, step: Step, amount: int) -> Step:
        assert step.factor is not None
        if step.term == self.nothing:
            return step._replace(factor=step.factor + amount)
        term = self.helpers.let(b.Binary("add", self.clamped(step.term), b.Int(amount, "i32")))
        return Step(step.factor + amount, term, step.gate)

    def clamped(self, term: b.Atom) -> b.Atom:
        return self.helpers.let(combined(self.op, term, b.Int(limit(self.op), "i32")))


def as_cut(expr: b.Expr | None) -> b.Binary | b.Unary | None:
    match expr:
        case b.Binary("and", _, b.Int(mask)) if mask > 0 and mask & mask + 1 == 0:
            return expr
        case b.Unary("sext8" | "sext16"):
            return expr
    return None


def is_same_cut(one: b.Binary | b.Unary, other: b.Binary | b.Unary | None) -> bool:
    return other is not None and (one.op, atoms(one)[1:]) == (other.op, atoms(other)[1:])
