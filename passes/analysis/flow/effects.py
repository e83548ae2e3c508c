"""What a statement does besides giving a result, judged by itself alone.

For what it may do to memory, and for calls, ask `memory/accesses`.
"""

from __future__ import annotations

from itertools import chain

from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS, SHIFTS
from languages.blocks.invariants import collects, derived_pointers
from languages.blocks.operands import written
from languages.blocks.types import INTEGERS, SIZE, type_of
from languages.kit import remembered

ARITHMETIC = frozenset(
    {b.Unary, b.Binary, b.Compare, b.Select, b.Convert, b.Lane, b.Pack, b.Shuffle}
)
COPIES = frozenset({b.Var, b.Int, b.Float, b.Symbol, b.Slot})


def is_arithmetic(stmt: b.Stmt) -> bool:
    """Its result depends on its operands alone, and it does nothing else."""
    return type(stmt) is b.Assign and (type(stmt.value) in ARITHMETIC or type(stmt.value) in COPIES)


def is_speculable(stmt: b.Stmt) -> bool:
    """Arithmetic that is harmless where the program would not have run it, if it goes unused."""
    return type(stmt) is b.Assign and is_arithmetic(stmt) and not is_risky_division(stmt.value)


def may_trap(expr: b.Expr) -> bool:
    """It must stay behind its guards: it may fault, or give what a later pass must not test."""
    return is_risky_division(expr) or may_be_unset(expr)


def is_risky_division(expr: b.Expr) -> bool:
    if type(expr) is b.Binary and expr.op in DIVISIONS and type_of(expr) in INTEGERS:
        return type(expr.right) is not b.Int or expr.right.value in (0, -1)
    return False


def may_be_unset(expr: b.Expr) -> bool:
    """A shift that may be too long, or a float that may not fit. No range holds of its result."""
    if type(expr) is b.Binary and expr.op in SHIFTS:
        count = expr.right
        return type(count) is not b.Int or not 0 <= count.value < 8 * SIZE[count.type]
    return type(expr) is b.Convert and expr.op in ("ftoi", "ftou")


def is_removable(stmt: b.Stmt) -> bool:
    """Nothing is lost with it but its result."""
    if type(stmt) is not b.Assign:
        return False
    if type(stmt.value) is b.Load:
        return not stmt.value.volatile
    return type(stmt.value) is not b.Checked and type(stmt.value) is not b.Allocate


def is_removable_or_store(stmt: b.Stmt) -> bool:
    """The program is sure to go on after it, and only our own loads can tell that it ran."""
    return is_removable(stmt) or (type(stmt) is b.Store and not stmt.volatile)


def is_check(stmt: b.Stmt) -> bool:
    """It may end the program with a run-time error, and so protects what follows it."""
    return type(stmt) is b.Guard or (type(stmt) is b.Assign and type(stmt.value) is b.Checked)


def acts(stmt: b.Stmt) -> bool:
    """It is a volatile access or works on the heap, so it cannot be repeated or left out."""
    if reached := access(stmt):
        return reached.volatile
    form = stmt.value if type(stmt) is b.Assign else stmt
    return type(form) in (b.Allocate, b.HeapPointer, b.SetHeapPointer, b.StackPointer)


def access(stmt: b.Stmt | b.End) -> b.Load | b.Store | None:
    """The load or store that a statement makes."""
    if type(stmt) is b.Assign:
        return stmt.value if type(stmt.value) is b.Load else None
    return stmt if type(stmt) is b.Store else None


def in_heap(address: b.Address) -> bool:
    """It points into one of Egg-Eater's tuples, which the collector may move."""
    return type_of(address.base) == "value"


def with_address(stmt: b.Stmt, address: b.Address) -> b.Stmt:
    """A load or a store, at that address."""
    reached = access(stmt)
    if reached is None or address is reached.address:
        return stmt
    moved = reached.set(address=address)
    return moved if type(moved) is b.Store else stmt.set(value=moved)


@remembered
def calls_in(block: b.Block) -> list[b.Call | b.TailCall]:
    return [s for s in (*block.body, block.end) if type(s) is b.Call or type(s) is b.TailCall]


@remembered
def calls_of(function: b.Function) -> list[b.Call | b.TailCall]:
    return [*chain.from_iterable(map(calls_in, function.blocks))]


@remembered
def pinned(function: b.Function) -> set[str]:
    """The variables whose statements must stay where they are, for the collector's sake.

    A collection would leave a pointer into a tuple stale. And a value that is made by arithmetic
    is only a valid one behind the checks of its operands.
    """
    if not any(map(collects, calls_of(function))):
        return set()
    made = [s for block in function.blocks for s in block.body if is_arithmetic(s)]
    dests = [dest for stmt in made if (dest := written(stmt)) and dest.type == "value"]
    return derived_pointers(function).union([dest.name for dest in dests])


@remembered
def sizes(owner: b.Unit | b.Function) -> dict[str, int]:
    """The sizes of a unit's data, or of a function's storage."""
    if isinstance(owner, b.Unit):
        return {datum.name: datum.size for datum in owner.data}
    return {storage.name: storage.size for storage in owner.storage}
