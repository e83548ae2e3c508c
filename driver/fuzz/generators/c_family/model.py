"""What the generator knows about the types, variables and functions that it has written."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Scalar:
    name: str
    floating: bool = False


@dataclass(frozen=True)
class Array:
    """An array, or a `pointer` to at least `length` elements."""

    element: Type
    length: int
    pointer: bool = False


@dataclass(frozen=True)
class Record:
    name: str  # With its keyword: "struct s1".
    fields: tuple[tuple[str, Type], ...]

    @property
    def is_union(self) -> bool:
        return self.name.startswith("union")


Type = Scalar | Array | Record
INT, FLOAT = Scalar("int"), Scalar("float", floating=True)


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    writable: bool = True
    shared: bool = False  # Whether a caller could see a write to it.
    span: range | None = None  # The values that it can have, if they are known.


@dataclass(frozen=True)
class Function:
    name: str
    params: tuple[Variable, ...]
    result: Type | None
    pure: bool  # It may read anything, but writes only its own variables and prints nothing.
    cost: int = 0  # At most about this many statements run in a call.


def is_integer(type: Type) -> bool:
    return isinstance(type, Scalar) and not type.floating


def is_floating(type: Type) -> bool:
    return isinstance(type, Scalar) and type.floating


def is_scalar(type: Type) -> bool:
    return isinstance(type, Scalar)


def parts(type: Type, *, in_unions: bool = True) -> list[Type]:
    """This type, and those of its elements and members at any depth."""
    match type:
        case Array(element):
            return [type, *parts(element, in_unions=in_unions)]
        case Record(_, fields) if in_unions or not type.is_union:
            inner = [parts(field, in_unions=in_unions) for _, field in fields]
            return [type, *(part for each in inner for part in each)]
    return [type]


def scalars_in(type: Type) -> int:
    match type:
        case Array(element, length):
            return length * scalars_in(element)
        case Record(_, fields):
            return sum(scalars_in(field) for _, field in fields)
    return 1
