"""What each address in one function is derived from, and how the function uses those things.

An origin is "@symbol", "&storage", "%parameter", "#" for a plain number, or "?" for a word that may
be anything, such as a loaded one. As in C, adding a number to a pointer never leads from one object
into another. Any other sum may point where either operand does: think of `to + (p - from)`.
"""

from __future__ import annotations

from collections.abc import Iterable

from languages.blocks import forms as b
from languages.blocks.operands import atoms
from languages.kit import remembered
from languages.targets import data_model
from passes.analysis.flow.definitions import arguments, assigned_in, in_order
from passes.analysis.flow.effects import COPIES

Origins = frozenset[str]
UNKNOWN: Origins = frozenset({"?"})
NUMBER: Origins = frozenset({"#"})
SCALING = frozenset({"mul", "shl", "sext", "zext", "div", "udiv", "rem", "urem", "sar", "shr"})


class Provenance:
    def __init__(self, function: b.Function) -> None:
        self.function, self.word = function, data_model().word
        # Only the variables that may come from somewhere known are listed.
        self.known = {
            p.name: frozenset({f"%{p.name}"}) for p in function.params if p.type == self.word
        }
        self.read: set[str] = set()
        self.written: set[str] = set()
        self.leaked: set[str] = set()  # Their addresses go where we do not follow.
        self.checks = self.acts = False  # As in `aliasing.Effects`, but leaving out calls.
        self.trace()
        self.survey()

    def of(self, atom: b.Atom) -> Origins:
        if type(atom) is b.Var:
            is_address_sized = atom.type == self.word or atom.type == "value"
            return self.known.get(atom.name, UNKNOWN) if is_address_sized else NUMBER
        if type(atom) is b.Symbol:
            return frozenset({f"@{atom.name}"})
        return frozenset({f"&{atom.name}"}) if type(atom) is b.Slot else NUMBER

    def of_address(self, address: b.Address) -> Origins:
        base = self.of(address.base)
        return added(base, self.of(address.index)) if address.index and address.scale == 1 else base

    def leaked_or_lent(self, calls: Iterable[b.Call | b.TailCall]) -> set[str]:
        return self.leaked.union(*[self.of(arg) for call in calls for arg in call.args])

    def adopt(self, var: b.Var, source: b.Atom) -> None:
        """Note a new variable that points where `source` does."""
        self.known[var.name] = self.of(source)

    def trace(self) -> None:
        """Follow the blocks in order, and again while loops bring a parameter more origins."""
        known, received = self.known, arguments(self.function)
        carriers = [each for block in in_order(self.function) for each in carriers_in(block)]
        known.update({name: frozenset() for name, _ in carriers})
        for block in self.function.blocks:
            known.update(numbers_in(block))
        is_complete = False
        while not is_complete:
            for name, expr in carriers:
                new = self.derive(expr) if expr else self.joined(received[name])
                known[name] = known[name] | new if known[name] else new
            params = [name for name, expr in carriers if not expr]
            is_complete = all(self.joined(received[name]) <= known[name] for name in params)

    def joined(self, sources: Iterable[b.Atom]) -> Origins:
        return frozenset[str]().union(*[self.of(atom) for atom in sources])

    def derive(self, expr: b.Expr) -> Origins:
        if type(expr) is b.Binary:
            return added(self.of(expr.left), self.of(expr.right))
        return self.joined([expr.then, expr.otherwise] if type(expr) is b.Select else atoms(expr))

    def survey(self) -> None:
        for block in self.function.blocks:
            uses = uses_in(block)
            for address in uses.loaded:
                self.read |= self.of_address(address)
            for address in uses.stored:
                self.written |= self.of_address(address)
            for name in uses.leaked_variables:
                if name in self.known:
                    self.leaked |= self.known[name]
            for atom in uses.leaked_constants:
                self.leaked |= self.of(atom)
            self.checks |= uses.checks
            self.acts |= uses.acts


class Uses:
    """What one block does with addresses, but for passing them on."""

    def __init__(self, block: b.Block) -> None:
        self.loaded: list[b.Address] = []
        self.stored: list[b.Address] = []
        self.checks = self.acts = False
        carried = dict(carriers_in(block))
        leaked = atoms(block.end).copy() if type(block.end) is b.Return else []
        for stmt in block.body:
            if type(stmt) is b.Store:
                self.stored.append(stmt.address)
                self.acts |= stmt.volatile
                leaked.append(stmt.value)
            elif type(stmt) is not b.Assign:
                self.checks |= type(stmt) is b.Guard
                self.acts |= type(stmt) is b.SetHeapPointer
            elif type(stmt.value) is b.Load:
                self.loaded.append(stmt.value.address)
                self.acts |= stmt.value.volatile
            elif stmt.dest.name not in carried and type(stmt.value) not in (b.Compare, b.Select):
                self.checks |= type(stmt.value) is b.Checked
                self.acts |= type(stmt.value) in (b.Allocate, b.HeapPointer, b.StackPointer)
                leaked += atoms(stmt)
        self.leaked_variables = [atom.name for atom in leaked if type(atom) is b.Var]
        self.leaked_constants = [atom for atom in leaked if type(atom) in (b.Symbol, b.Slot)]


@remembered
def uses_in(block: b.Block) -> Uses:
    return Uses(block)


@remembered
def carriers_in(block: b.Block) -> list[tuple[str, b.Expr | None]]:
    """The variables that may get an address from their operands; a parameter has no expression."""
    word = data_model().word
    assigned = [s for s in block.body if type(s) is b.Assign and s.dest.type == word]
    return [
        *[(param.name, None) for param in block.params if param.type == word],
        *[(stmt.dest.name, stmt.value) for stmt in assigned if carries(stmt.value)],
    ]


@remembered
def numbers_in(block: b.Block) -> dict[str, Origins]:
    assigned = assigned_in(block).items()
    return {name: NUMBER for name, value in assigned if getattr(value, "op", None) in SCALING}


def carries(expr: b.Expr) -> bool:
    if type(expr) is b.Binary:
        return expr.op == "add" or expr.op == "sub"
    return type(expr) in COPIES or type(expr) is b.Select


def added(left: Origins, right: Origins) -> Origins:
    if not left or not right:
        return frozenset()
    return left if right == NUMBER else right if left == NUMBER else left | right


@remembered
def provenance(function: b.Function) -> Provenance:
    return Provenance(function)
