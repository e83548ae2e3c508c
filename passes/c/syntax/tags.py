"""Enums, structs and unions: their tags, their members, and where each member lies."""

from __future__ import annotations

from typing import Any

from languages.blocks.types import round_up
from languages.c import forms as c
from languages.c.arithmetic import bounds
from languages.c.type_rules import quoted
from languages.c.types import (
    INT,
    UNSIGNED,
    Array,
    Struct,
    Type,
    align_of,
    is_complete,
    size_of,
)
from languages.kit import Position, fresh
from passes.c.syntax.declarators import Declarator, DeclaratorParser
from passes.c.syntax.scopes import Entity, clash


class TagParser(DeclaratorParser):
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
            entity = self.scopes.declare(enumerator, Entity("constant", INT), where)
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
