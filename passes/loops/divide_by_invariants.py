"""Divide by something that a loop does not change with a multiplication, as if it were a constant.

                               before:  m, s = the reciprocal of d, and its scale
    loop:  q = x / d    =>     loop:    p = sext x * m
                                        q = trunc (p >> s) - trunc (p >> 63)

With l the least number for which |d| <= 2**l, s is 31 + l and m is 2**s / d, moved one away from
zero (Granlund and Montgomery). The product needs a 64-bit machine.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.targets import data_model
from passes.analysis.loops.counting import CountedLoop
from passes.editing.edits import with_body
from passes.editing.emitting import Code
from passes.editing.loop_optimization import loop_optimization

LEAST_ROUNDS = 16  # The reciprocal takes a division itself.


@loop_optimization()
def divide_by_invariants(loop: CountedLoop) -> list[b.Block] | None:
    if data_model().word != "i64" or not loop.limit:
        return None
    blocks = []
    for block in loop.blocks:
        code = Code()
        for stmt in block.body:
            match stmt:
                case b.Assign(dest, b.Binary("div" | "rem" as op, x, b.Var(_, "i32") as d)) if (
                    loop.is_outside(d) and loop.runs_every_round(block.label)
                ):
                    result = quotient(x, *reciprocal(d, loop.setup), code)
                    if op == "rem":
                        result = code.op("sub", x, code.op("mul", result, d))
                    code.append(b.Assign(dest, result, at=stmt.at))
                case _:
                    code.append(stmt)
        blocks.append(with_body(block, code))
    if blocks == loop.blocks or loop.is_shorter_than(LEAST_ROUNDS):
        return None
    return loop.restarted(loop.starts, blocks)


def reciprocal(divisor: b.Atom, code: Code) -> tuple[b.Atom, b.Atom]:
    # A zero must not trap here: the loop may leave before it divides.
    nonzero = code.atom(b.Select("eq", divisor, b.Int(0, "i32"), b.Int(1, "i32"), divisor))
    wide = code.convert("sext", "i64", nonzero)
    sign = code.op("or", code.op("sar", wide, 63), 1)
    # 2 * |d| - 1 has l + 1 bits, which a float's exponent counts.
    odd = code.op("add", code.op("mul", code.op("mul", wide, sign), 2), -1)
    bits = code.convert("bits", "i64", code.convert("itof", "f64", odd))
    scale = code.op("add", code.op("shr", bits, 52), 31 - 1023)
    return code.op("add", code.op("div", code.op("shl", b.Int(1, "i64"), scale), wide), sign), scale


def quotient(x: b.Atom, factor: b.Atom, scale: b.Atom, code: Code) -> b.Atom:
    product = code.op("mul", code.convert("sext", "i64", x), factor)
    toward_zero = code.op("sub", code.op("sar", product, scale), code.op("sar", product, 63))
    return code.convert("trunc", "i32", toward_zero)
