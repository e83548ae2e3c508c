"""Use what is known of each integer's range: settle tests, and make arithmetic cheaper.

loop(i):  if i < n goto body else done         loop(i):  if i < n goto body else done
body:     if i < 0 goto never else next   =>   body:     goto next
next:     low = i % 16                         next:     low = i & 15
          goto loop(i + 1)                               goto loop(i + 1)
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.types import INTEGERS
from languages.kit import here
from passes.analysis.conditions import Fact
from passes.analysis.definitions import definition
from passes.analysis.editing import with_blocks, with_body
from passes.analysis.emitting import Code, integer
from passes.analysis.intervals import INT32, WHOLE, Interval, exact, within
from passes.analysis.optimization import informed_optimization
from passes.analysis.ranges import Ranges, informed_ranges

NARROWING = frozenset({"div", "udiv", "rem", "urem", "and", "shr", "sar"})


@informed_optimization
def apply_ranges(function: b.Function, unit: b.Unit) -> b.Function:
    known = informed_ranges(function, unit)
    return with_blocks(function, [improve(block, known) for block in function.blocks])


def improve(block: b.Block, known: Ranges) -> b.Block:
    code, end = Code(), block.end
    for stmt in block.body:
        here.at = stmt.at
        if type(stmt) is b.Guard and decide(stmt, block.label, known):
            continue
        if type(stmt) is b.Assign and (value := cheaper(stmt, block.label, known, code)):
            stmt = stmt.set(value=value)
        code.append(stmt)
    if type(end) is b.Branch and (holds := decide(end, block.label, known)) is not None:
        end = end.then if holds else end.otherwise
    return with_body(block, code, end)


def decide(
    form: b.Guard | b.Branch | b.Select | b.Compare, label: str, known: Ranges
) -> bool | None:
    return known.decide(Fact(form.test, form.left, form.right), label)


def cheaper(stmt: b.Assign, label: str, known: Ranges, code: Code) -> b.Expr | None:
    value = stmt.value
    if type(value) is b.Select and (holds := decide(value, label, known)) is not None:
        return value.then if holds else value.otherwise
    if type(value) is b.Select and value.test in ("lt", "le", "gt", "ge"):
        return with_earlier_test(value, label, known)
    if stmt.dest.type not in INTEGERS or type(value) in (b.Load, b.Convert):
        return None
    if type(value) is b.Binary:
        if value.op not in NARROWING:
            return None
        low, high = known.of(stmt.dest)
        if low == high:
            return integer(low, stmt.dest.type)
    match value:
        case b.Binary("div" | "rem" as op, x, b.Int(divisor) as right) if divisor > 1:
            return division(op, x, right, known.at(x, label), code)
        case b.Binary("and", x, b.Int(mask)) if (interval := known.at(x, label))[0] >= 0:
            possible = (1 << interval[1].bit_length()) - 1
            if mask & possible == possible:
                return x
            is_long = mask < -128 and mask & possible < 128
            return value.set(right=integer(mask & possible, stmt.dest.type)) if is_long else None
        case b.Checked(op, x, y):
            result = exact(op, known.at(x, label), known.at(y, label), INT32)
            return b.Binary(op, x, y) if result and within(result, INT32) else None
        case b.Unary("sext8" | "sext16" as op, x):
            return x if within(known.at(x, label), WHOLE[op.replace("sext", "i")]) else None
        case b.Compare() if (holds := decide(value, label, known)) is not None:
            return b.Int(int(holds), "i32")
    return None


def with_earlier_test(select: b.Select, label: str, known: Ranges) -> b.Select | None:
    """If `x + c` cannot wrap, comparing x instead need not wait for the addition."""
    match definition(select.left, known.function), select.right:
        case b.Binary("add", b.Var(type="i32") as x, b.Int(c)), b.Int(bound):
            low, high = known.at(x, label)
            if within((low + c, high + c), INT32) and within((bound - c, bound - c), INT32):
                return select.set(left=x, right=b.Int(bound - c, "i32"))
    return None


def division(op: str, x: b.Atom, divisor: b.Int, interval: Interval, code: Code) -> b.Expr | None:
    (low, high), d = interval, divisor.value
    if low >= 0 and d.bit_count() == 1:
        return code.op("and", x, d - 1) if op == "rem" else code.op("sar", x, d.bit_length() - 1)
    if op == "rem" and within(interval, (1 - 2 * d, 2 * d - 1)):  # One subtraction is enough.
        result = x
        if high >= d:
            result = code.let(b.Select("ge", x, divisor, code.op("sub", x, d), result))
        if low <= -d:
            result = code.let(
                b.Select("le", x, divisor.set(value=-d), code.op("add", x, d), result)
            )
        return result
    return None
