"""Regroup integer arithmetic by rank, so that what changes least is combined first.

        goto loop(0)                                      goto loop(0)
    loop(i):                                          loop(i):
        a = x + i                                         twice = x * 2
        b = a + y                                =>       fixed = twice + y
        c = b + x                                         c = fixed + i
        if c < n goto loop(c) else done                   if c < n goto loop(c) else done
    done: return c                                    done: return c

This is reassociation (Briggs and Cooper, 1994), which is exact since integers wrap. We flatten a
tree of one associative operation into its leaves, sort them by rank, and build the tree again. A
leaf ranks higher the deeper in loops it is made, and then the longer it waits for the previous
iteration. So the invariant part can leave its loop, and little is left to do after the wait. A tree
takes in only what nothing else uses, and is rebuilt only if that pays.

An address is a sum too. It is always rebuilt, with its constant left over as the offset, so that
neighbouring elements share all their arithmetic:

    j = i + 1                                         wide: i64 = sext subscript i
    index: i64 = sext subscript j                     bytes = wide * 4
    scaled = index * 4                          =>*   cell = @a + bytes
    p = @a + scaled                                   x = i32[cell + 4]
    x = i32[p]; return x                              return x
"""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.arithmetic import wrap
from languages.blocks.flow import graph
from languages.blocks.operands import reads
from languages.blocks.types import type_of
from languages.kit import here
from passes.analysis.flow.definitions import (
    assigned_in,
    definitions,
    homes,
    in_dominator_order,
    use_counts,
)
from passes.analysis.flow.effects import access, pinned, with_address
from passes.analysis.loops.lateness import EARLY, finishing_times, lateness, rank
from passes.analysis.loops.reductions import ASSOCIATIVE, as_extreme, combined
from passes.analysis.memory.addresses import as_sum
from passes.editing.addressing import ReusingCode, write_address
from passes.editing.edits import map_statements, with_blocks, with_body
from passes.editing.emitting import Code, integer
from passes.editing.optimization import optimization

MOST_LEAVES = 24  # All of them are live at once in the rebuilt tree.
Terms = dict[b.Atom, int]


class Node(NamedTuple):
    """A statement as an associative operation. Only a sum's operands have factors other than 1."""

    stmt: b.Assign
    op: b.Operator
    operands: list[tuple[b.Atom, int]]


@optimization
def reassociate(function: b.Function) -> b.Function:
    function = factor_selections(function) if graph(function).loops else function
    function = with_blocks(function, [regroup(block, function) for block in function.blocks])
    return order_addresses(function)


def factor_selections(function: b.Function) -> b.Function:
    """`total + x if c else total` is the sum `total + (x if c else 0)`, where that ranks better."""
    defined = dict(definitions(function))

    def as_sums(atom: b.Atom, zero: b.Atom) -> dict[b.Atom, b.Atom]:
        """The ways to write an atom as a total plus something."""
        match defined.get(atom.name) if type(atom) is b.Var else None:
            case b.Binary("add", x, y):
                return {atom: zero, x: y, y: x}
        return {atom: zero}

    def factor(stmt: b.Stmt) -> list[b.Stmt] | None:
        if type(stmt) is not b.Assign or type(select := stmt.value) is not b.Select:
            return None
        if stmt.dest.type not in ("i32", "i64"):
            return None
        zero = b.Int(0, stmt.dest.type)
        yes, no = as_sums(select.then, zero), as_sums(select.otherwise, zero)
        for total in [each for each in yes if each in no]:
            others = select.left, select.right, yes[total], no[total]
            if rank(total, function).lateness > max(rank(x, function).lateness for x in others):
                code = Code()
                extra = code.let(select.set(then=yes[total], otherwise=no[total]), "extra")
                defined[stmt.dest.name] = b.Binary("add", total, extra)
                return [*code, stmt.set(value=defined[stmt.dest.name])]
        return None

    return map_statements(function, factor)


def as_node(stmt: b.Stmt) -> Node | None:
    if type(stmt) is not b.Assign or stmt.dest.type not in ("i32", "i64"):
        return None
    if type(stmt.value) is b.Load or type(stmt.value) is b.Convert:  # Spare these the cases.
        return None
    match as_extreme(stmt.value) if type(stmt.value) is b.Select else stmt.value:
        case b.Binary("add" | "sub" as op, x, y):
            return Node(stmt, "add", [(x, 1), (y, 1 if op == "add" else -1)])
        case b.Binary("mul", x, b.Int(factor)):
            return Node(stmt, "add", [(x, factor)])
        case b.Unary("neg", x):
            return Node(stmt, "add", [(x, -1)])
        case b.Binary(op, x, y) if op in ASSOCIATIVE:
            return Node(stmt, op, [(x, 1), (y, 1)])
    return None


def regroup(block: b.Block, function: b.Function) -> b.Block:
    nodes = {node.stmt.dest.name: node for stmt in block.body if (node := as_node(stmt))}
    if len(nodes) < 2:
        return block
    rebuilt: dict[int, list[b.Stmt]] = {}
    taken: set[str] = set()
    for name, root in reversed(nodes.items()):
        if name in taken or name in pinned(function) or nodes.keys().isdisjoint(reads(root.stmt)):
            continue
        leaves, tree = flatten(root, nodes, use_counts(function))
        taken.update([node.stmt.dest.name for node in tree])
        variables = [leaf for leaf in leaves if type(leaf) is not b.Int]
        is_scaled_sum = len(tree) == len(variables) == 2 and len(tree[1].operands) == 1  # x * 4 + y
        if len(tree) == 1 or len(variables) >= MOST_LEAVES or is_scaled_sum:
            continue
        code, here.at = Code(), root.stmt.at
        build = build_sum if root.op == "add" else build_chain
        if result := build(root, leaves, function, code):
            old: list[b.Stmt] = [node.stmt for node in reversed(tree)]
            new = code.finish(root.stmt.dest, result)
            if cost(new, block, function) < cost(old, block, function):
                rebuilt.update({id(stmt): [] for stmt in old})
                rebuilt[id(root.stmt)] = new
    return with_body(block, [new for stmt in block.body for new in rebuilt.get(id(stmt), [stmt])])


def flatten(root: Node, nodes: dict[str, Node], uses: Counter[str]) -> tuple[Terms, list[Node]]:
    """A tree's leaves, with how often each counts; and its nodes, each before its operands."""
    leaves: Terms = {}
    tree, waiting = [root], [(root, 1)]
    uses_within: Counter[str] = Counter()
    while waiting:
        node, scale = waiting.pop()
        uses_within.update(reads(node.stmt))
        for atom, factor in node.operands:
            leaves[atom] = wrap(leaves.get(atom, 0) + factor * scale, "i64")
        for atom in dict(node.operands):
            inner = nodes.get(atom.name) if type(atom) is b.Var else None
            name = inner.stmt.dest.name if inner else ""
            if inner and inner.op == root.op and uses_within[name] == uses[name]:
                tree.append(inner)
                waiting.append((inner, leaves.pop(atom)))
    return leaves, tree


def build_chain(root: Node, leaves: Terms, function: b.Function, code: Code) -> b.Atom | None:
    """Combine the leaves one by one, if none is repeated. Constants go first, and are folded."""
    if set(leaves.values()) != {1}:
        return None
    result, *rest = sorted(leaves, key=lambda x: (rank(x, function), type(x) is not b.Int))
    for leaf in rest:
        left, right = (leaf, result) if type(result) is b.Int else (result, leaf)
        result = code.atom(combined(root.op, left, right))
    return result


def build_sum(root: Node, leaves: Terms, function: b.Function, code: Code) -> b.Atom:
    """Leaves of one rank that share a factor are added up first, and multiplied once."""
    dest = root.stmt.dest
    constant = sum(leaf.value * factor for leaf, factor in leaves.items() if type(leaf) is b.Int)
    wrapped = {x: wrap(factor, dest.type) for x, factor in leaves.items() if type(x) is not b.Int}
    factors = {leaf: factor for leaf, factor in wrapped.items() if factor}

    group = {leaf: (*rank(leaf, function), -abs(factor)) for leaf, factor in factors.items()}
    ordered = sorted(factors, key=lambda leaf: (group[leaf], factors[leaf] < 0))
    innermost = rank(dest, function).depth
    total: b.Atom | None = None
    for (depth, late, _), members in groupby(ordered, key=group.__getitem__):
        follows_invariants = depth == innermost > group[ordered[0]][0]
        if total and (follows_invariants or late != EARLY):  # The constant must not wait for it.
            total, constant = code.op("add", total, constant), 0
        part, *others = members
        factor = factors[part]
        for leaf in others:
            part = code.op("add" if factors[leaf] == factor else "sub", part, leaf)
        if factor == -1 and total:
            total = code.op("sub", total, part)
        elif factor == -1 and constant:
            total, constant = code.op("sub", integer(constant, dest.type), part), 0
        else:
            part = code.op("mul", part, factor)
            total = code.op("add", total, part) if total else part
    return code.op("add", total or integer(0, dest.type), constant)


def cost(stmts: list[b.Stmt], block: b.Block, function: b.Function) -> tuple[int, int, int]:
    """The work that cannot leave the block's loop; when the result is ready; and all the work."""
    depth, home = graph(function).depth, homes(function)
    varies: dict[str, bool] = {}
    inside = total = 0
    for stmt in stmts:
        assert type(stmt) is b.Assign
        work = 0 if isinstance(stmt.value, b.Atom) else 2 + (getattr(stmt.value, "op", "") == "mul")
        varies[stmt.dest.name] = any(
            varies[name] if name in varies else depth(home[name]) >= depth(block.label)
            for name in reads(stmt)
        )
        total += work
        inside += work if varies[stmt.dest.name] else 0
    return inside, max(finishing_times(stmts, lateness(function)).values(), default=0), total


def order_addresses(function: b.Function) -> b.Function:
    """Arithmetic that is done outside an access's loop stays there, as a single term."""
    flow, code, blocks = graph(function), ReusingCode(graph(function)), []
    by_loop: dict[object, dict[str, b.Expr]] = {}
    for block in in_dominator_order(function):
        defined = by_loop.setdefault(flow.loop_of.get(block.label), {})
        defined.update(assigned_in(block))
        code.start(block.label)
        for stmt in block.body:
            if reached := access(stmt):
                here.at, total = stmt.at, as_sum(reached.address, defined)
                is_tagged = any(type_of(x) == "value" for x in (reached.address.base, *total.terms))
                address = reached.address if is_tagged else write_address(total, function, code)
                stmt = stmt if address == reached.address else with_address(stmt, address)
            code.keep(stmt)
        blocks.append(with_body(block, list(code)))
    return with_blocks(function, blocks)
