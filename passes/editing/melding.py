"""One copy of two arms that do the same things to different operands, which are selected.

    if (k < n->key) n->left = insert(n->left, k);        p = k < n->key ? &n->left : &n->right;
    else n->right = insert(n->right, k);           =>    *p = insert(*p, k);

Nothing runs that would not have run, but that two neighbouring links are both loaded. This is
branch fusion (Coutinho and others, "Divergence Analysis and Optimizations", 2011).
"""

from __future__ import annotations

from typing import TypeVar

from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS, SHIFTS
from languages.blocks.flow import graph
from languages.blocks.operands import atoms, map_atoms, substitute, written
from languages.blocks.types import SIZE, type_of
from languages.kit import Form
from passes.analysis.flow.effects import access, in_heap, is_arithmetic, with_address
from passes.analysis.loops.lateness import EARLY, rank
from passes.editing.expander import Expander

LONGEST_ARM, MOST_SELECTIONS = 12, 3
HOLE = b.Var("", "i32")

F = TypeVar("F", bound=Form)


class Unlike(Exception):
    pass


def melded(head: b.Block, yes: b.Block, no: b.Block, function: b.Function) -> b.Block | None:
    """The head of a branch on integers, with both its arms in it. They have no other way in."""
    assert type(head.end) is b.Branch
    if len(yes.body) != len(no.body) or len(yes.body) > LONGEST_ARM or yes.params or no.params:
        return None
    if all(map(is_arithmetic, yes.body)) or type(yes.end) not in (b.Jump, b.Return):
        return None
    if head.end.test in ("eq", "ne") and len(yes.body) > 1:  # That is likely to be predicted.
        return None
    melding = Melding(head.end, function, is_in_loop=graph(function).depth(yes.label) > 0)
    try:
        for pair in zip(yes.body, no.body, strict=True):
            melding.code.append(melding.statement(*pair))
        end = melding.operands(yes.end, no.end)
    except Unlike:
        return None
    return head.set(body=[*head.body, *melding.code], end=end)


class Melding:
    """The result has the variables of the first arm."""

    def __init__(self, branch: b.Branch, function: b.Function, *, is_in_loop: bool) -> None:
        self.branch, self.function, self.is_in_loop = branch, function, is_in_loop
        self.code, self.selections = Expander(), set[tuple[b.Atom, b.Atom]]()
        self.renamed: dict[str, b.Atom] = {}

    def statement(self, one: b.Stmt, other: b.Stmt) -> b.Stmt:
        dest, twin = written(one), written(other)
        if dest and twin and dest.type == twin.type:
            other = other.set(dest=dest)
            self.renamed[twin.name] = dest
        if not can_meld(one, other, self.function):
            raise Unlike
        if (reached := access(one)) and (second := access(other)):
            if are_neighbours(reached, substitute(second, self.renamed)):
                return self.both_links(one, other)
            address = self.address(reached.address, substitute(second.address, self.renamed))
            one, other = (with_address(unflanked(each), address) for each in (one, other))
        return self.operands(one, other)

    def both_links(self, one: b.Stmt, other: b.Stmt) -> b.Stmt:
        """Neither load has to wait for the test."""
        assert type(one) is b.Assign and type(other) is b.Assign
        links = [self.code.let(substitute(each.value, self.renamed)) for each in (one, other)]
        return one.set(value=self.either(*links))

    def address(self, one: b.Address, other: b.Address) -> b.Address:
        if one == other:
            return one
        if one.index or other.index or in_heap(one) or in_heap(other):
            raise Unlike
        # What moves along with a counter is better left for vectors.
        if self.is_in_loop and rank(one.base, self.function).lateness == EARLY:
            raise Unlike
        places = [self.code.op("add", each.base, each.offset) for each in (one, other)]
        return b.Address(self.either(*places))

    def operands(self, one: F, other: F) -> F:
        other = substitute(other, self.renamed)
        if map_atoms(one, lambda _: HOLE) != map_atoms(other, lambda _: HOLE):
            raise Unlike
        others = iter(atoms(other))
        return map_atoms(one, lambda atom: self.either(atom, next(others)))

    def either(self, one: b.Atom, other: b.Atom) -> b.Atom:
        if type_of(one) != type_of(other):
            raise Unlike
        if repr(one) == repr(other):  # The two zeros are equal, but are not the same.
            return one
        self.selections.add((one, other))
        if type_of(one) not in ("i32", "i64") or len(self.selections) > MOST_SELECTIONS:
            raise Unlike
        branch = self.branch
        return self.code.atom(b.Select(branch.test, branch.left, branch.right, one, other))


def unflanked(stmt: b.Stmt) -> b.Stmt:
    load = access(stmt)
    return stmt.set(value=load.set(flanked=None)) if type(load) is b.Load else stmt


def are_neighbours(one: b.Load | b.Store, other: b.Load | b.Store) -> bool:
    """Each of two loads is of the word beside the other's, which the other's struct has too."""
    if type(one) is not b.Load or type(other) is not b.Load:
        return False
    low, high = sorted((one, other), key=lambda load: load.address.offset)
    following = low.address.set(offset=low.address.offset + SIZE[low.kind])
    are_flanked = low.flanked in ("after", "around") and high.flanked in ("before", "around")
    return are_flanked and (low.kind, following) == (high.kind, high.address) and not other.volatile


def can_meld(one: b.Stmt, other: b.Stmt, function: b.Function) -> bool:
    """Nothing is lost by a selection: no constant divisor or count, and no known callee."""
    match one, other:
        case b.Call(), b.Call():
            return one.callee == other.callee == b.Symbol(function.name) and not one.collects
        case b.Assign(_, b.Binary(op, _, by)), b.Assign(_, b.Binary(_, _, other_by)):
            return op not in (*DIVISIONS, *SHIFTS) or by == other_by
    if reached := access(one):
        return not reached.volatile and SIZE[reached.kind] <= 8
    return is_arithmetic(one)
