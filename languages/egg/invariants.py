"""What must hold of a program in Egg-Eater's languages, beyond their grammars."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar

from pyrsistent import PSet, pset

from languages.egg import forms as e
from languages.egg.printing import show
from languages.egg.values import LARGEST, SMALLEST, TUPLE_ALIGNMENT
from languages.kit import Form, Violation, children, descendants, remembered

F = TypeVar("F", bound=Form)


@remembered
def forms_by_kind(module: e.Module) -> dict[type, list[Any]]:
    found: dict[type, list[Any]] = {}
    for form in descendants(module):
        found.setdefault(type(form), []).append(form)
    return found


def every(kind: type[F], module: e.Module) -> list[F]:
    return forms_by_kind(module).get(kind, [])


def no_repeats(named: Iterable[e.Var | e.Binding | e.Def], what: str) -> None:
    seen = set()
    for each in named:
        if each.name in seen:
            raise Violation(f"two {what} are named {each.name}", each)
        seen.add(each.name)


def tuples_not_empty(module: e.Module) -> None:
    """A tuple has at least one element."""
    for form in every(e.Tuple, module):
        if not form.elements:
            raise Violation("a tuple has no elements", form)


def variables_bound(module: e.Module) -> None:
    """A variable is used only where it is in scope."""
    waiting: list[tuple[Form, PSet[str]]] = [(module, pset())]
    while waiting:
        form, scope = waiting.pop()
        match form:
            case e.Var(name) if name not in scope:
                raise Violation(f"{name} is unbound", form)
            case e.Def(_, params, body):
                waiting.append((body, pset(param.name for param in params)))
            case e.Let(bindings, body):
                for binding in bindings:
                    waiting.append((binding.value, scope))
                    scope = scope.add(binding.name)
                waiting.append((body, scope))
            case _:
                waiting += [(child, scope) for child in children(form)]


def calls_match(module: e.Module) -> None:
    """A call names exactly one function, and has an argument for each of its parameters."""
    no_repeats(module.functions, "functions")
    arity = {function.name: len(function.params) for function in module.functions}
    for call in every(e.Call, module):
        if arity.get(call.name) != len(call.args):
            raise Violation(f"no function {call.name} takes {len(call.args)} arguments", call)


def names_distinct(module: e.Module) -> None:
    """No `def` or `let` binds a name twice."""
    for function in module.functions:
        no_repeats(function.params, "parameters")
    for let in every(e.Let, module):
        no_repeats(let.bindings, "bindings")


def numbers_fit(module: e.Module) -> None:
    """A literal fits in 31 bits."""
    for number in every(e.Num, module):
        if not SMALLEST <= number.value <= LARGEST:
            raise Violation(f"{number.value} is too large", number)


def variables_unique(module: e.Module) -> None:
    """No two parameters or bindings in the whole program have the same name."""
    params = [param for function in module.functions for param in function.params]
    no_repeats([*params, *every(e.Binding, module)], "variables")


def operands_checked(module: e.Module) -> None:
    """On every path, an operand is checked before its use, unless its definition shows its type."""
    for body in [*(function.body for function in module.functions), module.main]:
        Knowledge().type_of(body)


class Knowledge:
    """What is certain at a point of the program: the types of atoms, and the valid accesses."""

    def __init__(self) -> None:
        self.facts: dict[tuple[Any, Any], None] = {}  # In the order learned.

    def type_of(self, form: Form) -> e.Type | None:
        """Follow an expression. Gives the type of its value, where that is certain."""
        match form:
            case e.Var():
                types: list[e.Type] = ["number", "boolean", "tuple"]
                return next((type for type in types if (form, type) in self.facts), None)
            case e.Let(steps, last) | e.Begin(steps, last):
                for step in steps:
                    self.learn(step)
                return self.type_of(last)
            case e.If(test, then, otherwise):
                self.need("boolean", test, form)
                (first, facts), (second, others) = self.suppose(then), self.suppose(otherwise)
                self.facts.update(dict.fromkeys(facts & others))
                return first if first == second else None
            case e.Unary() | e.Arithmetic() | e.Compare():
                for operand in children(form):
                    self.need("number", operand, form)
            case e.Index(whole, index) if (whole, index) not in self.facts:
                raise Violation(f"nothing has checked the bounds of {show(form)}", form)
            case e.Print(operand):
                return self.type_of(operand)
        return RESULTS.get(type(form))

    def learn(self, step: Form) -> None:
        match step:
            case e.Binding(name, value):
                self.facts[e.Var(name), self.type_of(value)] = None
            case e.Expect(type, operand):
                self.facts[operand, type] = None
            case e.InBounds(whole, index):
                self.need("tuple", whole, step)
                self.need("number", index, step)
                self.facts[whole, index] = None

    def suppose(self, branch: e.Expr) -> tuple[e.Type | None, set[tuple[Any, Any]]]:
        """Follow a branch that may not run: what it teaches is handed back, and forgotten."""
        before = len(self.facts)
        type = self.type_of(branch)
        return type, {self.facts.popitem()[0] for _ in range(len(self.facts) - before)}

    def need(self, wanted: e.Type, atom: e.Expr, user: Form) -> None:
        if (atom, wanted) not in self.facts and RESULTS.get(type(atom)) != wanted:
            raise Violation(f"nothing has checked that {show(atom)} is a {wanted}", user)


RESULTS: dict[type, e.Type] = {
    **dict.fromkeys([e.Num, e.Unary, e.Arithmetic], "number"),
    **dict.fromkeys([e.Bool, e.Compare, e.Equal, e.Is], "boolean"),
    e.Tuple: "tuple",
}


def words_fit(module: e.Module) -> None:
    """A constant fits in 32 bits."""
    for word in every(e.Word, module):
        if not -(1 << 31) <= word.value < 1 << 32:
            raise Violation(f"{word.value} does not fit in 32 bits", word)


def heap_aligned(module: e.Module) -> None:
    """The heap pointer moves on by a multiple of 8."""
    for allocation in every(e.Allocate, module):
        if allocation.size <= 0 or allocation.size % TUPLE_ALIGNMENT:
            raise Violation(f"{allocation.size} bytes is not a positive multiple of 8", allocation)


def room_reserved(module: e.Module) -> None:
    """On every path, the bytes that are allocated were reserved, with no call in between."""
    for body in [*module.functions, module.main]:
        room_after(body, 0)


def room_after(form: Form, room: int) -> int:
    if isinstance(form, e.Branch):
        room = room_after(form.test, room)
        return min(room_after(form.then, room), room_after(form.otherwise, room))
    for child in children(form):
        room = room_after(child, room)
    match form:
        case e.Reserve(size):
            return size
        case e.Allocate(size) if size > room:
            raise Violation(f"{size} bytes are allocated, but {room} are reserved", form)
        case e.Allocate(size):
            return room - size
        case e.Call():
            return 0
    return room
