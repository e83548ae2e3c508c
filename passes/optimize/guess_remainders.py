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
from passes.analysis.definitions import definition
from passes.analysis.editing import with_blocks
from passes.analysis.emitting import Code, integer
from passes.analysis.optimization import optimization

LARGE = 1 << 24


@optimization
def guess_remainders(function: b.Function) -> b.Function:
    blocks = []
    for block in function.blocks:
        head, body = block, list[b.Stmt]()
        for stmt in () if block.cold else block.body:
            match stmt:
                case b.Assign(dest, b.Binary("rem", x, b.Int(m, "i32")) as slow) if is_likely(
                    x, m, function
                ):
                    here.at, join = stmt.at, fresh("join")
                    small, rare = quick_way(x, m, join), slow_way(slow, join)
                    ways = b.Jump(small.label), b.Jump(rare.label)
                    test = b.Branch("ult", x, integer(2 * m, "i32"), *ways)
                    blocks += [head.set(body=body, end=test), small, rare]
                    head, body = block.set(label=join, params=[dest]), []
                case _:
                    body.append(stmt)
        if head is not block:
            blocks.append(head.set(body=body))
    return with_blocks(function, blocks)


def is_likely(x: b.Atom, modulus: int, function: b.Function) -> bool:
    match definition(x, function):
        case b.Binary("add", left, right) if (
            LARGE <= modulus <= 1 << 30 and modulus.bit_count() > 1
        ):
            return all(
                getattr(definition(each, function), "op", "") != "mul" for each in (left, right)
            )
    return False


def slow_way(remainder: b.Expr, join: str) -> b.Block:
    code = Code()
    result = code.let(remainder)
    return b.Block(fresh("large"), code, b.Jump(join, [result]), cold=True)


def quick_way(x: b.Atom, modulus: int, join: str) -> b.Block:
    code = Code()
    result = code.let(b.Select("ge", x, integer(modulus, "i32"), code.op("sub", x, modulus), x))
    return b.Block(fresh("small"), code, b.Jump(join, [result]))
