"""The second half of a declaration: the `*`, `[]` and `()` around a name."""

from __future__ import annotations

from typing import Any, NamedTuple

from languages.c.arithmetic import bounds
from languages.c.type_rules import quoted
from languages.c.types import (
    Array,
    Signature,
    Struct,
    Type,
    Void,
    decayed,
    is_complete,
    offset_type,
    pointer_to,
    size_of,
    unqualified,
)
from languages.kit import Position
from passes.c.syntax.lexer import NAME
from passes.c.syntax.scopes import Entity
from passes.c.syntax.specifiers import QUALIFIERS, SpecifierParser

REGISTER = frozenset({"register"})


class Declarator(NamedTuple):
    name: str  # Empty in a type name, and for a parameter that has none.
    type: Type
    at: Position
    params: list[Declarator] | None = None  # Of the function that it declares.
    scope: dict[str, Entity] | None = None  # All that their list declared.


class Step(NamedTuple):
    """One `*`, `[` or `(`, with its qualifiers, its length or its parameters."""

    op: str
    at: Position
    qualifiers: str = ""
    length: int | None = None
    params: list[Declarator] | None = None
    variadic: bool = False
    scope: dict[str, Entity] | None = None


class DeclaratorParser(SpecifierParser):
    variable_length = "; a variable-length array is not supported"
    least_length = 1

    def type_name(self) -> Type:
        return self.declarator(self.specifiers(where="in a type name").type, named=False).type

    def declarator(self, base: Type, named: bool | None) -> Declarator:
        """Only a parameter may have a name or not as it likes: for one, `named` is None."""
        depth = self.depths["a type"]
        name, at, steps = self.steps(named)
        self.depths["a type"] = depth
        for step in reversed(steps):
            if step.op == "[" and step.qualifiers and not (named is None and step is steps[0]):
                self.fail("only a parameter's first '[' can hold qualifiers", step.at)
            base = self.derived(base, step)
        if not steps:
            return Declarator(name, base, at)
        if steps[0].op == "[" and named is None:
            base = self.qualify(decayed(base), steps[0].qualifiers.replace("static", ""))
        return Declarator(name, base, at, steps[0].params, steps[0].scope)

    def steps(self, named: bool | None) -> tuple[str, Position, list[Step]]:
        """The name, and the steps from its type to the base type: "a pointer to an array of"."""
        pointers = []
        while self.kinds[self.index] == "*":
            self.enter("a type")
            pointers.append(Step("*", self.take(), self.qualifiers(QUALIFIERS)))
        name, at = "", self.here()
        steps: list[Step] = []
        if self.kinds[self.index] == "(" and (named or not self.starts_parameters(self.index + 1)):
            self.take()
            self.enter("a type")
            name, at, steps = self.steps(named)
            self.expect(")")
        elif named or (named is None and self.kinds[self.index] == NAME):
            name = self.name()
            if name in self.unsupported and name.startswith("_"):
                self.refuse(self.unsupported[name], at)
        while (op := self.kinds[self.index]) in ("[", "("):
            self.enter("a type")
            steps.append(self.dimension(self.take()) if op == "[" else self.parameters(self.take()))
        return name, at, steps + pointers[::-1]

    def starts_parameters(self, index: int) -> bool:
        return self.kinds[index] == ")" or self.starts_type(index)

    def qualifiers(self, allowed: frozenset[str]) -> str:
        start = self.index
        while self.kinds[self.index] in allowed:
            self.index += 1
        return " ".join(self.kinds[start : self.index])

    def dimension(self, at: Position) -> Step:
        qualifiers, length = self.qualifiers(QUALIFIERS | {"static"}), None
        if self.kinds[self.index : self.index + 2] == ["*", "]"]:
            self.refuse("a variable-length array")
        if self.kinds[self.index] != "]":
            where, length = self.here(), self.constant("an array's length", self.variable_length)
            if length < self.least_length:
                self.fail(f"an array's length must be positive, not {length}", where)
        self.expect("]")
        return Step("[", at, qualifiers, length)

    def parameters(self, at: Position) -> Step:
        if self.accept(")"):
            return Step("(", at)
        params: list[Declarator] = []
        self.scopes.push()
        while not (variadic := bool(params) and self.accept("...")):
            params.append(self.parameter())
            if not self.accept(","):
                break
        self.expect(")", "')'" if variadic else "',' or ')'")
        for param in params:
            if isinstance(param.type, Void):
                if len(params) > 1 or variadic or param.name or param.type.qualifiers:
                    self.fail("a parameter cannot have the type 'void'", param.at)
                params = []
        return Step("(", at, params=params, variadic=variadic, scope=self.scopes.pop())

    def parameter(self) -> Declarator:
        untyped = self.kinds[self.index] == NAME and not self.starts_type(self.index)
        if untyped and self.kinds[self.index + 1] in (",", ")"):
            self.refuse("an old-style parameter list, of names with no types,")
        specifiers = self.specifiers(REGISTER, "on a parameter")
        param = self.declarator(specifiers.type, named=None)
        if isinstance(param.type, Array | Signature):
            param = param._replace(type=decayed(param.type))
        if param.name:
            entity = self.scopes.declare(param.name, Entity("local", param.type), param.at)
            entity.register = bool(specifiers.storage)
        return param

    def derived(self, base: Type, step: Step) -> Type:
        if step.op == "*":
            return self.qualify(pointer_to(base), step.qualifiers)
        if step.op == "(":
            if isinstance(base, Array | Signature):
                self.fail(f"a function cannot return {quoted(base)}", step.at)
            params: Any = step.params and [unqualified(param.type) for param in step.params]
            return Signature(unqualified(base), params, step.variadic)
        if not is_complete(base) or self.is_flexible(base):
            self.fail(f"an array's elements cannot have the type {quoted(base)}", step.at)
        array = Array(base, step.length)
        if size_of(array) > bounds(offset_type())[1]:
            self.fail(f"{quoted(array)} is too large for this target", step.at)
        return array

    def is_flexible(self, own: Type) -> bool:
        return isinstance(own, Struct) and not is_complete(self.scopes.layouts[own.tag][-1].type)
