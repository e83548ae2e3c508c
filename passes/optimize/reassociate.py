"""Regroup integer sums: collect like terms, and add first what changes least.

    a = x + i                        a = x * 2
    b = a + y                =>      b = a + y        # The same in every round of i's loop.
    c = b + x                        c = b + i

Wrapping arithmetic is associative, so this is exact. A sum takes in each part that nothing outside
it uses, and is rebuilt only if that leaves less to do in its loop, or less to do after the
terms that wait for the previous round.
"""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from languages.blocks import forms as b
from languages.blocks.arithmetic import wrap
from languages.blocks.flow import graph
from languages.blocks.operands import reads, written
from languages.kit import here
from passes.analysis.flow.definitions import homes, use_counts
from passes.analysis.flow.effects import pinned
from passes.analysis.loops.lateness import EARLY, finishing_times, lateness
from passes.editing.edits import with_blocks, with_body
from passes.editing.emitting import Code, integer
from passes.editing.optimization import optimization

MOST_TERMS = 24  # All of them are live at once in the rebuilt sum.
WORK = {"add": 2, "sub": 2, "neg": 2, "mul": 3}
Terms = list[tuple[b.Atom, int]]


@optimization
def reassociate(function: b.Function) -> b.Function:
    return with_blocks(function, [regroup(block, function) for block in function.blocks])


def parts_of(stmt: b.Stmt) -> Terms | None:
    """A statement's result as a sum of multiples of its operands."""
    if type(stmt) is not b.Assign or stmt.dest.type not in ("i32", "i64"):
        return None
    match stmt.value:
        case b.Binary("add" | "sub" as op, x, y):
            return [(x, 1), (y, 1 if op == "add" else -1)]
        case b.Binary("mul", x, b.Int(factor)):
            return [(x, factor)]
        case b.Unary("neg", x):
            return [(x, -1)]
    return None


def regroup(block: b.Block, function: b.Function) -> b.Block:
    body = list(block.body)
    sums = {i: parts for i, stmt in enumerate(body) if (parts := parts_of(stmt))}
    if len(sums) < 2:
        return block
    position = {dest.name: i for i in sums if (dest := written(body[i]))}
    rebuilt: dict[int, list[b.Stmt]] = {}
    taken: set[int] = set()
    for root in reversed(sums):
        stmt, here.at = body[root], body[root].at
        assert type(stmt) is b.Assign
        if root in taken or stmt.dest.name in pinned(function):
            continue
        terms, constant, inner = collect(root, sums, position, use_counts(function))
        taken.update(inner)
        has_one_way = len(terms) == 2 and [len(sums[i]) for i in inner] == [1]  # x * 4 + y
        if inner and len(terms) < MOST_TERMS and not has_one_way:
            code = build(stmt.dest, terms, constant, function)
            old = [body[i] for i in sorted([root, *inner])]
            if cost(code, block, function) < cost(old, block, function):
                rebuilt.update({i: [] for i in inner} | {root: code})
    return with_body(block, [new for i, stmt in enumerate(body) for new in rebuilt.get(i, [stmt])])


def collect(
    root: int, sums: dict[int, Terms], position: dict[str, int], uses: Counter[str]
) -> tuple[dict[b.Atom, int], int, list[int]]:
    """A sum's terms, its constant, and the statements it takes in: those used by it alone."""
    terms: dict[b.Atom, int] = {}
    seen: Counter[str] = Counter()
    inner: list[int] = []
    waiting = [(root, 1)]
    while waiting:
        index, scale = waiting.pop()
        for atom, factor in sums[index]:
            terms[atom] = wrap(terms.get(atom, 0) + factor * scale, "i64")
            if type(atom) is b.Var and atom.name in position:
                seen[atom.name] += 1
                if seen[atom.name] == uses[atom.name]:
                    inner.append(position[atom.name])
                    waiting.append((inner[-1], terms.pop(atom)))
    constant = sum(atom.value * terms.pop(atom) for atom in list(terms) if type(atom) is b.Int)
    return terms, constant, inner


def build(dest: b.Var, terms: dict[b.Atom, int], constant: int, function: b.Function) -> Code:
    code = Code()
    factors = {atom: factor for atom, f in terms.items() if (factor := wrap(f, dest.type))}

    def group(atom: b.Atom) -> tuple[int, int, int]:
        late = lateness(function).get(getattr(atom, "name", ""), EARLY)
        return depth_of(atom, function), late, -abs(factors[atom])

    total: b.Atom | None = None
    ordered = sorted(factors, key=lambda atom: (*group(atom), factors[atom] < 0))
    innermost = depth_of(dest, function)
    for (depth, late, _), members in groupby(ordered, key=group):
        first, *others = members
        if total and (late != EARLY or depth == innermost > depth_of(ordered[0], function)):
            total, constant = code.op("add", total, constant), 0
        part, factor = first, factors[first]
        for atom in others:
            part = code.op("add" if factors[atom] == factor else "sub", part, atom)
        if factor == -1 and (total or constant):
            if not total:
                total, constant = integer(constant, dest.type), 0
            total = code.op("sub", total, part)
        else:
            part = code.op("mul", part, factor)
            total = code.op("add", total, part) if total else part
    return code.finish(dest, code.op("add", total or integer(0, dest.type), constant))


def depth_of(atom: b.Atom, function: b.Function) -> int:
    return graph(function).depth(homes(function)[atom.name]) if type(atom) is b.Var else 0


def cost(stmts: list[b.Stmt], block: b.Block, function: b.Function) -> tuple[int, int, int]:
    """The work that cannot leave the block's loop; when the result is ready; and all the work."""
    depth, home = graph(function).depth, homes(function)
    varies: dict[str, bool] = {}
    inside = total = 0
    for stmt in stmts:
        assert type(stmt) is b.Assign
        work = WORK.get(getattr(stmt.value, "op", ""), 0)
        varies[stmt.dest.name] = any(
            varies[name] if name in varies else depth(home[name]) >= depth(block.label)
            for name in reads(stmt)
        )
        inside, total = inside + work * varies[stmt.dest.name], total + work
    return inside, max(finishing_times(stmts, lateness(function)).values(), default=0), total
