"""Where the variables of a function in SSA are defined and used."""

from __future__ import annotations

from collections import Counter, defaultdict
from itertools import chain

from languages.analysis.graph import Loop
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.forms import Assign, Atom, Block, Call, End, Expr, Function, Jump, Stmt, Var
from languages.blocks.operands import contents, jumps, reads
from languages.kit import Form, remembered


@remembered
def in_order(function: Function) -> list[Block]:
    """The blocks in reverse postorder, in which each definition comes before its uses."""
    blocks = blocks_by_label(function)
    return [blocks[label] for label in graph(function).order]


@remembered
def in_dominator_order(function: Function) -> list[Block]:
    """The dominator tree's preorder: a block that does not dominate one dominates no later one."""
    spans = graph(function).spans
    return sorted(function.blocks, key=lambda block: spans[block.label].start)


@remembered
def defined_in(block: Block) -> list[Var]:
    """A block's parameters, then the results of its statements."""
    found = [*block.params]
    for stmt in block.body:
        if (type(stmt) is Assign or type(stmt) is Call) and stmt.dest:
            found.append(stmt.dest)
    return found


@remembered
def read_in(block: Block) -> list[str]:
    """The variables that a block reads, once for each time."""
    found: list[str] = []
    for stmt in block.body:
        found += reads(stmt)
    return found + reads(block.end)


@remembered
def assigned_in(block: Block) -> dict[str, Expr]:
    return {stmt.dest.name: stmt.value for stmt in block.body if type(stmt) is Assign}


@remembered
def definitions(function: Function) -> dict[str, Expr]:
    """The expression behind each variable, but for parameters and the results of calls."""
    found: dict[str, Expr] = {}
    for block in function.blocks:
        if block.body:
            found.update(assigned_in(block))
    return found


def definition(atom: Atom | None, function: Function) -> Expr | None:
    return definitions(function).get(atom.name) if type(atom) is Var else None


@remembered
def homes(function: Function) -> dict[str, str]:
    """The label of the block that defines each variable."""
    found = {param.name: function.blocks[0].label for param in function.params}
    for block in function.blocks:
        found.update(at_home_in(block))
    return found


@remembered
def at_home_in(block: Block) -> dict[str, str]:
    return {var.name: block.label for var in defined_in(block)}


@remembered
def use_counts(function: Function) -> Counter[str]:
    return Counter(chain.from_iterable([read_in(block) for block in function.blocks]))


def find_uses(function: Function) -> dict[str, list[tuple[str, Stmt | End]]]:
    """The statements and ends that read each variable, with the labels of their blocks."""
    found: dict[str, list[tuple[str, Stmt | End]]] = defaultdict(list)
    for block in function.blocks:
        for stmt in contents(block):
            for name in reads(stmt):
                found[name].append((block.label, stmt))
    return found


uses = remembered(find_uses)  # It is large, so a pass that can keep it for itself should.


@remembered
def incoming(function: Function) -> dict[str, list[tuple[str, Jump]]]:
    """The jumps to each block, with the labels of the blocks that they leave."""
    found: dict[str, list[tuple[str, Jump]]] = {block.label: [] for block in function.blocks}
    for block in function.blocks:
        for jump in jumps(block.end):
            found[jump.label].append((block.label, jump))
    return found


@remembered
def arguments(function: Function) -> dict[str, list[Atom]]:
    """What each block parameter may receive, in the order of `incoming`."""
    found: dict[str, list[Atom]] = {}
    ways_in = incoming(function)
    for block in function.blocks:
        if block.params:
            for index, param in enumerate(block.params):
                given = found[param.name] = []
                for _, jump in ways_in[block.label]:
                    given.append(jump.args[index])
    return found


def is_invariant(form: Form, loop: Loop, function: Function) -> bool:
    """Everything that a form in the loop reads is defined before the loop."""
    flow, home = graph(function), homes(function)
    return not any(flow.dominates(loop.header, home[name]) for name in reads(form))
