"""The forms of the lab's source language, and of its three-address IR."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from languages.kit import Form, Program

# Only a bare expression can divide.
Sign = Literal["+", "-", "*", "/", "%"]
Mnemonic = Literal["ADD", "SUB", "MUL", "DIV", "REM"]
MNEMONICS: dict[Sign, Mnemonic] = {"+": "ADD", "-": "SUB", "*": "MUL", "/": "DIV", "%": "REM"}


class Expr(Form):
    pass


class Atom(Expr):
    pass


class Name(Atom):
    """A variable. In the IR it may also be a temporary, such as `$0`."""

    name: str


class Number(Atom):
    value: int


class Link(Form):
    sign: Sign
    operand: Expr


class Chain(Expr):
    """Operators of one precedence, applied from left to right."""

    first: Expr
    links: Sequence[Link]


class Stmt(Form):
    pass


class Declare(Stmt):
    variable: Name


class Assign(Stmt):
    dest: Name
    value: Expr


class Compute(Stmt):
    """`(ADD, dest, left, right)` and its kin."""

    op: Mnemonic
    dest: Name
    left: Atom
    right: Atom


class Return(Stmt):
    """The first one ends the program, and gives its result."""

    value: Expr


class Listing(Program):
    statements: Sequence[Stmt]
