"""The first half of a declaration: `static const unsigned long`, a struct, a union or an enum."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, NamedTuple

from languages.blocks.types import round_up
from languages.c import forms as c
from languages.c.arithmetic import bounds
from languages.c.type_rules import quoted
from languages.c.types import (
    BOOL,
    CHAR,
    DOUBLE,
    FLOAT,
    INT,
    UNSIGNED,
    VOID,
    Array,
    Floating,
    Integer,
    Struct,
    Type,
    align_of,
    innermost,
    is_complete,
    qualified,
    size_of,
)
from languages.kit import Position, fresh
from passes.c.syntax.expressions import ExpressionParser
from passes.c.syntax.lexer import NAME, STRING, words
from passes.c.syntax.literals import LADDER
from passes.c.syntax.scopes import Entity, clash

STORAGE = words("typedef extern static auto register")
QUALIFIERS = words("const volatile restrict")
BASIC = words("void char short int long float double signed unsigned _Bool")
TYPE_STARTS = BASIC | QUALIFIERS | {"struct", "union", "enum", "_Alignas"}
SPECIFIERS = TYPE_STARTS | STORAGE | {"inline", "_Noreturn"}


def basic_types() -> dict[str, Type]:
    """Each way to spell a basic type, with its words sorted."""
    table: dict[str, Type] = {"void": VOID, "_Bool": BOOL, "char": CHAR, "float": FLOAT}
    table |= {"double": DOUBLE, "long double": Floating("long double")}
    table |= {"signed char": Integer("signed char"), "unsigned char": Integer("unsigned char")}
    for own in (Integer("short"), Integer("unsigned short"), *LADDER):
        stem = own.name.removesuffix("int")
        for sign in ("",) if "unsigned" in stem else ("", "signed"):
            table |= {f"{sign} {stem} int": own, f"{sign} {stem}": own}
    return {" ".join(sorted(basic.split())): own for basic, own in table.items() if basic.strip()}


BASIC_TYPES = basic_types()


class Specifiers(NamedTuple):
    type: Type
    storage: str = ""
    function_only: str = ""  # "inline" or "_Noreturn".
    align: int = 0
    declares_tag: bool = False  # Or enumerators: then it needs no declarator.


class Declarator(NamedTuple):
    name: str  # Empty in a type name, and for a parameter that has none.
    type: Type
    at: Position
    params: list[Declarator] | None = None  # Of the function that it declares.
    scope: dict[str, Entity] | None = None  # All that their list declared.


class SpecifierParser(ExpressionParser):
    @abstractmethod
    def declarator(self, base: Type, named: bool | None) -> Declarator: ...

    def starts_type(self, index: int) -> bool:
        if self.kinds[index] != NAME:
            return self.kinds[index] in SPECIFIERS
        entity = self.scopes.visible.get(self.texts[index])
        return entity is not None and entity.kind == "typedef"

    def specifiers(self, storages: frozenset[str] = frozenset(), where: str = "here") -> Specifiers:
        start, qualifiers = self.index, ""
        basic: list[str] = []
        own: Type | None = None
        storage, function_only, align, declares_tag = "", "", 0, False
        while (kind := self.kinds[self.index]) in SPECIFIERS or kind == NAME:
            if kind == NAME and (own or basic or not self.starts_type(self.index)):
                break
            if (own and kind in BASIC) or ((own or basic) and kind in ("struct", "union", "enum")):
                self.fail(f"'{kind}' cannot follow another type; is a ';' missing?")
            if kind in STORAGE and (storage or kind not in storages):
                self.fail(f"'{kind}' cannot be used {f'with {storage!r}' if storage else where}")
            self.index += 1
            if kind in BASIC:
                basic.append(kind)
            elif kind == NAME:
                own = self.scopes.type_now(self.scopes.visible[self.texts[self.index - 1]])
            elif kind in QUALIFIERS:
                qualifiers += f" {kind}"
            elif kind in STORAGE:
                storage = kind
            elif kind in ("struct", "union", "enum"):
                declares_tag = kind == "enum" or self.kinds[self.index] == NAME
                own = self.enum() if kind == "enum" else self.struct(kind)
            elif kind == "_Alignas":
                align = max(align, self.alignment())
            elif "extern" not in storages:
                self.fail(f"'{kind}' cannot be used {where}", self.position(self.index - 1))
            else:
                function_only = "inline" if "inline" in (kind, function_only) else kind
        own = own or self.basic_type(basic, start)
        return Specifiers(
            self.qualify(own, qualifiers), storage, function_only, align, declares_tag
        )

    def basic_type(self, basic: list[str], start: int) -> Type:
        if own := BASIC_TYPES.get(" ".join(sorted(basic))):
            return own
        if basic:
            self.fail(f"'{' '.join(basic)}' is not a type", self.position(start))
        name = self.texts[self.index]
        if name in self.unusable:
            self.undeclared(name, self.here())
        return self.expected("a type")

    def qualify(self, own: Type, qualifiers: str) -> Type:
        if "restrict" in qualifiers and not hasattr(innermost(own), "target"):
            self.fail(f"'restrict' is for pointers, not {quoted(own)}")
        return qualified(own, qualifiers.replace("restrict", "").strip())

    def alignment(self) -> int:
        if self.starts_type(self.index + 1):
            return align_of(self.parenthesized_type())
        self.expect("(")
        at, align = self.here(), self.constant("an alignment")
        if align < 0 or align & (align - 1) or align > 4096:
            self.fail(f"an alignment must be a power of two up to 4096, not {align}", at)
        self.expect(")")
        return align

    def tag(self, keyword: str) -> tuple[str, Entity | None]:
        """Read a tag if there is one, and find what it already means."""
        at = self.here()
        if self.kinds[self.index] == "{":
            return "", None
        name = self.name(f"a name or '{{' after '{keyword}'")
        declaring = self.kinds[self.index] in ("{", ";")
        entity = (self.scopes.innermost if declaring else self.scopes.visible.get)(f"tag {name}")
        if entity:
            before = getattr(entity.type, "keyword", "enum")
            if before != keyword:
                raise clash(entity, f"'{name}' was declared with '{before}', not '{keyword}'", at)
            if self.kinds[self.index] == "{" and is_complete(self.scopes.type_now(entity)):
                raise clash(entity, f"'{keyword} {name}' is already defined", at)
        return name, entity

    def enum(self) -> Type:
        at, (name, entity) = self.here(), self.tag("enum")
        if not self.accept("{"):
            return entity.type if entity else self.fail(f"'enum {name}' is not defined", at)
        value, negative = 0, False
        while True:
            where, enumerator = self.here(), self.name("the name of an enumerator")
            if self.accept("="):
                value = self.constant("an enumerator's value")
            if not bounds(INT)[0] <= value <= bounds(INT)[1]:
                self.fail(f"the value of '{enumerator}', {value}, does not fit in an int", where)
            entity = self.scopes.declare(enumerator, Entity("enumerator", INT), where)
            entity.value, negative, value = c.Int(value, INT), negative or value < 0, value + 1
            if not self.accept(",") or self.kinds[self.index] == "}":
                break
        self.expect("}", "',' or '}'")
        own = INT if negative else UNSIGNED  # As every target's ABI has it.
        if name:
            self.scopes.declare(f"tag {name}", Entity("tag", own), at)
        return own

    def struct(self, keyword: Any) -> Type:
        at, (name, entity) = self.here(), self.tag(keyword)
        if entity is None:
            unique = name if name and name not in self.scopes.structs else fresh(name or "unnamed")
            entity = Entity("tag", Struct(keyword, unique))
            self.scopes.structs[unique] = Struct(keyword, unique)
            if name:
                self.scopes.declare(f"tag {name}", entity, at)
        if self.accept("{"):
            assert isinstance(entity.type, Struct)
            self.enter("a type")
            self.define(entity.type, self.members(), at)
            self.leave("a type")
        return self.scopes.type_now(entity)

    def members(self) -> list[tuple[Declarator, int]]:
        """Each member, with the alignment that it asks for."""
        members: list[tuple[Declarator, int]] = []
        if self.kinds[self.index] == "}":
            self.refuse("the GNU extension of a struct or union with no members")
        while not (members and self.accept("}")):
            if self.kinds[self.index] == "_Static_assert":
                self.static_assertion()
                continue
            at, specifiers = self.here(), self.specifiers(where="on a member")
            own, untagged = specifiers.type, self.kinds[self.index - 1] == "}"
            anonymous = isinstance(own, Struct) and untagged and not specifiers.declares_tag
            if anonymous and self.accept(";"):
                members.append((Declarator("", own, at), specifiers.align))
                continue
            while True:
                if self.kinds[self.index] != ":":
                    members.append((self.declarator(own, named=True), specifiers.align))
                elif self.scopes.in_library:
                    members += self.padding(own)
                if self.kinds[self.index] == ":":
                    self.refuse("a bit-field")
                if not self.accept(","):
                    break
            self.expect(";", "',' or ';'")
        return members

    def padding(self, own: Type) -> list[tuple[Declarator, int]]:
        """musl pads `struct timespec` with unnamed bit-fields, each empty or a whole integer."""
        at, width = self.take(), self.constant("a width")
        if width not in (0, 8 * size_of(own)):
            self.refuse("a bit-field", at)
        return [(Declarator(fresh("padding"), own, at), 0)] if width else []

    def define(self, struct: Struct, members: list[tuple[Declarator, int]], at: Position) -> None:
        """Lay the members out, each at the next multiple of its alignment."""
        if struct.tag in self.scopes.layouts:
            self.fail(f"{quoted(struct)} is defined inside itself", at)
        fields: list[c.Field] = []
        names: set[str] = set()
        size, align = 0, 1
        for (name, own, where, *_), asked in members:
            last = 0 < len(fields) == len(members) - 1 and struct.keyword == "struct"
            if not is_complete(own) and not (last and isinstance(own, Array)):
                self.fail(f"the member '{name}' cannot have the type {quoted(own)}", where)
            if self.holds_const(own):
                self.scopes.holding_const.add(struct.tag)
            for each in self.member_names(name, own):
                if each in names:
                    self.fail(f"{quoted(struct)} already has a member '{each}'", where)
                names.add(each)
            needed = max(align_of(own), asked)
            offset = round_up(size, needed) if struct.keyword == "struct" else 0
            fields.append(c.Field(name, own, offset, at=where))
            size, align = max(size, offset + size_of(own)), max(align, needed)
        self.scopes.structs[struct.tag] = struct.set(size=round_up(size, align), align=align)
        self.scopes.layouts[struct.tag] = fields

    def member_names(self, name: str, own: Type) -> list[str]:
        if name or not isinstance(own, Struct):
            return [name]
        return [n for f in self.scopes.layouts[own.tag] for n in self.member_names(f.name, f.type)]

    def static_assertion(self) -> None:
        at = self.take()
        self.expect("(")
        holds = self.constant("a static assertion")
        self.expect(",")
        if self.kinds[self.index] != STRING:
            self.expected("a message")
        message = self.texts[self.index]
        self.primary(STRING)
        self.expect(")")
        self.expect(";")
        if not holds:
            self.fail(f"static assertion failed: {message}", at)
