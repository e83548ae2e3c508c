"""Forms: the immutable nodes of every program.

    class If(Expr):
        test: Expr
        then: Expr
        otherwise: Expr

A form is a pyrsistent `PClass` that is built by position, taken apart by `match`, and copied with
changes by `set`. A `Sequence` field is stored as a `PVector` and a `Mapping` field as a `PMap`,
whatever the constructor was given. Equality ignores the source position, `at`.

A list pattern does not match pyrsistent's C vector: write `match list(call.args)`, not
`case Call(_, [first])`. A module that declares forms needs `from __future__ import annotations`.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from pyrsistent import PClass, field, pmap, pvector
from typing_extensions import Self, dataclass_transform

from languages.kit.context import here

VECTOR: Any = type(pvector())
MAP: Any = type(pmap())
REQUIRED: Any = object()
T = TypeVar("T")
F = TypeVar("F", bound="Form")


class Position(NamedTuple):
    line: int
    column: int
    file: str = ""  # Empty for the file being compiled; else a header's path.


class Field(NamedTuple):
    name: str
    annotation: str
    default: Any
    keyword_only: bool


class Option(NamedTuple):
    default: Any
    kw_only: bool


def option(*, default: Any, kw_only: bool) -> Any:
    """Declares a field that is given by name, so that a subclass's fields can come first."""
    return Option(default, kw_only)


if TYPE_CHECKING:
    PClassMeta = type
else:
    PClassMeta = type(PClass)


class FormMeta(PClassMeta):
    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> FormMeta:
        fields = {each.name: each for each in getattr(bases[0], "declared", ())}
        for key, annotation in namespace.get("__annotations__", {}).items():
            if not annotation.startswith("ClassVar"):
                default = namespace.get(key, REQUIRED)
                given = default if isinstance(default, Option) else Option(default, False)
                fields[key] = Field(key, annotation, *given)
                namespace[key] = field()
        declared = tuple(sorted(fields.values(), key=lambda each: each.keyword_only))
        namespace["declared"] = declared
        namespace["field_names"] = tuple(each.name for each in declared if each.name != "at")
        namespace["__match_args__"] = tuple(each.name for each in declared if not each.keyword_only)
        namespace["__new__"] = first_construction
        return super().__new__(cls, name, bases, namespace)


def first_construction(cls: Any, /, *values: Any, **named: Any) -> Any:
    """Methods are generated when first needed, so that unused forms cost nothing at start-up."""
    generate_methods(cls)
    return cls(*values, **named)


METHODS = """
def __new__(cls, {parameters}):
    self = allocate(Draft)
    {assignments}
    self.at = at or here.at
    self.__class__ = cls
    return self
def set(self, *, {optional}):
    return __new__(Form, {updated})
def __eq__(self, other):
    return self is other or (other.__class__ is Form and {same})
def __hash__(self):
    return hash((Form, {hashed}))
"""


def generate_methods(cls: Any) -> None:
    """Give a form straight-line methods: `PClass`'s general ones are twenty times slower."""
    fields: tuple[Field, ...] = cls.declared
    content = [each for each in fields if each.name != "at"]
    parameters = [
        each.name if each.default is REQUIRED else f"{each.name}=defaults[{each.name!r}]"
        for each in fields
    ]
    parameters.insert(len(cls.__match_args__), "*")
    # Comparing bits keeps 0.0 apart from -0.0, and makes a NaN equal to itself.
    keys = [f"bits(#.{f.name})" if f.annotation == "float" else f"#.{f.name}" for f in content]
    source = METHODS.format(
        parameters=", ".join(parameters),
        assignments="; ".join(f"self.{each.name} = {frozen(each)}" for each in content),
        optional=", ".join(f"{each.name}=KEEP" for each in fields),
        updated=", ".join(
            f"{f.name}=self.{f.name} if {f.name} is KEEP else {f.name}" for f in fields
        ),
        same=" and ".join(f"{k.replace('#', 'self')} == {k.replace('#', 'other')}" for k in keys)
        or "1",
        hashed=", ".join(key.replace("#", "self") for key in keys),
    )
    # A form is filled in as a `Draft`, which allows assignment, and frozen by changing its class.
    writable = {
        "__slots__": (),
        "__setattr__": object.__setattr__,
        "__delattr__": object.__delattr__,
    }
    scope: dict[str, Any] = {
        "Form": cls,
        "Draft": type.__new__(FormMeta, cls.__name__, (cls,), writable),
        "defaults": {each.name: frozen_default(each) for each in fields},
        "allocate": object.__new__,
        "bits": struct.Struct("d").pack,
        "KEEP": REQUIRED,
        "VECTOR": VECTOR,
        "MAP": MAP,
        "here": here,
        "pvector": pvector,
        "pmap": pmap,
    }
    exec(source, scope)
    cls.__new__ = staticmethod(scope["__new__"])
    cls.set, cls.__eq__, cls.__hash__ = scope["set"], scope["__eq__"], scope["__hash__"]


def frozen(field: Field) -> str:
    """The expression that stores a field, turning lists and dicts into persistent ones."""
    name = field.name
    for prefix, kind, freeze in (("Sequence[", "VECTOR", "pvector"), ("Mapping[", "MAP", "pmap")):
        if field.annotation.startswith(prefix):
            return f"{name} if {name}.__class__ is {kind} or {name} is None else {freeze}({name})"
    return name


def frozen_default(field: Field) -> Any:
    return pvector() if field.default == () else field.default


@dataclass_transform(frozen_default=True, field_specifiers=(option,))
class Record:
    """Shows type checkers a frozen dataclass, and has room for what `remembered` works out."""

    __slots__ = ("__dict__",)


class Form(PClass, Record, metaclass=FormMeta):
    at: Position | None = option(default=None, kw_only=True)

    declared: ClassVar[tuple[Field, ...]]
    field_names: ClassVar[tuple[str, ...]]

    if TYPE_CHECKING:

        def set(self, **changes: Any) -> Self: ...

    else:

        def __setattr__(self, name: str, value: object) -> None:
            raise AttributeError(f"forms are immutable: use .set({name}=...) to make a copy")

        def __ne__(self, other: object) -> bool:
            return not self == other

        def __reduce__(self) -> tuple[Any, ...]:
            return restore, (type(self), [getattr(self, each.name) for each in self.declared])

    def __repr__(self) -> str:
        parts = []
        for name, _, default, by_name in self.declared:
            value = getattr(self, name)
            shown = repr(list(value) if type(value) is VECTOR else value)
            if default is REQUIRED:
                parts.append(shown)
            elif not by_name and value != (pvector() if default == () else default):
                parts.append(f"{name}={shown}")
        return f"{type(self).__name__}({', '.join(parts)})"


def restore(cls: type[Form], values: list[Any]) -> Form:
    return cls(**{each.name: value for each, value in zip(cls.declared, values, strict=True)})


class Program(Form):
    """The root of a program. A pass need not fill these in: they are carried over for it."""

    target: str = option(default="", kw_only=True)
    cpu: str = option(default="", kw_only=True)  # Optional instruction sets, such as "avx2".
    counter: int = option(default=0, kw_only=True)  # The number in the last fresh name.


def remember(form: F, analysis: Callable[[F], T], answer: T) -> None:
    """Spare a `remembered` analysis its work, on a form whose answer is already known."""
    form.__dict__[f"{analysis.__module__}.{analysis.__qualname__}"] = answer


def remembered(analysis: Callable[[F], T]) -> Callable[[F], T]:
    """Work something out once for each form. Callers must not change what they get.

    Forms never change and passes share the ones that they keep, so the answer lasts across passes.
    """
    key = f"{analysis.__module__}.{analysis.__qualname__}"

    @wraps(analysis)
    def recall(form: F) -> T:
        memory = form.__dict__
        if key not in memory:
            memory[key] = analysis(form)
        return memory[key]  # type: ignore[no-any-return]

    return recall
