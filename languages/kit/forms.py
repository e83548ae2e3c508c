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

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from pyrsistent import PClass, field, pvector
from typing_extensions import Self, dataclass_transform

from languages.kit.methods import MAP, METHODS, REQUIRED, VECTOR, Field

__all__ = [
    "MAP",
    "REQUIRED",
    "VECTOR",
    "Form",
    "Position",
    "Program",
    "option",
    "remember",
    "remembered",
]

T = TypeVar("T")
F = TypeVar("F", bound="Form")
ANY_VALUE: Any = field()  # What a field may hold is for each language to say, not pyrsistent.


class Position(NamedTuple):
    line: int
    column: int
    file: str = ""  # Empty for the file being compiled; else a header's path.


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
    """Makes a field, with a slot of its own, of each annotation in a form's class."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> FormMeta:
        fields = {each.name: each for each in getattr(bases[0], "declared", ())}
        slots = list(namespace.get("__slots__", ()))
        for key, annotation in namespace.get("__annotations__", {}).items():
            if not annotation.startswith("ClassVar"):
                default = namespace.pop(key, REQUIRED)
                given = default if isinstance(default, Option) else Option(default, False)
                fields[key] = Field(key, annotation, *given)
                slots.append(key)
        declared = tuple(sorted(fields.values(), key=lambda each: each.keyword_only))
        namespace |= METHODS | {
            "declared": declared,
            "field_names": tuple(each.name for each in declared if each.name != "at"),
            "__match_args__": tuple(each.name for each in declared if not each.keyword_only),
            "__slots__": slots,
            "_pclass_fields": dict.fromkeys(fields, ANY_VALUE),
        }
        # `PClass`'s own metaclass would repeat every inherited slot, in each of a million forms.
        return type.__new__(cls, name, bases, namespace)


@dataclass_transform(frozen_default=True, field_specifiers=(option,))
class Record:
    """Shows type checkers a frozen dataclass."""

    __slots__ = ()
    answers: dict[Any, Any] | None  # What each `remembered` analysis has worked out.


class Form(PClass, Record, metaclass=FormMeta):
    __slots__ = ("answers",)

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


set_answers = vars(Form)["answers"].__set__  # The one slot that changes.


def remember(form: F, analysis: Callable[[F], T], answer: T) -> None:
    """Spare a `remembered` analysis its work, on a form whose answer is already known."""
    if form.answers is None:
        set_answers(form, {analysis: answer})
    else:
        form.answers[analysis] = answer


def remembered(analysis: Callable[[F], T]) -> Callable[[F], T]:
    """Work something out once for each form. Callers must not change what they get.

    Forms never change and passes share the ones that they keep, so the answer lasts across passes.
    """

    @wraps(analysis)
    def recall(form: F) -> T:
        answers = form.answers
        if answers is None:
            set_answers(form, answers := {})
        elif recall in answers:
            return answers[recall]  # type: ignore[no-any-return]
        answer = answers[recall] = analysis(form)
        return answer

    return recall
