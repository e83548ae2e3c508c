"""What each address in one function is derived from, and how the function uses those things.

An origin is "@symbol", "&storage", "%parameter" or `ELSEWHERE`: a loaded word, a call's result, a
plain number. As in C, adding a number to a pointer never leads from one object into another.
"""

from __future__ import annotations

from collections import defaultdict

from languages.blocks import forms as b
from languages.blocks.operands import atoms
from languages.kit import remembered
from languages.targets import data_model
from passes.analysis.definitions import arguments, in_order
from passes.analysis.effects import COPIES, access, is_check

Origins = frozenset[str]
ELSEWHERE = "?"
UNKNOWN: Origins = frozenset({ELSEWHERE})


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
        self.checks = self.volatile = self.allocates = False
        self.trace()
        self.survey()

    def of(self, atom: b.Atom) -> Origins:
        if type(atom) is b.Var:
            return self.known.get(atom.name, UNKNOWN)
        if type(atom) is b.Symbol:
            return frozenset({f"@{atom.name}"})
        return frozenset({f"&{atom.name}"}) if type(atom) is b.Slot else UNKNOWN

    def of_address(self, address: b.Address) -> Origins:
        base = self.of(address.base)
        return added(base, self.of(address.index)) if address.index and address.scale == 1 else base

    def adopt(self, var: b.Var, source: b.Atom) -> None:
        """Note a new variable that points where `source` does."""
        self.known[var.name] = self.of(source)

    def trace(self) -> None:
        """Start from no origins at all, and add to them until they are complete."""
        carriers: dict[str, b.Expr | list[b.Atom]] = {}
        for block in in_order(self.function):
            for param in block.params:
                if param.type == self.word:
                    carriers[param.name] = arguments(self.function)[param.name]
            for stmt in block.body:
                if type(stmt) is b.Assign and stmt.dest.type == self.word and carries(stmt.value):
                    carriers[stmt.dest.name] = stmt.value
        users = defaultdict(list)
        for name, source in carriers.items():
            self.known[name] = frozenset()
            for atom in source if isinstance(source, list) else atoms(source):
                if type(atom) is b.Var:
                    users[atom.name].append(name)
        waiting = list(reversed(carriers))
        while waiting:
            name = waiting.pop()
            old, new = self.known[name], self.derive(carriers[name])
            if not new <= old:
                self.known[name] = old | new if old else new
                waiting += users[name]

    def derive(self, source: b.Expr | list[b.Atom]) -> Origins:
        if isinstance(source, list):
            return frozenset().union(*[self.of(atom) for atom in source])
        if type(source) is b.Binary:
            left, right = self.of(source.left), self.of(source.right)
            if source.op == "add" or right == UNKNOWN:
                return added(left, right)
            return left | right if left and right else frozenset()
        if type(source) is b.Select:
            return self.of(source.then) | self.of(source.otherwise)
        return self.of(source)  # type: ignore[arg-type]

    def survey(self) -> None:
        for block in self.function.blocks:
            for stmt in block.body:
                if reached := access(stmt):
                    used = self.written if reached is stmt else self.read
                    used |= self.of_address(reached.address)
                    self.volatile |= reached.volatile
                    if type(stmt) is b.Store:
                        self.leaked |= self.of(stmt.value)
                elif is_check(stmt):
                    self.checks = True
                elif type(stmt) is b.SetHeapPointer:
                    self.allocates = True
                elif type(stmt) is b.Assign and stmt.dest.name not in self.known:
                    if type(stmt.value) in (b.Allocate, b.HeapPointer, b.StackPointer):
                        self.allocates = True
                    elif type(stmt.value) not in (b.Compare, b.Select):
                        self.leaked.update(*[self.of(atom) for atom in atoms(stmt)])
            if type(block.end) is b.Return and block.end.value:
                self.leaked |= self.of(block.end.value)


def carries(expr: b.Expr) -> bool:
    if type(expr) is b.Binary:
        return expr.op == "add" or expr.op == "sub"
    return type(expr) in COPIES or type(expr) is b.Select


def added(left: Origins, right: Origins) -> Origins:
    if not left or not right:
        return frozenset()
    return left if right == UNKNOWN else right if left == UNKNOWN else left | right


@remembered
def provenance(function: b.Function) -> Provenance:
    return Provenance(function)
