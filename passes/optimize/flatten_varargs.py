"""Give a variadic function its extra arguments in an array, if only our own code calls it.

    function first(n) -> i32 {variadic}:              function first(n, extras: i64) -> i32:
        storage list: 24 bytes                            ...
        call @va.start(&list)                             i64[&list] = extras
        x: i32 = call @va.arg.i32(&list)                  at: i64 = i64[&list]
        return x                                          x = i32[at]
    function main() -> i32 {exported}:       =>           ...
        y: i32 = call @first(1, 7) {fixed=1}          function main() -> i32 {exported}:
        return y                                          ...
                                                          i64[&array] = 7
                                                          y: i32 = call @first(1, &array)
                                                          return y

It is then a function like any other, which may be inlined, and it saves no registers for its
`va_list`. That list must not leave the function, as it no longer has the ABI's layout. LLVM's
ExpandVariadics does the same.
"""

from __future__ import annotations

from collections import Counter

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.intrinsics import VA_ARG, VA_START, called
from languages.blocks.types import type_of
from languages.kit import fresh, transform
from languages.ssa import SSA
from languages.targets import data_model
from passes.analysis.flow.calls import (
    CallGraph,
    addresses_in,
    call_graph,
    call_sites,
    fits,
    returns_twice,
)
from passes.editing.edits import map_statements
from passes.editing.emitting import Code
from passes.editing.optimization import with_functions

CELL = 8  # The bytes for each argument.


@transform(SSA, SSA)
def flatten_varargs(unit: b.Unit) -> b.Unit:
    variadic = [function for function in unit.functions if function.variadic]
    names = {f.name for f in variadic if keeps_its_lists(f) and is_private(f, call_graph(unit))}
    if not names:
        return unit
    callers = [passing_arrays(function, names) for function in unit.functions]
    return with_functions(unit, [reading_array(f) if f.name in names else f for f in callers])


def uses_list(call: b.Stmt | b.End) -> bool:
    return called(call) in (VA_START, *VA_ARG)


def keeps_its_lists(function: b.Function) -> bool:
    """Each `va_list` is a storage of its own, which it only starts and takes numbers from."""
    lists = [call.args[0] for call in call_sites(function) if uses_list(call)]
    if not all(type(each) is b.Slot and not each.offset for each in lists):
        return False
    proper = Counter([each.name for each in lists if type(each) is b.Slot])
    slots = [x.name for block in function.blocks for x in addresses_in(block) if type(x) is b.Slot]
    return Counter([name for name in slots if name in proper]) == proper


def is_private(function: b.Function, calls: CallGraph) -> bool:
    """We see all its calls, and each gives it the parameters that it names, and no struct."""
    is_seen = not function.exported and function.name not in calls.lent
    plain, count = function.set(variadic=False), len(function.params)
    return (
        is_seen
        and not (function.aggregates or returns_twice(function))
        and all(
            type(call) is b.Call
            and (call.fixed == count and not call.aggregates)
            and fits(call.set(args=call.args[:count]), plain)
            for _, call in calls.sites[function.name]
        )
    )


def passing_arrays(function: b.Function, names: set[str]) -> b.Function:
    """Its calls take turns with one array."""
    own = [c for c in call_sites(function) if type(c) is b.Call and called(c) in names]
    if not own:
        return function
    most = max([len(call.args) - (call.fixed or 0) for call in own])
    array = b.Storage(fresh("array"), CELL * max(most, 1), CELL)

    def fill(call: b.Stmt) -> Code | None:
        if type(call) is not b.Call or called(call) not in names:
            return None
        code, args = Code(), list(call.args)
        for index, arg in enumerate(args[call.fixed :]):
            if type_of(arg) == "i32":  # As in a register, a plain 0 will do for a null pointer.
                arg = code.convert("zext", data_model().word, arg)
            code.append(b.Store(type_of(arg), b.Address(b.Slot(array.name, CELL * index)), arg))
        code.append(call.set(args=[*args[: call.fixed], b.Slot(array.name)], fixed=None))
        return code

    return map_statements(function, fill).set(storage=[*function.storage, array])


def reading_array(function: b.Function) -> b.Function:
    """A `va_list` now holds just the address of the next argument."""
    word = data_model().word
    extras = temporary(word, "extras")

    def read(call: b.Stmt) -> list[b.Stmt] | None:
        if type(call) is not b.Call or not uses_list(call):
            return None
        code, cursor = Code(), b.Address(call.args[0])
        if called(call) == VA_START:
            return [b.Store(word, cursor, extras)]
        at = code.let(b.Load(word, cursor), "at")
        if call.dest:
            code.append(b.Assign(call.dest, b.Load(VA_ARG[called(call)], b.Address(at))))
        code.append(b.Store(word, cursor, code.op("add", at, CELL)))
        return code

    return map_statements(function, read).set(params=[*function.params, extras], variadic=False)
