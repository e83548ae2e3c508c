"""Reduce a sum modulo a large constant with one subtraction, whenever that turns out to be enough.

                                   s = x + y
    s = x + y                      if s ult 2 * M goto small else large
    r = s % M        =>     small: goto join(s - M if s >= M else s)
                            large: goto join(s % M)        # cold
                          join(r):

Such a sum is nearly always one of two residues, so the branch is predicted, and the chain of
dependent instructions has no multiplication left in it.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.kit import fresh, here
from passes.analysis.flow.definitions import definition
from passes.editing.edits import with_blocks
from passes.editing.emitting import Code, integer
from passes.editing.optimization import optimization

LARGE = 1 << 24


@optimization
def guess_remainders(function: b.Function) -> b.Function:
    blocks = []
    for block in function.blocks:
        head, body = block, list[b.Stmt]()
        for stmt in () if block.cold else block.body:
            if type(stmt) is not b.Assign or not (found := modular_sum(stmt.value, function)):
                body.append(stmt)
                continue
            (x, modulus), join, here.at = found, fresh("join"), stmt.at
            small, large = quick_way(x, modulus, join), slow_way(stmt.value, join)
            ways = b.Jump(small.label), b.Jump(large.label)
            test = b.Branch("ult", x, integer(2 * modulus, "i32"), *ways)
            blocks += [head.set(body=body, end=test), small, large]
            head, body = block.set(label=join, params=[stmt.dest]), []
        if head is not block:
            blocks.append(head.set(body=body))
    return with_blocks(function, blocks)


def modular_sum(expr: b.Expr, function: b.Function) -> tuple[b.Atom, int] | None:
    """The dividend and the modulus, if the dividend is a sum and neither of its terms a product."""

    def made_by(op: str, atom: b.Atom) -> b.Binary | None:
        source = definition(atom, function)
        return source if type(source) is b.Binary and source.op == op else None

    match expr:
        case b.Binary("rem", x, b.Int(m, "i32")) if LARGE <= m < 1 << 30 and m.bit_count() > 1:
            total = made_by("add", x)
            if total and not made_by("mul", total.left) and not made_by("mul", total.right):
                return x, m
    return None


def slow_way(remainder: b.Expr, join: str) -> b.Block:
    code = Code()
    result = code.let(remainder)
    return b.Block(fresh("large"), code, b.Jump(join, [result]), cold=True)


def quick_way(x: b.Atom, modulus: int, join: str) -> b.Block:
    code = Code()
    result = code.let(b.Select("ge", x, integer(modulus, "i32"), code.op("sub", x, modulus), x))
    return b.Block(fresh("small"), code, b.Jump(join, [result]))
