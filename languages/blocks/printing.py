"""Blocks as text, which `parsing` reads back.

A field that has no syntax of its own goes in braces, unless it has its default: `{exported}`.
A constant shows its type, as in `8:i64`, only where its neighbours leave that open.
"""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, get_args

from languages.blocks import forms as b
from languages.blocks.operands import atoms, statements, written
from languages.blocks.types import VECTORS, loaded
from languages.kit import Form, remembered
from languages.kit.forms import VECTOR

SIGNS = {
    "add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "and": "&", "or": "|", "xor": "^",
    "shl": "<<", "sar": ">>", "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
}  # fmt: skip
UNARY = get_args(b.UnaryOperator)
NAME = re.compile(r"(?:[^\W\d]|\$)[\w$.]*")
KEYWORDS = frozenset({
    *UNARY, *get_args(b.Conversion), "unit", "function", "data", "constant", "storage", "unset",
    "call", "tail", "guard", "goto", "if", "else", "return", "volatile", "subscript", "lane",
    "pack", "shuffle", "allocate", "heap_pointer", "stack_pointer", "inf", "nan",
})  # fmt: skip

# The fields that have syntax of their own, for each form that may have others.
SPELLED: dict[type[Form], tuple[str, ...]] = {
    b.Unit: ("functions", "data", "target", "cpu", "counter", "settings"),
    b.Function: ("name", "params", "result", "blocks", "storage"),
    b.Block: ("label", "body", "end", "params"),
    b.Call: ("dest", "callee", "args"),
    b.Storage: ("name", "size"),
    b.Data: ("name", "size", "pieces", "readonly"),
}


def show(form: Form) -> str:
    match form:
        case b.Unit(functions, data):
            head = f"unit{attributes(form)}" if attributes(form) else ""
            return "\n\n".join(filter(None, [head, listed(data, "\n"), listed(functions, "\n\n")]))
        case b.Function():
            return show_function(form)
        case b.Block():
            return show_block(form)
        case b.Storage(name, size):
            return f"storage {quoted(name)}: {size} bytes{attributes(form)}"
        case b.Data(name, size, _, pieces, readonly):
            head = f"{'constant' if readonly else 'data'} {quoted(name)}: {size} bytes"
            return "\n  ".join([head + attributes(form), *map(show, pieces)])
        case b.Values(offset, kind, values):
            return f"at {offset}: {kind} {', '.join([typed(v, loaded(kind)) for v in values])}"
        case b.Characters(offset, text):
            return f"at {offset}: {text!a}"
        case b.Stmt() | b.End():
            return show_statement(form)
    return show_expression(form)


@remembered
def show_function(function: b.Function) -> str:
    result = f" -> {function.result}" if function.result else ""
    head = f"function {quoted(function.name)}({declared(function.params)}){result}"
    unset = [f"unset {declared([variable])}" for variable in never_set(function)]
    lines = [*map(show, function.storage), *unset, *map(show, function.blocks)]
    return "\n  ".join([f"{head}{attributes(function)}:", *lines])


def never_set(function: b.Function) -> list[b.Var]:
    """The variables that are only read, whose types nothing else in the text would give."""
    known = {param.name for param in function.params}
    known.update([param.name for block in function.blocks for param in block.params])
    known.update([dest.name for stmt in statements(function) if (dest := written(stmt))])
    read = {a.name: a for stmt in statements(function) for a in atoms(stmt) if type(a) is b.Var}
    return [variable for name, variable in read.items() if name not in known]


@remembered
def show_block(block: b.Block) -> str:
    """The explorer prints a program after every pass, and most blocks stay the same."""
    params = f"({declared(block.params)})" if block.params else ""
    lines = map(show_statement, [*block.body, block.end])
    return "\n    ".join([f"{quoted(block.label)}{params}{attributes(block)}:", *lines])


def show_statement(form: Form) -> str:
    match form:
        case b.Assign(dest, b.Binary(op, left, b.Int() as count)) if dest.type in VECTORS:
            return f"{declared([dest])} = {show(left)} {SIGNS.get(op, op)} {typed(count)}"
        case b.Assign(dest, value):
            return f"{declared([dest])} = {show(value)}"
        case b.Store(kind, address, value, volatile):
            return f"{'volatile ' * volatile}{kind}{show(address)} = {show(value)}"
        case b.Call(dest, callee, args):
            call = f"call {show(callee)}({', '.join(map(typed, args))}){attributes(form)}"
            return f"{declared([dest])} = {call}" if dest else call
        case b.Guard(test, left, right, error):
            return f"guard {comparison(test, left, right)} else {quoted(error)}"
        case b.SetHeapPointer(value):
            return f"heap_pointer = {show(value)}"
        case b.Comment(text):
            return f"# {' '.join(text.split())}"
        case b.Jump(label, args):
            return f"goto {quoted(label)}({listed(args)})" if args else f"goto {quoted(label)}"
        case b.Branch(test, left, right, then, otherwise):
            return f"if {comparison(test, left, right)} {show(then)} else {show(otherwise)}"
        case b.Return(value):
            return f"return {show(value)}" if value else "return"
        case b.TailCall(callee, args):
            return f"tail call {show(callee)}({', '.join(map(typed, args))})"
    return str(form)


def show_expression(form: Form) -> str:
    match form:
        case b.Var(name):
            return quoted(name)
        case b.Int(_, "value"):
            return typed(form)
        case b.Int() | b.Float():
            return numeral(form)
        case b.Symbol(name, offset) | b.Slot(name, offset):
            sigil, name = "@&"[type(form) is b.Slot], quoted(name, keywords=frozenset())
            return f"{sigil}{name}{offset:+}" if offset else f"{sigil}{name}"
        case b.Address(base, offset, index, scale, zone):
            scaled = f" + {typed(index)} * {scale}" if index else ""
            moved = f" {'-' if offset < 0 else '+'} {abs(offset)}" if offset else ""
            claim = f" in zone {zone.number} of {show(zone.beginning)}" if zone else ""
            return f"[{show(base)}{scaled}{moved}{claim}]"
        case b.Unary(op, operand):
            return f"{op} {show(operand)}"
        case b.Binary(op, left, right):
            return f"{show(left)} {SIGNS.get(op, op)} {show(right)}"
        case b.Compare(test, left, right):
            return comparison(test, left, right)
        case b.Select(test, left, right, then, otherwise):
            return f"{show(then)} if {comparison(test, left, right)} else {show(otherwise)}"
        case b.Convert(op, _, operand, subscript):
            return f"{op} {'subscript ' * subscript}{typed(operand)}"
        case b.Lane(vector, lane):
            return f"lane {lane} of {show(vector)}"
        case b.Pack(_, lanes):
            return f"pack {', '.join(map(typed, lanes))}"
        case b.Shuffle(left, right, places):
            return f"shuffle {show(left)}, {show(right)} to {', '.join(map(str, places))}"
        case b.Load(kind, address, volatile, flanked):
            claim = f" flanked {flanked}" if flanked else ""
            return f"{'volatile ' * volatile}{kind}{show(address)}{claim}"
        case b.Checked(op, left, right, error):
            return f"{show(left)} {SIGNS[op]} {show(right)} else {quoted(error)}"
        case b.HeapPointer():
            return "heap_pointer"
        case b.StackPointer():
            return "stack_pointer"
        case b.Allocate(size, tag):
            return f"allocate {size} bytes, tag {tag}"
    return str(form)


def comparison(test: str, left: b.Atom, right: b.Atom) -> str:
    first = typed(left) if isinstance(right, b.Int | b.Float) else show(left)
    if test in ("clear", "any"):
        return f"({first} & {show(right)}) {'==' if test == 'clear' else '!='} 0"
    return f"{first} {SIGNS.get(test, test)} {show(right)}"


def typed(atom: b.Atom, assumed: str = "") -> str:
    """A constant is assumed to be an i32 or an f64, unless it says otherwise."""
    if not isinstance(atom, b.Int | b.Float):
        return show(atom)
    usual = assumed or ("i32" if type(atom) is b.Int else "f64")
    return numeral(atom) if atom.type == usual else f"{numeral(atom)}:{atom.type}"


def numeral(constant: b.Int | b.Float) -> str:
    """A NaN other than the usual one shows its bits."""
    if type(constant) is b.Int:
        return repr(constant.value)
    bits = struct.pack(">d", constant.value)
    is_unusual = math.isnan(constant.value) and bits != struct.pack(">d", math.nan)
    return f"nan:{bits.hex()}" if is_unusual else repr(float(constant.value))


@lru_cache(maxsize=1 << 16)
def quoted(name: str, keywords: frozenset[str] = KEYWORDS) -> str:
    is_plain = NAME.fullmatch(name) and name not in keywords
    return name if is_plain else ascii(name)


def attributes(form: Form) -> str:
    shown = []
    for field in form.declared:
        value = getattr(form, field.name)
        if field.name in SPELLED.get(type(form), ()) or field.name == "at":
            continue
        if (tuple(value) if type(value) is VECTOR else value) != field.default:
            shown.append(field.name if value is True else f"{field.name}={attribute(value)}")
    return f" {{{', '.join(shown)}}}" if shown else ""


def attribute(value: Any) -> str:
    if type(value) is VECTOR:
        return f"[{', '.join(map(attribute, value))}]"
    if isinstance(value, Form):
        return type(value).__name__ + attributes(value).lstrip()
    if type(value) is str:
        return quoted(value, keywords=frozenset({"True", "False", "None", "inf", "nan"}))
    return repr(value)


def listed(forms: Iterable[Form], separator: str = ", ") -> str:
    return separator.join(map(show, forms))


def declared(variables: Iterable[b.Var]) -> str:
    return ", ".join(f"{quoted(each.name)}: {each.type}" for each in variables)
