"""Who calls whom, and whose address is known elsewhere."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from itertools import chain

from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.intrinsics import OWN_FRAME, RETURNS_TWICE
from languages.blocks.operands import atoms_in, substitute
from languages.blocks.types import plain, type_of
from languages.kit import remembered
from languages.kit.shares import summary
from passes.analysis.flow.components import AllComponents
from passes.analysis.flow.effects import calls_in, calls_of

Site = b.Call | b.TailCall


def callee_name(call: Site) -> str | None:
    return call.callee.name if type(call.callee) is b.Symbol else None


def fits(call: Site, callee: b.Function) -> bool:
    """Old-style C may call a function with other types than those that it was defined with."""
    dest = getattr(call, "dest", None)
    if callee.variadic:
        return False
    if dest and (callee.result is None or plain(callee.result) != plain(dest.type)):
        return False
    return argument_types(call) == parameter_types(callee)


@remembered
def argument_types(call: Site) -> list[b.Type]:
    return [plain(type_of(arg)) for arg in call.args]


@remembered
def parameter_types(function: b.Function) -> list[b.Type]:
    return [plain(param.type) for param in function.params]


@summary
def call_sites(function: b.Function) -> list[Site]:
    return calls_of(function)


@remembered
def returns_twice(function: b.Function) -> bool:
    """It calls `setjmp`, to which any later call may come back."""
    return any(callee_name(call) in RETURNS_TWICE for call in call_sites(function))


@remembered
def needs_own_frame(function: b.Function) -> bool:
    """It can be neither inlined nor made a loop, as it works on its frame or comes back to it."""
    return any(callee_name(call) in OWN_FRAME for call in call_sites(function))


@summary
def size(function: b.Function) -> int:
    return sum([len(block.body) + 1 for block in function.blocks])


@remembered
def addresses_in(block: b.Block) -> list[b.Symbol | b.Slot]:
    return [atom for atom in atoms_in(block) if type(atom) is b.Symbol or type(atom) is b.Slot]


@summary
def mentions(owner: b.Function | b.Data) -> Counter[str]:
    """How often a function or a datum names each symbol."""
    if isinstance(owner, b.Function):
        found = chain.from_iterable(map(addresses_in, owner.blocks))
        return Counter([atom.name for atom in found if type(atom) is b.Symbol])
    pieces = [piece for piece in owner.pieces if type(piece) is b.Values]
    return Counter([v.name for piece in pieces for v in piece.values if type(v) is b.Symbol])


@summary
def addresses_taken(owner: b.Function | b.Data) -> set[str]:
    """The symbols that it names other than to call them."""
    callees = [callee_name(x) for x in call_sites(owner)] if type(owner) is b.Function else []
    counts = Counter(callees)
    return {name for name, count in mentions(owner).items() if count > counts.get(name, 0)}


class CallGraph:
    def __init__(self, unit: b.Unit) -> None:
        self.unit = unit
        self.functions = {function.name: function for function in unit.functions}
        self.sites: dict[str, list[tuple[b.Function, Site]]] = {name: [] for name in self.functions}
        self.callees: dict[str, list[str]] = {name: [] for name in self.functions}
        for function in unit.functions:
            for call in call_sites(function):
                if (name := callee_name(call)) and name in self.functions:
                    self.sites[name].append((function, call))
                    self.callees[function.name].append(name)

    @cached_property
    def own_names(self) -> set[str]:
        """The names that do not mean what the library does by them. A weak one may mean either."""
        others: list[b.Data | b.Weak] = [*self.unit.data, *self.unit.weak]
        return {*self.functions, *[each.name for each in others]}

    @cached_property
    def lent(self) -> set[str]:
        """The functions whose address is used for anything but to call them."""
        owners: list[b.Function | b.Data] = [*self.unit.functions, *self.unit.data]
        return self.functions.keys() & set().union(*map(addresses_taken, owners))

    @cached_property
    def private(self) -> set[str]:
        """The functions whose every call is in `sites`, and fits."""
        return {
            name
            for name, function in self.functions.items()
            if not function.exported and name != self.unit.entry and name not in self.lent
            if all(fits(call, function) for _, call in self.sites[name])
        }

    @cached_property
    def is_whole(self) -> bool:
        """The unit is all of the program: no other file calls its functions by name."""
        return self.unit.entry in self.functions and "separate" not in self.unit.settings

    @cached_property
    def concurrent(self) -> set[str]:
        """The functions that a second thread or a signal's handler may run."""
        exported = {function.name for function in self.unit.functions if function.exported}
        found = set(self.lent) if self.is_whole else self.lent | exported
        for group in reversed(self.groups):
            if not found.isdisjoint(group):
                found.update(group, *[self.callees[name] for name in group])
        return found

    @cached_property
    def groups(self) -> list[list[str]]:
        """Functions that call each other in a circle, callees first."""
        return AllComponents(self.callees).groups

    @cached_property
    def recursive(self) -> dict[str, list[str]]:
        """The functions that may come to call themselves, each with its group."""
        circles = [g for g in self.groups if len(g) > 1 or g[0] in self.callees[g[0]]]
        return {name: group for group in circles for name in group}

    @cached_property
    def repeated(self) -> set[str]:
        """The functions that a loop or a recursion calls, directly or through others."""
        found = set(self.recursive)
        for name in [name for group in reversed(self.groups) for name in group]:
            function = self.functions[name]
            for block in function.blocks:
                if calls_in(block) and (name in found or graph(function).depth(block.label)):
                    found.update([callee_name(call) or "" for call in calls_in(block)])
        return found


@remembered
def call_graph(unit: b.Unit) -> CallGraph:
    return CallGraph(unit)


def final_end(end: b.End, function: b.Function) -> b.End:
    """An end, or the return that it jumps straight to."""
    if type(end) is b.Jump:
        target = blocks_by_label(function)[end.label]
        if not target.body and type(target.end) is b.Return:
            values = {param.name: arg for param, arg in zip(target.params, end.args, strict=True)}
            return substitute(target.end, values)
    return end
