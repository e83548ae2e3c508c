"""The sizes of Blocks' types, and the type of each expression."""

from __future__ import annotations

from typing import Any, get_args

from languages.blocks.forms import (
    Allocate,
    Binary,
    Checked,
    Compare,
    Convert,
    Expr,
    Float,
    HeapPointer,
    Int,
    Kind,
    Lane,
    Load,
    Select,
    Shuffle,
    Slot,
    Symbol,
    Type,
    Unary,
    Var,
)
from languages.data_models import data_model
from languages.execution.numbers import round_up as round_up

SIZE: dict[str, int] = {
    "i8": 1, "u8": 1, "i16": 2, "u16": 2, "i32": 4, "value": 4, "f32": 4, "i64": 8, "f64": 8,
}  # fmt: skip
INTEGERS = frozenset({"i32", "i64", "value"})
FLOATS = frozenset({"f32", "f64"})
# Each vector's element and its number of lanes; and the other way round.
VECTORS: dict[str, tuple[Kind, int]] = {
    name: (name.split("x")[0], int(name.split("x")[1])) for name in get_args(Type) if "x" in name
}
VECTOR_OF: dict[tuple[str, int], Any] = {shape: name for name, shape in VECTORS.items()}
SIZE |= {name: SIZE[element] * lanes for name, (element, lanes) in VECTORS.items()}


def plain(type: Type) -> Type:
    """To arithmetic, a tagged value is an i32."""
    return "i32" if type == "value" else type


def loaded(kind: Kind) -> Type:
    return "i32" if kind in ("i8", "u8", "i16", "u16") else kind


def zero(type: Type) -> Int | Float:
    return Float(0.0, type) if type in FLOATS else Int(0, type)


def type_of(expr: Expr) -> Type:
    if type(expr) is Var or type(expr) is Int or type(expr) is Float or type(expr) is Convert:
        return expr.type
    if type(expr) is Binary:
        return plain(type_of(expr.left))
    if type(expr) is Symbol or type(expr) is Slot:
        return data_model().word
    match expr:
        case Unary(_, operand):
            return plain(type_of(operand))
        case Load(kind):
            return loaded(kind)
        case Compare() | Checked() | HeapPointer():
            return "i32"
        case Select(then=then):
            return type_of(then)
        case Lane(vector):
            return loaded(VECTORS[type_of(vector)][0])
        case Shuffle(left, _, places):
            shuffled: Type = VECTOR_OF[VECTORS[type_of(left)][0], len(places)]
            return shuffled
        case Allocate():
            return "value"
    own: Type = getattr(expr, "type", data_model().word)
    return own
