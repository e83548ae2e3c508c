"""Replace calls by the bodies of the functions that they call, where that is likely to pay.

    function double(x) -> i32:                   ...
        y = x + x                                function main() -> i32:
        return y                         =>*     start:
    function main() -> i32:                      return 8
        z = call @double(4)
        return z

This is inline expansion (Scheifler, 1977). Callees come first, so a body is copied with its own
calls already inlined. A larger body is accepted where the call runs more often, or has constant
arguments, or if the function is declared `inline`. The only call of a function is free to inline,
since the function then goes. Of a body that is too large, a call that runs often gets the quick
part, if there is one: see `editing/quick_paths`.
"""

from __future__ import annotations

from collections import Counter

from languages.blocks.flow import graph
from languages.blocks.forms import Atom, Block, Call, Function, Slot, Unit, Var
from languages.blocks.operands import statements
from languages.kit import remembered, transform
from languages.ssa import SSA
from passes.analysis.flow.calls import (
    CallGraph,
    Site,
    call_graph,
    call_sites,
    callee_name,
    fits,
    needs_own_frame,
    size,
)
from passes.analysis.flow.effects import access
from passes.analysis.memory.storage import private_spans
from passes.editing.inlining import inline_where
from passes.editing.optimization import with_functions
from passes.editing.partial_evaluation import partially_evaluated
from passes.editing.quick_paths import quick_version

# Sizes, in statements.
TINY, IN_LOOP, FOR_EACH_CONSTANT, ONLY_CALL = 10, 66, 15, 250
IF_SUGGESTED, QUICK_PART, ONLY_CALL_IN_LOOP = 60, 30, 900
FOR_EACH_ARGUMENT = 3  # It no longer has to be moved, passed and kept across the call.
LARGEST_CALLER = 1_500
# In a larger program, some loop leads to nearly every call. So those outside loops get less room,
# unless the callee is `inline` or is a leaf, whose caller then need keep nothing across a call.
LARGE_PROGRAM = 6_000
LARGEST_STORAGE = 4096  # In bytes: frames that would have been used in turn are now added up.
SMALL_STRUCT = 128


@transform(SSA, SSA)
def inline_calls(unit: Unit) -> Unit:
    calls = call_graph(unit)
    functions = dict(calls.functions)
    thrift = LARGE_PROGRAM / max(LARGE_PROGRAM, sum(map(size, unit.functions)))
    for group in calls.groups:
        for name in group:
            if calls.callees[name]:
                functions[name] = inline_into(functions[name], functions, calls, thrift)
    return with_functions(unit, list(functions.values()))


def inline_into(
    caller: Function, functions: dict[str, Function], calls: CallGraph, thrift: float
) -> Function:
    room = max(LARGEST_CALLER - size(caller), 0)

    def choose(call: Site, block: Block) -> Function | None:
        nonlocal room
        callee = functions.get(callee_name(call) or "")
        if not callee or callee.name in calls.recursive or not fits(call, callee):
            return None
        if lasting_storage(callee) > (0 if caller.name in calls.recursive else LARGEST_STORAGE):
            return None
        if needs_own_frame(callee):
            return None
        growth = size(callee) - FOR_EACH_ARGUMENT * len(call.args) - vanishing(call, callee)
        if growth > TINY and (growth > min(room, worthwhile(call, block)) or block.cold):
            callee = quick_part(callee, call, block)
            growth = size(callee) if callee else 0
        room -= max(growth, 0)
        return callee

    def quick_part(callee: Function, call: Site, block: Block) -> Function | None:
        runs_often = graph(caller).depth(block.label) or caller.name in calls.recursive
        if type(call) is not Call or block.cold or not runs_often:
            return None
        return quick_version(callee, call, min(room, thrift * QUICK_PART))

    def worthwhile(call: Site, block: Block) -> float:
        name = callee_name(call) or ""
        if name in calls.private and len(calls.sites[name]) == 1:
            return ONLY_CALL_IN_LOOP if graph(caller).depth(block.label) else ONLY_CALL
        bonus = FOR_EACH_CONSTANT * sum(type(arg) is not Var for arg in call.args)
        bonus += IF_SUGGESTED * functions[name].inline
        if graph(caller).depth(block.label):
            return IN_LOOP + bonus
        share = 1 if functions[name].inline or not call_sites(functions[name]) else thrift
        if caller.name in calls.recursive:
            return share * (IN_LOOP + bonus)
        if caller.name in calls.repeated or caller.name in calls.lent or functions[name].inline:
            return share * (IN_LOOP // 2 + bonus)
        return share * 2 * TINY if caller.name != calls.unit.entry else 0

    result = inline_where(caller, choose)  # Its own callers should see what is left of it.
    return caller if result is caller else partially_evaluated(result, {})


def lasting_storage(function: Function) -> int:
    """The bytes of its frame that `split-storage` is unlikely to turn into variables."""
    private = private_spans(function) if function.storage else {}
    return sum(x.size for x in function.storage if x.name not in private or x.size > SMALL_STRUCT)


def vanishing(call: Site, callee: Function) -> int:
    """How many of its accesses go to its own storage or the caller's, and so may become copies."""
    given = [
        param for param, arg in zip(callee.params, call.args, strict=True) if type(arg) is Slot
    ]
    if not given and not callee.storage:
        return 0
    counts = accesses_by_base(callee)
    return sum(count for base, count in counts.items() if type(base) is Slot or base in given)


@remembered
def accesses_by_base(function: Function) -> Counter[Atom]:
    found = [reached for stmt in statements(function) if (reached := access(stmt))]
    return Counter([reached.address.base for reached in found])
