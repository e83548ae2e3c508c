"""What must hold of a program in Blocks, beyond its grammar."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from languages.analysis.graph import reachable
from languages.blocks import forms as b
from languages.blocks.flow import graph, liveness
from languages.blocks.operands import atoms, atoms_in, contents, jumps, reads, statements, written
from languages.kit import Form, Violation, remembered


def no_repeats(names: Iterable[str], what: str, owner: Form | None = None) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise Violation(f"there are {count} {what} named {name}", owner)


def names_defined(unit: b.Unit) -> None:
    """Each function, datum, label and storage is defined once; nothing jumps to the start."""
    no_repeats([f.name for f in unit.functions] + [datum.name for datum in unit.data], "symbols")
    for function in unit.functions:
        check_names(function)


@remembered
def check_names(function: b.Function) -> None:
    if not function.blocks:
        raise Violation(f"{function.name} has no blocks", function)
    no_repeats([block.label for block in function.blocks], "blocks", function)
    no_repeats([each.name for each in function.storage], "storages", function)
    labels = {block.label for block in function.blocks[1:]}
    storage = {each.name for each in function.storage}
    for block in function.blocks:
        for jump in jumps(block.end):
            if jump.label not in labels:
                raise Violation(f"{jump.label} is not a block that may be jumped to", block.end)
    for stmt in statements(function):
        for atom in atoms(stmt):
            if type(atom) is b.Slot and atom.name not in storage:
                raise Violation(f"{function.name} has no storage {atom.name}", stmt)


def heap_aligned(unit: b.Unit) -> None:
    """The heap pointer stays a multiple of 8."""
    for function in unit.functions:
        for stmt in statements(function):
            if type(stmt) is b.Assign and type(stmt.value) is b.Allocate and stmt.value.size % 8:
                raise Violation(f"{stmt.value.size} bytes is not a multiple of 8", stmt)


def collector_sees_all(unit: b.Unit) -> None:
    """Calls that may collect say so, and no pointer derived from a value is live across one."""
    collecting = {f.name for f in unit.functions if any(map(collects, statements(f)))}
    for function in unit.functions:
        for stmt in statements(function):
            match stmt:
                case b.Call(callee=b.Symbol(name), collects=False) if name in collecting:
                    raise Violation(f"{name} may collect, but the call is not marked", stmt)
        if function.name in collecting and (derived := derived_pointers(function)):
            check_not_held(function, derived)


def collects(stmt: b.Stmt | b.End) -> bool:
    return getattr(stmt, "collects", False)


def derived_pointers(function: b.Function) -> set[str]:
    """The plain integers that are computed from a value and lead to the base of an address."""
    sources: defaultdict[str, list[str]] = defaultdict(list)
    users: defaultdict[str, list[str]] = defaultdict(list)
    read = [atom for block in function.blocks for atom in atoms_in(block)]
    bases, values = [], {a.name for a in read if type(a) is b.Var and a.type == "value"}
    for stmt in statements(function):
        match stmt:
            case b.Store(address=address) | b.Assign(value=b.Load(address=address)):
                bases += reads(address.base)
            case b.Assign(dest, b.Atom() | b.Binary() | b.Convert()) if dest.type != "value":
                for name in reads(stmt):
                    sources[dest.name].append(name)
                    users[name].append(dest.name)
    return (reachable(values, users) & reachable(bases, sources)) - values


def check_not_held(function: b.Function, derived: set[str]) -> None:
    for block in function.blocks:
        if block.label not in graph(function).rank:
            continue
        live = derived.intersection(liveness(function).live_out(block.label))
        for stmt in reversed(contents(block)):
            if dest := written(stmt):
                live.discard(dest.name)
            if live and collects(stmt):
                raise Violation(f"{min(live)} points into a tuple that this call may move", stmt)
            live.update(derived.intersection(reads(stmt)))


def no_block_parameters(unit: b.Unit) -> None:
    """Blocks take no parameters: those belong to SSA."""
    for function in unit.functions:
        for block in function.blocks:
            if block.params or any(jump.args for jump in jumps(block.end)):
                raise Violation(f"{block.label} has or passes block parameters", block)
