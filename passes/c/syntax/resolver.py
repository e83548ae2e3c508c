"""What the names and members in an expression mean, and what C lets a program do to them."""

from __future__ import annotations

from typing import NoReturn

from languages.c import forms as c
from languages.c.constants import Evaluator
from languages.c.initializers import member_path
from languages.c.type_rules import operand, quoted, type_of
from languages.c.types import (
    Array,
    Integer,
    Pointer,
    Signature,
    Struct,
    Type,
    innermost,
    is_complete,
    is_long_double,
    qualified,
)
from languages.kit import Position
from passes.c.syntax.cursor import Cursor
from passes.c.syntax.lexer import Tokens
from passes.c.syntax.scopes import Entity, Scopes

SETJMP = frozenset({"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp"})
PLACES = (c.Var, c.Global, c.Deref, c.Index, c.String, c.CompoundLiteral)


class Resolver(Cursor):
    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens)
        self.scopes = Scopes()
        self.evaluator = Evaluator()
        self.function_name = ""
        self.evaluated = True  # Not so in the operand of `sizeof`.
        self.unusable: dict[str, str] = {}  # Names from headers that we could not read, and why.
        self.unchecked_calls: list[c.Call] = []  # Of functions with no prototype so far.

    def reference(self, name: str, at: Position) -> c.Expr:
        entity = self.scopes.visible.get(name)
        if entity is None:
            if name == "__func__" and self.function_name:
                return c.String(self.function_name, at=at)
            self.undeclared(name, at)
        if entity.value:
            return entity.value.set(at=at)
        own = self.scopes.type_now(entity)
        if entity.kind == "local":
            return c.Var(name, own, entity.align, at=at)
        if entity.kind == "typedef":
            self.fail(f"expected an expression, found the type '{name}'", at)
        if not entity.used and self.evaluated:
            self.first_use(name, entity, at)
        symbol = self.tokens.symbols.get(name, name) if entity.from_library else name
        return c.Global(symbol, own, at=at)

    def first_use(self, name: str, entity: Entity, at: Position) -> None:
        entity.used = at
        self.require_supported(entity.type, at)
        if isinstance(own := entity.type, Signature) and not entity.definition:
            if name in SETJMP:
                self.refuse("'setjmp'", at)
            passed = (own.result, *(own.params or ()))
            if entity.from_library and any(isinstance(each, Struct) for each in passed):
                self.refuse("passing a struct by value to or from the C library", at)

    def undeclared(self, name: str, at: Position) -> NoReturn:
        if name in self.unusable:
            self.fail(f"'{name}' cannot be used: {self.unusable[name]}", at)
        if name in self.unsupported:
            self.refuse(self.unsupported[name], at)
        if name.startswith("__builtin_"):
            variadic = name.startswith("__builtin_va_")
            gnu = f"the GNU extension '{name}'"
            self.refuse("defining a variadic function" if variadic else gnu, at)
        self.fail(f"'{name[:80]}' is not declared", at)

    def subscript(self, array: c.Expr, index: c.Expr, at: Position) -> c.Expr:
        if isinstance(type_of(array), Integer) and isinstance(type_of(index), Array | Pointer):
            array, index = index, array
        return self.supported(c.Index(array, index, at=at))

    def supported(self, place: c.Expr) -> c.Expr:
        assert place.at
        self.require_supported(type_of(place), place.at)
        return place

    def call(self, callee: c.Expr, args: list[c.Expr]) -> c.Expr:
        call = c.Call(callee, args, at=callee.at)
        if isinstance(callee, c.Global) and getattr(callee.type, "params", ()) is None:
            self.unchecked_calls.append(call)
        return call

    def member(self, struct: c.Expr, at: Position) -> c.Expr:
        """Read the name after a `.` or a `->`."""
        whole = operand(struct, Struct, "only a struct or union has members")
        name = self.name("the name of a member")
        path = member_path(whole, name, self.scopes.layouts)
        if not path:
            self.fail(f"{quoted(whole)} has no member '{name}'", self.position(self.index - 1))
        own, offset = type_of(struct), 0
        for index in path:
            assert isinstance(own, Struct)
            field = self.scopes.layouts[own.tag][index]
            own, offset = qualified(field.type, own.qualifiers), offset + field.offset
        return self.supported(c.Member(struct, name, offset, self.scopes.up_to_date(own), at=at))

    def require_addressable(self, place: c.Expr, at: Position) -> None:
        whole = outermost(place)
        if not isinstance(whole, PLACES):
            self.fail("'&' needs a variable or another object, not just a value", at)
        if isinstance(whole, c.Var) and self.scopes.visible[whole.name].register:
            self.fail(f"'{whole.name}' is declared 'register', so it has no address", at)

    def require_modifiable(self, place: c.Expr, op: str, at: Position) -> None:
        if not isinstance(outermost(place), PLACES):
            self.fail(f"'{op}' needs a variable or another object to change, not a value", at)
        own = type_of(place)
        if isinstance(own, Array | Signature) or not is_complete(own):
            self.fail(f"'{op}' cannot change something of type {quoted(own)}", at)
        if self.holds_const(own):
            part = "" if own.qualifiers else "a member of "
            self.fail(f"'{op}' cannot change {part}{quoted(own)}, which is constant", at)

    def holds_const(self, own: Type) -> bool:
        own = innermost(own)
        return "const" in own.qualifiers or getattr(own, "tag", "") in self.scopes.holding_const

    def require_supported(self, own: Type, at: Position) -> None:
        """A header may mention `long double`, but we cannot make or pass a value of it."""
        if isinstance(own, Signature):
            for part in (own.result, *(own.params or ())):
                self.require_supported(part, at)
        elif is_long_double(innermost(own)):
            self.refuse("'long double' arithmetic", at)


def outermost(place: c.Expr) -> c.Expr:
    while isinstance(place, c.Member):
        place = place.struct
    return place
