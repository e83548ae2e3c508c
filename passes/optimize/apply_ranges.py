"""Use what is known of each integer's range: settle tests, and make arithmetic cheaper.

              goto loop(0)                            ...
    loop(i):  if i < n goto body else done            body:
    body:     if i < 0 goto done else more            goto more
    more:     low = i % 16                     =>     more:
              call @print(low)                        low = i & 15
              next = i + 1                            ...
              goto loop(next)
    done:     return

This is value range propagation (Harrison, 1977; Patterson, 1995). `analysis/numbers/ranges` finds
the ranges.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.types import INTEGERS, type_of
from languages.kit import here
from passes.analysis.flow.conditions import Fact
from passes.analysis.flow.definitions import definition
from passes.analysis.numbers.intervals import INT32, WHOLE, exact, within
from passes.analysis.numbers.ranges import Ranges, informed_ranges
from passes.editing.edits import with_blocks, with_body
from passes.editing.emitting import Code, integer
from passes.editing.optimization import informed_optimization

NARROWING = frozenset({"div", "udiv", "rem", "urem", "and", "shr", "sar"})


@informed_optimization
def apply_ranges(function: b.Function, unit: b.Unit) -> b.Function:
    known = informed_ranges(function, unit)
    weak = {each.name for each in unit.weak}
    blocks = [with_null_test_settled(improve(block, known), weak) for block in function.blocks]
    return with_blocks(function, blocks)


def with_null_test_settled(block: b.Block, weak: set[str]) -> b.Block:
    """Only a weak symbol's address may be null."""
    match block.end:
        case b.Branch("eq" | "ne" as test, b.Symbol(name, 0) | b.Slot(name, 0), b.Int(0), yes, no):
            return block if name in weak else block.set(end=yes if test == "ne" else no)
    return block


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
    if type(value) is b.Convert and value.op == "utof" and known.at(value.operand, label)[0] >= 0:
        return value.set(op="itof")
    if stmt.dest.type not in INTEGERS or type(value) in (b.Load, b.Convert):
        return None
    if type(value) is b.Binary:
        if value.op == "or":
            return as_flip(value, label, known)
        if value.op not in NARROWING:
            return None
        low, high = known.of(stmt.dest)
        if low == high:
            return integer(low, stmt.dest.type)
    match value:
        case b.Binary("div" | "rem" as op, x, b.Int(divisor)) if divisor > 1:
            return division(op, x, divisor, label, known, code)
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


def as_flip(value: b.Binary, label: str, known: Ranges) -> b.Expr | None:
    """Setting bits that are clear is flipping them, which joins a flip just before it."""
    match definition(value.left, known.function), value.right:
        case b.Binary("xor", x, b.Int(flipped)), b.Int(added):
            low, high = known.at(value.left, label)
            if low >= 0 and not added & (1 << high.bit_length()) - 1:
                return b.Binary("xor", x, value.right.set(value=flipped ^ added))
    return None


def division(op: str, x: b.Atom, d: int, label: str, known: Ranges, code: Code) -> b.Expr | None:
    low, high = known.at(x, label)
    if d.bit_count() == 1 and (low >= 0 or is_multiple(x, d, label, known)):
        return code.op("and", x, d - 1) if op == "rem" else code.op("sar", x, d.bit_length() - 1)
    if op == "div" or not within((low, high), (1 - 2 * d, 2 * d - 1)):
        return None
    result = x  # One step of d is enough.
    if high >= d:
        left, right = at_least(x, d, label, known)
        result = code.let(b.Select("ge", left, right, code.op("sub", x, d), result))
    if low <= -d:
        bound = integer(-d, type_of(x))
        result = code.let(b.Select("le", x, bound, code.op("add", x, d), result))
    return result


def is_multiple(x: b.Atom, power: int, label: str, known: Ranges) -> bool:
    facts = known.facts(x, label, ()) if type(x) is b.Var else []
    masks = [f.right.value for f in facts if f.test == "clear" and type(f.right) is b.Int]
    return any(mask & (power - 1) == power - 1 for mask in masks)


def at_least(x: b.Atom, bound: int, label: str, known: Ranges) -> tuple[b.Atom, b.Atom]:
    """Operands for `x >= bound`. If x is `y + c` and cannot wrap, the test need not wait for it."""
    match definition(x, known.function):
        case b.Binary("add", b.Var(type="i32") as y, b.Int(c)) if c > 0:
            if known.at(y, label)[1] + c <= INT32[1]:
                return y, b.Int(bound - c, "i32")
    return x, integer(bound, type_of(x))
