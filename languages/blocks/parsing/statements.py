"""Reading statements and expressions. A type that is not written is left as `UNKNOWN`."""

from __future__ import annotations

import re
from typing import Any, get_args

from languages.blocks import forms as b
from languages.blocks.parsing.inference import UNKNOWN
from languages.blocks.parsing.words import ATOMS, TYPES, WordReader, made, number, unquoted
from languages.blocks.printing import SIGNS, UNARY
from languages.blocks.types import SIZE

OPERATORS = {SIGNS.get(op, op): op for op in get_args(b.Operator)}
TESTS = {SIGNS.get(t, t): t for t in get_args(b.Test) if t not in ("clear", "any")}
KINDS: Any = tuple(SIZE)
PLACE = re.compile(r"(?P<sigil>.)(?P<name>.*?)(?P<offset>[-+][0-9]{1,20})?")


class StatementReader(WordReader):
    def statement(self) -> b.Stmt | b.End:
        at = self.next.at
        if self.is_at_access():
            load = self.access()
            self.expect("=")
            return b.Store(load.kind, load.address, self.atom(), load.volatile, at=at)
        match self.next.kind:
            case "COMMENT":
                return b.Comment(self.take().text[1:].strip(), at=at)
            case "call":
                return self.call(None)
            case "goto":
                return self.jump()
            case "NAME" | "QUOTED":
                dest = self.declaration()
                self.expect("=")
                if self.ahead(0).kind == "call":
                    return self.call(dest)
                return b.Assign(dest, self.expression(), at=at)
        if self.accept("guard"):
            return b.Guard(*self.test(), self.error(), at=at)
        if self.accept("heap_pointer"):
            self.expect("=")
            return b.SetHeapPointer(self.atom(), at=at)
        if self.accept("if"):
            test, then = self.test(), self.jump()
            self.expect("else")
            return b.Branch(*test, then, self.jump(), at=at)
        if self.accept("return"):
            return b.Return(None if self.next.kind == ";" else self.atom(), at=at)
        self.expect("tail", "a statement")
        call = self.call(None)
        return b.TailCall(call.callee, call.args, at=at)

    def declaration(self) -> b.Var:
        at, name = self.next.at, self.name("a variable")
        return b.Var(name, self.type() if self.accept(":") else UNKNOWN, at=at)

    def type(self) -> b.Type:
        return self.one_of(TYPES, f"a type ({', '.join(TYPES)})")

    def call(self, dest: b.Var | None) -> b.Call:
        at = self.expect("call").at
        callee, args = self.atom(), self.enclosed(self.atom)
        return made(b.Call, at, dest, callee, args, **self.attributes(b.Call))

    def jump(self) -> b.Jump:
        at, _, label = self.next.at, self.accept("goto"), self.name("a label")
        return b.Jump(label, self.enclosed(self.atom) if self.next.kind == "(" else [], at=at)

    def error(self) -> str:
        self.expect("else")
        return self.name("the library function that reports the error")

    def test(self) -> tuple[b.Test, b.Atom, b.Atom]:
        if self.accept("("):
            left, _, right, _ = self.atom(), self.expect("&"), self.atom(), self.expect(")")
            sign = self.one_of(("==", "!="), "`==` or `!=`")
            self.word("0")
            return "clear" if sign == "==" else "any", left, right
        left = self.atom()
        return TESTS[self.one_of(tuple(TESTS), "a comparison")], left, self.atom()

    def expression(self) -> b.Expr:
        word: Any = self.next.kind
        if self.is_at_access():
            return self.access()
        if word == "(" or (word in ATOMS and self.ahead(1).text in TESTS):
            return b.Compare(*self.test())
        if word in ATOMS:
            return self.starting_with(self.atom())
        if word in UNARY:
            self.take()
            return b.Unary(word, self.atom())
        if word in get_args(b.Conversion):
            self.take()
            subscript = bool(self.accept("subscript"))
            return b.Convert(word, UNKNOWN, self.atom(), subscript)
        if self.accept("lane"):
            index = self.whole_number()
            self.word("of")
            return b.Lane(self.atom(), index)
        if self.accept("pack"):
            return b.Pack(UNKNOWN, self.listed(self.atom))
        if self.accept("shuffle"):
            left, _, right = self.atom(), self.expect(","), self.atom()
            self.word("to")
            return b.Shuffle(left, right, self.listed(self.whole_number))
        if self.accept("allocate"):
            size = self.whole_number()
            for each in ("bytes", ",", "tag"):
                self.word(each)
            return b.Allocate(size, self.whole_number())
        if self.accept("heap_pointer"):
            return b.HeapPointer()
        self.expect("stack_pointer", "an expression")
        return b.StackPointer()

    def starting_with(self, first: b.Atom) -> b.Expr:
        if self.accept("if"):
            test = self.test()
            self.expect("else")
            return b.Select(*test, first, self.atom())
        if self.next.text not in OPERATORS:
            return first
        op, second = OPERATORS[self.take().text], self.atom()
        if self.next.kind == "else" and op in ("add", "sub", "mul"):
            return b.Checked(op, first, second, self.error())
        return b.Binary(op, first, second)

    def is_at_access(self) -> bool:
        return self.next.kind == "volatile" or self.ahead(1).kind == "["

    def access(self) -> b.Load:
        volatile = bool(self.accept("volatile"))
        kind = self.one_of(KINDS, f"a kind of access ({', '.join(KINDS)})")
        self.expect("[")
        base, index, scale, offset = self.atom(), None, 1, 0
        is_offset = self.ahead(1).kind == "NUMBER" and self.ahead(2).kind != "*"
        if not is_offset and self.accept("+"):
            index = self.atom()
            scale = self.whole_number() if self.accept("*") else 1
        if sign := self.accept("+") or self.accept("-"):
            offset = self.whole_number() * (-1 if sign.kind == "-" else 1)
        zone = self.zone() if self.next.text == "in" else None
        self.expect("]")
        flanked = None
        if self.next.text == "flanked":
            self.take()
            flanked = self.one_of(get_args(b.Flanks), "`before`, `after` or `around`")
        return b.Load(kind, b.Address(base, offset, index, scale, zone), volatile, flanked)

    def zone(self) -> b.Zone:
        for each in ("in", "zone"):
            self.word(each)
        number = self.whole_number()
        self.word("of")
        return b.Zone(self.atom(), number)

    def atom(self) -> b.Atom:
        at = self.next.at
        if token := self.accept("NUMBER"):
            value, written = number(token)
            if isinstance(value, int):
                return b.Int(value, written or UNKNOWN, at=at)
            return b.Float(value, written or UNKNOWN, at=at)
        if token := self.accept("PLACE"):
            parts = PLACE.fullmatch(token.text)
            assert parts
            form = b.Symbol if parts["sigil"] == "@" else b.Slot
            return form(unquoted(parts["name"], at), int(parts["offset"] or 0), at=at)
        return b.Var(self.name("a variable, a number, `@symbol` or `&storage`"), UNKNOWN, at=at)
