"""The lab's programs, as its source files and its IR files spell them."""

from __future__ import annotations

from languages.kit import Form
from languages.lab import forms as f


def show_source(form: Form) -> str:
    match form:
        case f.Listing(statements):
            return "".join([show_source(each) + "\n" for each in statements])
        case f.Declare(variable):
            return f"int {variable.name};"
        case f.Assign(dest, value):
            return f"{dest.name} = {show_source(value)};"
        case f.Return(value):
            return f"return {show_source(value)};"
        case f.Chain(first, links):
            operands = [nested(each, form) for each in (first, *[link.operand for link in links])]
            signs = ["", *[f" {link.sign} " for link in links]]
            return "".join([sign + text for sign, text in zip(signs, operands, strict=True)])
        case f.Link(sign, operand):
            return f"{sign} {show_source(operand)}"
    return show_ir(form)


def nested(operand: f.Expr, chain: f.Chain) -> str:
    text = show_source(operand)
    binds_tighter = not isinstance(operand, f.Chain) or (is_sum(chain) and not is_sum(operand))
    return text if binds_tighter else f"({text})"


def is_sum(chain: f.Chain) -> bool:
    return not chain.links or chain.links[0].sign in "+-"


def show_ir(form: Form) -> str:
    match form:
        case f.Listing(statements):
            return "".join([show_ir(each) + "\n" for each in statements])
        case f.Assign(dest, value):
            return f"(MOV, {dest.name}, {show_ir(value)})"
        case f.Compute(op, dest, left, right):
            return f"({op}, {dest.name}, {show_ir(left)}, {show_ir(right)})"
        case f.Return(value):
            return f"(RET, , {show_ir(value)})"
        case f.Name(name):
            return name
        case f.Number(value):
            return str(value)
    return repr(form)
