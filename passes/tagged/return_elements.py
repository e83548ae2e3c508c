"""Return a small tuple's elements in static data, if every caller only takes it apart.

    function divide(a, b):                       function divide(a, b):
        ...; return (q, r)                           ...; parts[0] = q; parts[1] = r; return 0
    pair = call @divide(x, y)            =>      call @divide(x, y)
    rest = pair[1]                               rest = parts[1]

`remove-unused-tuples` then finds that the tuple need not be made. The collector does not know of
the data, so the accesses are volatile: they stay beside the return, where it cannot run.
"""

from __future__ import annotations

from collections.abc import Sequence

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.kit import fresh, here
from passes.analysis.flow.calls import CallGraph, Site, call_graph, callee_name
from passes.analysis.flow.definitions import uses
from passes.analysis.tags.tuples import egg_optimization, element_read, new_tuples
from passes.editing.edits import map_statements, with_blocks

MOST_WORDS = 5  # With the length.


@egg_optimization
def return_elements(unit: b.Unit) -> b.Unit:
    calls = call_graph(unit)
    chosen = {name: offsets for name in calls.functions if (offsets := wanted(name, calls))}
    if not chosen:
        return unit
    parts = b.Symbol(fresh("parts"))
    functions = [receiving(function, chosen, parts) for function in unit.functions]
    functions = [giving(f, chosen[f.name], parts) if f.name in chosen else f for f in functions]
    return unit.set(functions=functions, data=[*unit.data, b.Data(parts.name, 4 * MOST_WORDS, 4)])


def wanted(name: str, calls: CallGraph) -> list[int]:
    """The offsets that the callers read, if that is all that they do and each result is new."""
    function = calls.functions[name]
    ends = [block.end for block in function.blocks]
    results = [made(end, function) for end in ends if type(end) is b.Return]
    if name not in calls.private or b.TailCall in map(type, ends):
        return []
    if not results or not all(results):
        return []
    read = {offset for caller, call in calls.sites[name] for offset in offsets_read(call, caller)}
    if any(len(words) > MOST_WORDS or not read <= words.keys() for words in results):
        return []
    return sorted(offset for offset in read if offset is not None)


def made(end: b.Return, function: b.Function) -> dict[int, b.Atom]:
    return new_tuples(function).get(getattr(end.value, "name", ""), {})


def offsets_read(call: Site, caller: b.Function) -> list[int | None]:
    """One for each use of a call's result: None if it is no load of a word."""
    if type(call) is not b.Call:
        return [None]
    users = uses(caller)[call.dest.name] if call.dest else []
    loads = [element_read(stmt.value) if type(stmt) is b.Assign else None for _, stmt in users]
    return [load[1] if load else None for load in loads]


def receiving(function: b.Function, chosen: dict[str, list[int]], parts: b.Symbol) -> b.Function:
    received: dict[tuple[str, int], b.Var] = {}

    def replace(stmt: b.Stmt) -> Sequence[b.Stmt] | None:
        if type(stmt) is b.Call and stmt.dest and (name := callee_name(stmt)) in chosen:
            code: list[b.Stmt] = [stmt.set(dest=None)]
            for index, offset in enumerate(chosen[name]):
                part = received[stmt.dest.name, offset] = temporary(word_type(offset), "part")
                code.append(b.Assign(part, b.Load(part.type, b.Address(parts, 4 * index), True)))
            return code
        if type(stmt) is b.Assign and (read := element_read(stmt.value)):
            found = received.get((read[0].name, read[1]))
            return [stmt.set(value=found)] if found else None
        return None

    return map_statements(function, replace)


def giving(function: b.Function, offsets: list[int], parts: b.Symbol) -> b.Function:
    blocks = []
    for block in function.blocks:
        if type(block.end) is b.Return:
            words, here.at = made(block.end, function), block.end.at
            stores = [
                b.Store(word_type(offset), b.Address(parts, 4 * index), words[offset], True)
                for index, offset in enumerate(offsets)
            ]
            blocks.append(block.set(body=[*block.body, *stores], end=b.Return(b.Int(0, "value"))))
    return with_blocks(function, blocks)


def word_type(offset: int) -> b.Type:
    """The length lies before the elements."""
    return "value" if offset > 0 else "i32"
