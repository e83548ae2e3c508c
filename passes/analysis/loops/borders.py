"""The interior of a grid: the iterations in which every test for its border says "inside".

    for (j = 0; j < n; j++)
        for (q = -2; q <= 2; q++)
            if (j + q >= 0 && j + q < n) ...              holds for every q, while 2 <= j < n - 2

Which way is inside is a guess: above a bound near zero, and below any other. The checks that come
with the answer make it true.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from languages.analysis.graph import Loop
from languages.blocks import forms as b
from languages.blocks.arithmetic import NEGATED, ORDERS, SWAPPED
from languages.blocks.builder import temporary
from languages.blocks.operands import atoms, jumps
from languages.blocks.types import type_of
from passes.analysis.flow.definitions import definition, homes
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.extents import INT, NATURAL, Extents, Unbounded, widened
from passes.analysis.loops.formulas import Check, Formula, compare, formula, select, undecided
from passes.analysis.memory.speculation import possibly_unset

NEAR_ZERO = range(-1, 2)
LEAST_ITERATIONS, MOST_CHECKS, DEEPEST = 16, 32, 6


class Border(NamedTuple):
    """A block goes `inward` if `position test bound`."""

    label: str
    inward: b.Jump
    test: b.Test
    position: b.Atom
    bound: b.Atom

    @property
    def is_lower(self) -> bool:
        """A test without a sign is for both borders at once."""
        return self.test in ("gt", "ge", "ult", "ule")


class Interior(NamedTuple):
    """If the `checks` hold, the blocks go `inward` from now until the counter gets to `stop`."""

    inward: dict[str, b.Jump]
    stop: Formula
    checks: list[Check]


def interior(loop: CountedLoop) -> Interior | None:
    """Of the outermost loop that moves a position which is tested against a border."""
    branches = [block for block in loop.blocks if is_inner_order(block, loop)]
    if not any(may_be_lower(block.end) or is_at_far_end(block.end, loop) for block in branches):
        return None
    borders = [border for block in branches if (border := as_border(block, loop))]
    sure = [x for x in borders if x.is_lower or is_at_far_end(loop.by_label[x.label].end, loop)]
    if not any(sweeps(each.position, loop) for each in sure):
        return None
    count = loop.count
    if not count or not count.guarded or count.step != 1 or count.test not in ("lt", "le"):
        return None
    if count.guarded.type != "i32" or loop.is_shorter_than(LEAST_ITERATIONS):
        return None
    try:
        last = last_inside(borders, loop, count.guarded, widened(count.bound) - 1)
        checks = [Check("le", widened(count.guarded), last)]
        checks += [compare("ge", x, 0) for x in margins(borders, loop, count.guarded, last, checks)]
    except Unbounded:
        return None
    if (left := undecided(checks)) is None or len(left) > MOST_CHECKS:
        return None
    return Interior({x.label: x.inward for x in borders}, (last + 1).resized("i32"), left)


def is_inner_order(block: b.Block, loop: CountedLoop) -> bool:
    """It ends with a test of order, which ends no loop."""
    end, own = block.end, loop.flow.loop_of[block.label]
    if type(end) is not b.Branch or end.test not in ORDERS or type_of(end.left) != "i32":
        return False
    return all(jump.label in own.blocks for jump in jumps(end))


def may_be_lower(end: b.End) -> bool:
    assert type(end) is b.Branch
    return end.test[0] == "u" or is_near_zero(end.left) or is_near_zero(end.right)


def is_at_far_end(end: b.End, loop: CountedLoop) -> bool:
    """It tests against the loop's own bound, or nearly."""
    bounds = [offset_from(x, loop)[0] for x in atoms(loop.latch.end)[:2] if loop.is_invariant(x)]
    tested = [offset_from(x, loop)[0] for x in atoms(end)[:2]]
    return any(type(bound) is b.Var and bound in tested for bound in bounds)


def offset_from(atom: b.Atom, loop: CountedLoop) -> tuple[b.Atom, int]:
    match definition(atom, loop.function):
        case b.Binary("add", other, b.Int(offset)):
            return other, offset
    return atom, 0


def is_near_zero(atom: b.Atom) -> bool:
    return type(atom) is b.Int and atom.value in NEAR_ZERO


def as_border(block: b.Block, loop: CountedLoop) -> Border | None:
    """Of a test's operands, the position is the one that a deeper loop moves."""
    assert type(end := block.end) is b.Branch
    left, right = (movers(each, loop) for each in (end.left, end.right))
    if left is None or right is None:
        return None
    depths = [max([each.depth for each in loops], default=0) for loops in (left, right)]
    test, position, bound = end.test, end.left, end.right
    if depths[0] < depths[1]:
        test, position, bound, left = SWAPPED[test], bound, position, right
    if not any(loop.flow.is_in(loop.header.label, each) for each in left):
        return None
    if not loop.is_invariant(bound) or is_doubtful(bound, loop):
        return None
    if test[0] == "u" and is_near_zero(bound):
        return None
    if (test[-2] == "g") == is_near_zero(bound):
        return Border(block.label, end.then, test, position, bound)
    return Border(block.label, end.otherwise, NEGATED[test], position, bound)


def sweeps(position: b.Atom, loop: CountedLoop) -> bool:
    """The loop moves it, and none around the loop does. A bare counter is split more simply."""
    loops = movers(position, loop) or ()
    is_outermost = min(loops, key=lambda each: each.depth, default=None) is loop.loop
    return is_outermost and (bool(loop.loop.children) or position not in loop.params)


def movers(atom: b.Atom, loop: CountedLoop, depth: int = DEEPEST) -> set[Loop] | None:
    """The loops whose parameters it is a sum of; None if this loop computes it in another way."""
    if type(atom) is not b.Var:
        return set()
    made, home = definition(atom, loop.function), homes(loop.function)[atom.name]
    if type(made) is b.Binary and made.op in ("add", "sub", "mul") and depth:
        left, right = (movers(each, loop, depth - 1) for each in atoms(made))
        return None if left is None or right is None else left | right
    if not made and (around := loop.flow.loop_of.get(home)) and around.header == home:
        return {around}
    return set() if loop.is_invariant(atom) else None


def last_inside(borders: list[Border], loop: CountedLoop, counter: b.Var, last: Formula) -> Formula:
    """Where the first margin runs out, if that is sooner than `last`."""
    unknown = temporary("i64", "last")
    for margin in margins(borders, loop, counter, formula(unknown), []):
        if (rate := -margin.terms.get(unknown, 0)) > 0:
            room = margin + formula(unknown) * rate
            own = room if rate == 1 else room.apply("div", rate)
            last = select(Check("lt", own, last), own, last)
    return last


def margins(
    borders: list[Border], loop: CountedLoop, counter: b.Var, last: Formula, checks: list[Check]
) -> list[Formula]:
    """How far inside the borders the positions stay, until `last`, provided that `checks` hold."""

    def outside(atom: b.Atom) -> b.Atom | None:
        if is_doubtful(atom, loop):
            raise Unbounded
        # One that is another plus a constant may share that one's checks.
        return atom if loop.is_invariant(atom) and not offset_from(atom, loop)[1] else None

    extents = Extents(loop, outside, checks.append)
    extents.known[counter] = extents.unknown(widened(counter), last)
    least: dict[Formula, int] = {}  # Of those that differ by constants, only the least matters.
    for margin in [each for border in borders for each in margins_of(border, extents)]:
        lowest = extents.extreme(margin, is_greatest=False)
        terms = lowest - lowest.constant
        least[terms] = min(least.get(terms, lowest.constant), lowest.constant)
    return [terms + constant for terms, constant in least.items()]


def is_doubtful(atom: b.Atom, loop: CountedLoop) -> bool:
    """It may be unset, for all that we know. The loop's own bound has been tested already."""
    is_tested = loop.count is not None and atom == loop.count.bound
    return type(atom) is b.Var and atom.name in possibly_unset(loop.function) and not is_tested


def margins_of(border: Border, extents: Extents) -> Iterator[Formula]:
    """If none of these is negative, the position passes its test, and has not wrapped."""
    position, bound = extents.of(border.position), widened(border.bound)
    is_strict = border.test[-1] == "t"
    if border.test in ("gt", "ge"):
        yield from (position - bound - is_strict, position * -1 + INT[-1])
    else:
        least = NATURAL[0] if border.test[0] == "u" else INT[0]
        yield from (bound - position - is_strict, position - least)
