"""Work out what a loop that only computes would come to, and run just its last round.

    loop(i, s):  t = s + i                            i = n - 1
                 j = i + 1                     =>     s = i * (i - 1) / 2
                 if j < n goto loop(j, t)             t = s + i

Whatever goes round needs a formula: a counter, a sum of something that has a step, such a sum
modulo a constant, or repeated shifting. A loop whose results nobody uses goes the same way.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.types import type_of
from languages.kit import fresh
from languages.targets import data_model
from passes.analysis.flow.effects import is_removable
from passes.analysis.loops.counting import CountedLoop
from passes.editing.checks import Check, checking
from passes.editing.emitting import integer, resized
from passes.editing.fast_loops import is_finished
from passes.editing.loop_optimization import loop_optimization


@loop_optimization(times=3)
def close_forms(loop: CountedLoop) -> list[b.Block] | None:
    if not all(map(is_removable, loop.statements)) or not loop.exit or not loop.limit:
        return None
    if is_finished(loop) or not loop.is_acyclic:
        return None
    checks: list[Check] = []
    finals = []
    for param, arg in zip(loop.params, loop.back.args, strict=True):
        if (final := final_value(loop, param, arg, checks)) is None:
            return None
        finals.append(final)
    label = fresh("rest")
    entry, tests = checking(checks, b.Jump(label, finals), b.Jump(label, loop.starts))
    if checks or not loop.is_exact:  # The loop stays, for what the formulas do not cover.
        return [loop.entered(entry), *tests, *loop.relabelled(label)]
    return loop.restarted(finals, loop.with_latch(end=loop.exit))


def final_value(loop: CountedLoop, param: b.Var, arg: b.Atom, checks: list[Check]) -> b.Atom | None:
    """What a parameter is in the last round."""
    code, start, count = loop.setup, loop.first(param), loop.repeats
    if loop.step(param):
        return loop.after(param, count, code)
    if loop.is_outside(arg) and param.type in ("i32", "i64"):
        return code.atom(b.Select("eq", count, integer(0, type_of(count)), start, arg))
    if param.type != "i32" or type_of(count) != "i32":
        return None
    if terms := added_terms(loop, arg, param):
        return summed(loop, start, terms)
    match loop.definition(arg):
        case b.Binary("shl" | "shr" | "sar" as op, x, b.Int(bits)) if x == param and 0 < bits < 32:
            return shifted(loop, op, start, bits)
        case b.Binary("mul" | "div" as op, x, b.Int(factor)) if x == param and factor > 1:
            if factor.bit_count() > 1:
                return None
            if op == "mul":
                return shifted(loop, "shl", start, factor.bit_length() - 1)
            sign = code.op("sar", start, 31)  # Division shifts the magnitude.
            magnitude = code.op("sub", code.op("xor", start, sign), sign)
            smaller = shifted(loop, "shr", magnitude, factor.bit_length() - 1)
            return code.op("sub", code.op("xor", smaller, sign), sign)
        case b.Binary("rem", whole, b.Int(modulus)) if modulus > 0 and data_model().word == "i64":
            if amount := loop.growth(whole, param):
                # While nothing is negative or overflows, reducing once is as good as each time.
                checks.append(Check("ult", start, b.Int(modulus, "i32")))
                checks.append(Check("ule", amount, b.Int(2**31 - modulus, "i32")))
                first, times, each = (resized(x, "i64", code) for x in (start, count, amount))
                total = code.op("add", first, code.op("mul", times, each))
                return code.convert("trunc", "i32", code.op("urem", total, modulus))
    return None


def added_terms(loop: CountedLoop, atom: b.Atom, param: b.Var) -> list[tuple[str, b.Atom]] | None:
    """What is added to a parameter and taken from it to make `atom`, if each has a step."""
    if atom == param:
        return []
    match loop.definition(atom):
        case b.Binary("add" | "sub" as op, left, right):
            if op == "add" and loop.step(left):
                left, right = right, left
            if loop.step(right) and (terms := added_terms(loop, left, param)) is not None:
                return [*terms, (op, right)]
    return None


def summed(loop: CountedLoop, total: b.Atom, terms: list[tuple[str, b.Atom]]) -> b.Atom:
    """`total`, with an arithmetic series added or taken away for each term."""
    code, count = loop.setup, loop.repeats
    # count * (count - 1) / 2, with whichever factor is even halved, so that nothing is lost.
    half, odd = code.op("shr", count, 1), code.op("or", code.op("add", count, -1), 1)
    pairs = code.op("mul", half, odd)
    for op, term in terms:
        step = loop.step(term)
        assert step
        flat, rise = code.op("mul", count, loop.first(term)), code.op("mul", pairs, step)
        total = code.op(op, total, code.op("add", flat, rise))
    return total


def shifted(loop: CountedLoop, op: str, start: b.Atom, bits: int) -> b.Atom:
    """`start`, shifted by `bits` for each repeat."""
    code, most = loop.setup, b.Int(31 // bits, "i32")
    times = code.atom(b.Select("ule", loop.repeats, most, loop.repeats, most))
    result = code.op(op, start, code.op("mul", times, bits))
    spent = code.op("sar", start, 31) if op == "sar" else b.Int(0, "i32")
    return code.atom(b.Select("ule", loop.repeats, most, result, spent))
