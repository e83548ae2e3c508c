"""The first half of a declaration: `static const unsigned long`, or the name of a type."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, NamedTuple

from languages.c.type_rules import quoted
from languages.c.types import (
    BOOL,
    CHAR,
    DOUBLE,
    FLOAT,
    VOID,
    Floating,
    Integer,
    Type,
    align_of,
    innermost,
    qualified,
)
from passes.c.syntax.expressions import ExpressionParser
from passes.c.syntax.lexer import NAME, STRING, words
from passes.c.syntax.literals import LADDER

STORAGE = words("typedef extern static auto register")
QUALIFIERS = words("const volatile restrict")
BASIC = words("void char short int long float double signed unsigned _Bool")
TAGGED = words("struct union enum")
SPECIFIERS = STORAGE | QUALIFIERS | BASIC | TAGGED | words("_Alignas inline _Noreturn")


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


class SpecifierParser(ExpressionParser):
    @abstractmethod
    def enum(self) -> Type: ...

    @abstractmethod
    def struct(self, keyword: Any) -> Type: ...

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
            if (own and kind in BASIC) or ((own or basic) and kind in TAGGED):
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
            elif kind in TAGGED:
                declares_tag = kind == "enum" or self.kinds[self.index] == NAME
                own = self.enum() if kind == "enum" else self.struct(kind)
            elif kind == "_Alignas":
                align = max(align, self.alignment())
            elif "extern" not in storages:
                self.fail(f"'{kind}' cannot be used {where}", self.position(self.index - 1))
            else:
                function_only = "inline" if "inline" in (kind, function_only) else kind
        own = self.qualify(own or self.basic_type(basic, start), qualifiers)
        return Specifiers(own, storage, function_only, align, declares_tag)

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

    def static_assertion(self) -> None:
        at = self.take()
        self.expect("(")
        holds = self.constant("a static assertion")
        self.expect(",")
        if self.kinds[self.index] != STRING:
            self.expected("a message")
        message = self.texts[self.index]
        self.string()
        self.expect(")")
        self.expect(";")
        if not holds:
            self.fail(f"static assertion failed: {message}", at)
