"""Which objects each address may point into, and what each call may do, over the whole program.

A set of objects is an integer, with one bit for each datum and storage.

An object escapes if its address is exported, stored or given to code that we cannot see. An
address of unknown origin may point into any escaped object, or into the heap.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.flow import graph
from languages.kit import remembered
from languages.targets import data_model
from passes.analysis.flow.calls import (
    RETURN_TWICE,
    Site,
    call_graph,
    call_sites,
    callee_name,
    fits,
    mentions,
)
from passes.analysis.memory.origins import UNKNOWN, Origins, provenance

HEAP = 1
NOTHING: Origins = frozenset()
# Library functions that keep no pointer and call nothing of ours. Some write through their first
# argument, and the rest only read.
MEMORY_FUNCTIONS = {"memset", "memcpy", "memmove"}
WRITERS = {*MEMORY_FUNCTIONS, "getarray", "getfarray"}
SYSY_LIBRARY = {
    "getint", "getch", "getfloat", "getarray", "getfarray", "putint", "putch", "putfloat",
    "putarray", "putfarray", "putf", "_sysy_starttime", "_sysy_stoptime",
}  # fmt: skip


class Effects(NamedTuple):
    """What a call may do, with origins as the caller sees them."""

    reads: Origins = NOTHING
    writes: Origins = NOTHING
    acts: bool = False  # Input, output, a volatile access or an allocation.
    checks: bool = False  # It may end the program with a run-time error.
    lingers: bool = False  # It has a loop or recursion, so it may never return.

    @property
    def is_pure(self) -> bool:
        """A second call would give the same result, if the memory that it reads is the same."""
        return not self.writes and not self.acts


class Aliasing:
    def __init__(self, unit: b.Unit) -> None:
        self.unit, self.calls = unit, call_graph(unit)
        self.own = {datum.name for datum in unit.data}
        self.bits: dict[tuple[str, str], int] = {}
        self.received: dict[tuple[str, str], int] = defaultdict(int)  # By function and parameter.
        self.escaped = HEAP
        self.summaries = dict.fromkeys(self.calls.functions, Effects())
        self.callbacks = NOTHING  # What unseen code can reach by calling our functions.
        self.follow_addresses()
        while self.summarize_all():
            pass

    def resolve(self, origins: Iterable[str], owner: str) -> int:
        """The objects behind some origins in the function `owner`; `HEAP` stands for unknown."""
        objects = 0
        for origin in origins:
            if origin[0] == "%":
                objects |= self.received[owner, origin] if owner in self.calls.private else HEAP
            elif origin[0] == "&" or origin[1:] in self.own:
                key = owner if origin[0] == "&" else "", origin
                objects |= self.bits.setdefault(key, 2 << len(self.bits))
            else:
                objects |= HEAP
        return objects

    @cached_property
    def used(self) -> tuple[int, int]:
        """The objects that anything at all may read, and those that anything may write."""
        read = written = self.escaped
        for name, function in self.calls.functions.items():
            read |= self.resolve(provenance(function).read, name)
            written |= self.resolve(provenance(function).written, name)
            for call in call_sites(function):
                if self.is_tame(call):
                    effects = self.effects(call, function)
                    read |= self.resolve(effects.reads, name)
                    written |= self.resolve(effects.writes, name)
        return read, written

    def follow_addresses(self) -> None:
        """Pass the arguments' objects on to parameters, callers first; and find what escapes."""
        functions = [self.calls.functions[n] for group in self.calls.groups[::-1] for n in group]
        changed = True
        while changed:
            changed = False
            for function in functions:
                for call in call_sites(function):
                    if (name := callee_name(call)) and name in self.calls.private:
                        changed |= self.pass_arguments(function, call, self.calls.functions[name])
        for datum in self.unit.data:
            named = [*mentions(datum), *[datum.name] * datum.exported]
            self.escaped |= self.resolve([f"@{name}" for name in named], "")
        for function in functions:
            origins = provenance(function)
            self.escaped |= self.resolve(sorted(origins.leaked), function.name)
            for call in call_sites(function):
                if callee_name(call) in RETURN_TWICE:  # Any call may now go on from this one.
                    self.escaped = -1
                elif callee_name(call) not in self.calls.private and not self.is_tame(call):
                    for arg in call.args:
                        self.escaped |= self.resolve(sorted(origins.of(arg)), function.name)

    def pass_arguments(self, caller: b.Function, call: Site, callee: b.Function) -> bool:
        changed = False
        for param, arg in zip(callee.params, call.args, strict=True):
            if param.type != data_model().word:
                continue
            key = callee.name, f"%{param.name}"
            objects = self.resolve(provenance(caller).of(arg), caller.name)
            if objects & ~self.received[key]:
                self.received[key] |= objects
                changed = True
        return changed

    def is_tame(self, call: Site) -> bool:
        """A library function that touches only what its arguments point to, and keeps none."""
        name = callee_name(call)
        if name is None or name in self.calls.functions:
            return False
        copies = name in MEMORY_FUNCTIONS and not getattr(call, "dest", None)
        return copies or (name in SYSY_LIBRARY and self.unit.runtime in ("sysy", "lab"))

    def effects(self, call: Site, caller: b.Function) -> Effects:
        name, origins = callee_name(call) or "", provenance(caller)
        args = [origins.of(arg) for arg in call.args]
        callee = self.calls.functions.get(name)
        if callee and fits(call, callee):
            summary = self.summaries[name]
            reads, writes = (seen_by_caller(each, callee, args) for each in summary[:2])
            return summary._replace(reads=reads, writes=writes)
        if self.is_tame(call):
            written = NOTHING.union(*args[:1]) if name in WRITERS else NOTHING
            return Effects(NOTHING.union(*args), written, acts=name not in MEMORY_FUNCTIONS)
        anything = UNKNOWN | self.callbacks
        return Effects(anything, anything, acts=True, checks=True, lingers=True)

    def summarize_all(self) -> bool:
        """Summarize each function, callees first. Says whether another round is needed."""
        for group in self.calls.groups:
            changed = True
            while changed:
                changes = [self.summarize(self.calls.functions[name]) for name in group]
                changed = any(changes) and group[0] in self.calls.recursive
        public = [name for name in self.summaries if name not in self.calls.private]
        reachable = [self.summaries[name] for name in public if name != self.unit.entry]
        touched = NOTHING.union(*[each.reads | each.writes for each in reachable])
        before, self.callbacks = self.callbacks, frozenset(o for o in touched if o[0] == "@")
        return before != self.callbacks

    def summarize(self, function: b.Function) -> bool:
        own, flow = provenance(function), graph(function)
        calls = [self.effects(call, function) for call in call_sites(function)]
        reads = own.read.union(*[each.reads for each in calls])
        writes = own.written.union(*[each.writes for each in calls])
        loops = any(flow.rank[s] <= flow.rank[a] for a in flow.order for s in flow.successors[a])
        summary = Effects(
            frozenset(origin for origin in reads if origin[0] != "&"),  # Its frame dies with it.
            frozenset(origin for origin in writes if origin[0] != "&"),
            own.acts or any(each.acts for each in calls),
            own.checks or any(each.checks for each in calls),
            loops or function.name in self.calls.recursive or any(e.lingers for e in calls),
        )
        changed, self.summaries[function.name] = summary != self.summaries[function.name], summary
        return changed


def seen_by_caller(origins: Origins, callee: b.Function, args: Sequence[Origins]) -> Origins:
    if not any(origin[0] == "%" for origin in origins):
        return origins
    given = {f"%{param.name}": arg for param, arg in zip(callee.params, args, strict=True)}
    return origins.difference(given).union(*[given[key] for key in given if key in origins])


@remembered
def aliasing(unit: b.Unit) -> Aliasing:
    return Aliasing(unit)
