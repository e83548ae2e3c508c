"""The forms of Egg-Eater's languages, in the order in which they come into use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from languages.kit import Form, Program

Type = Literal["number", "boolean", "tuple"]

# A run-time error goes by its key phrase.
Error = Literal[
    "expected a number",
    "expected a boolean",
    "overflow",
    "expected tuple",
    "expected number",
    "index too small",
    "index too large",
]


class Expr(Form):
    pass


class Atom(Expr):
    """An expression that takes no work to evaluate."""


class Num(Atom):
    value: int


class Bool(Atom):
    value: bool


class Var(Atom):
    name: str


class Binding(Form):
    name: str
    value: Expr


class Let(Expr):
    """Each binding is visible in the later ones, and in the body."""

    bindings: Sequence[Binding]
    body: Expr


class Unary(Expr):
    op: Literal["add1", "sub1"]
    operand: Expr


class Arithmetic(Expr):
    op: Literal["+", "-", "*"]
    left: Expr
    right: Expr


class Compare(Expr):
    op: Literal["<", ">"]
    left: Expr
    right: Expr


class Equal(Expr):
    """`==`, which takes any two values and looks inside tuples."""

    left: Expr
    right: Expr


class Is(Expr):
    """`isnum`, `isbool` or `istuple`."""

    type: Type
    operand: Expr


class If(Expr):
    test: Expr
    then: Expr
    otherwise: Expr


class Print(Expr):
    operand: Expr


class Call(Expr):
    name: str
    args: Sequence[Expr]


class Tuple(Expr):
    elements: Sequence[Expr]


class Index(Expr):
    tuple: Expr
    index: Expr


class Def(Form):
    name: str
    params: Sequence[Var]
    body: Expr


class Module(Program):
    """It prints the value of `main`."""

    functions: Sequence[Def]
    main: Expr


# Checks, spelled out.


class Effect(Form):
    """Something done for its effect: it has no value."""


class Begin(Expr):
    effects: Sequence[Effect]
    result: Expr


class Expect(Effect):
    """Stop with `error`, unless the operand has that type."""

    type: Type
    operand: Atom
    error: Error


class InBounds(Effect):
    """Stop with "index too small" or "index too large", unless the tuple has that element."""

    tuple: Atom
    index: Atom


# Machine words.


class Word(Atom):
    """32 bits, written signed or unsigned: -1 and 0xFFFFFFFF are the same."""

    value: int


class Operation(Expr):
    """Arithmetic on words that wraps around. `>>` shifts the sign in, and `>>>` zeros."""

    op: Literal["+", "-", "*", "&", "|", "^", "<<", ">>", ">>>"]
    left: Expr
    right: Expr


class Trapping(Expr):
    """Arithmetic on signed words that stops with "overflow" where it would wrap around."""

    op: Literal["+", "-", "*"]
    left: Expr
    right: Expr


class Test(Form):
    """A comparison of signed words. It has no value: it steers a `Branch` or a `Guard`."""

    op: Literal["==", "!=", "<", "<=", ">", ">="]
    left: Expr
    right: Expr


class Branch(Expr):
    test: Test
    then: Expr
    otherwise: Expr


class Guard(Effect):
    """Stop with `error`, unless the test holds."""

    test: Test
    error: Error


# The heap.


class Reserve(Effect):
    """Make room for `size` bytes, until the next call. This may move every tuple."""

    size: int


class Allocate(Expr):
    """The heap pointer, tagged as a tuple. It then moves on, over `size` reserved bytes."""

    size: int


class Load(Expr):
    """The word at the address `base + offset + index * scale`."""

    base: Atom
    offset: int
    index: Expr | None = None
    scale: Literal[1, 2, 4] = 1


class Store(Effect):
    """Write a word at the address `base + offset`."""

    base: Atom
    offset: int
    value: Atom


# What Blocks calls each operator.
OPERATORS: Mapping[str, Any] = {
    "+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor",
    "<<": "shl", ">>": "sar", ">>>": "shr",
    "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge",
}  # fmt: skip
