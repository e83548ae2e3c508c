"""Spell out the run-time checks, so that each operation can trust its operands.

                    check t is tuple else "expected tuple";
    t[i]     =>     check i is number else "expected number";
                    check t[i] is in bounds;
                    t[i]

Overflow is not among them: it shows only once the arithmetic is done.
"""

from languages.egg import Anf, Checked
from languages.egg.forms import (
    Arithmetic,
    Atom,
    Begin,
    Compare,
    Effect,
    Error,
    Expect,
    Expr,
    If,
    InBounds,
    Index,
    Num,
    Unary,
)
from languages.kit import children, rewrite


@rewrite(Anf, Checked)
def insert_checks(expr: Unary | Arithmetic | Compare | If | Index) -> Expr:
    checks: list[Effect]
    match expr:
        case Unary() | Arithmetic() | Compare():
            checks = numbers(children(expr), "expected a number")
        case If(Atom() as test):
            checks = [Expect("boolean", test, "expected a boolean")]
        case Index(Atom() as whole, Atom() as index):
            checks = [
                Expect("tuple", whole, "expected tuple"),
                *numbers([index], "expected number"),
                InBounds(whole, index),
            ]
    return Begin(checks, expr) if checks else expr


def numbers(operands: list[Atom], error: Error) -> list[Effect]:
    return [Expect("number", each, error) for each in operands if not isinstance(each, Num)]
