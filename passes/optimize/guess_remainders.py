"""Reduce a sum modulo a number with one subtraction, whenever that turns out to be enough.

                                       sum = x + y
                                       less = sum - 65521
    sum = x + y                        guess = less if sum >= 65521 else sum
    r = sum % 65521      =>            if guess ult 65521 goto join(guess) else large
    return r                       large {cold}:
                                       exact = sum % 65521
                                       goto join(exact)
                                   join(r): return r

Such a sum is nearly always one of two residues, so the branch is predicted, and the chain of
dependent instructions has no multiplication or division left in it. This is value specialization
(Calder, Feller and Eustace, 1997), on a guess instead of a profile.

A sum that is split into a digit and a carry is guessed not to be negative. Then the next digit need
not wait while the carry is rounded toward zero.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.operands import reads
from languages.blocks.types import type_of
from languages.kit import fresh, here
from passes.analysis.flow.definitions import definition
from passes.analysis.memory.speculation import possibly_unset
from passes.editing.carries import carries_in, with_carries_first
from passes.editing.edits import with_blocks
from passes.editing.emitting import Code, integer
from passes.editing.optimization import optimization

LARGE = 1 << 10  # A smaller constant is as likely to pick a digit, or a case, from any number.


@optimization
def guess_remainders(function: b.Function) -> b.Function:
    blocks = []
    for block in function.blocks:
        head, code = block, Code()
        carries = {} if block.cold else carries_in(block, function)
        carried = {carry.dest for carry in carries.values()}
        for stmt in () if block.cold else with_carries_first(block, carries):
            if type(stmt) is b.Assign and stmt.dest in carried:
                join, here.at = fresh("join"), stmt.at
                test, ways = by_sign(stmt.value, join)
            elif type(stmt) is b.Assign and (found := modular_sum(stmt.value, function)):
                join, here.at = fresh("join"), stmt.at
                ways = [apart(stmt.value, "large", join).set(cold=True)]
                guess, bound = subtracted_once(*found, code)
                test = b.Branch("ult", guess, bound, b.Jump(join, [guess]), b.Jump(ways[0].label))
            else:
                code.append(stmt)
                continue
            blocks += [head.set(body=code, end=test), *ways]
            head, code = block.set(label=join, params=[stmt.dest]), Code()
        if head is not block:
            blocks.append(head.set(body=code))
    return with_blocks(function, blocks)


def modular_sum(expr: b.Expr, function: b.Function) -> tuple[b.Atom, b.Atom] | None:
    """The dividend and the modulus, if the dividend is a sum and none of its terms a product."""

    def is_product(atom: b.Atom, depth: int = 3) -> bool:
        match definition(atom, function):
            case b.Binary("add", x, y) if depth:
                return is_product(x, depth - 1) or is_product(y, depth - 1)
            case made:
                return getattr(made, "op", None) == "mul"

    def is_raised(atom: b.Atom) -> bool:
        """As the left operand is in `x + modulus - y`."""
        made = definition(atom, function)
        if type(made) is not b.Binary or made.op != "add":
            return False
        return modulus in (made.left, made.right) and not is_product(atom)

    if type(expr) is not b.Binary or expr.op != "rem" or type_of(expr) not in ("i32", "i64"):
        return None
    modulus = expr.right
    if type(modulus) is b.Int and (modulus.value < LARGE or modulus.value.bit_count() == 1):
        return None
    if not possibly_unset(function).isdisjoint(reads(expr)):
        return None  # It may have been speculated, and nothing may branch on what is unset.
    match definition(expr.left, function):
        case b.Binary("add") if not is_product(expr.left):
            return expr.left, modulus
        case b.Binary("sub", raised, y) if is_raised(raised) and not is_product(y):
            return expr.left, modulus
        case b.Binary("mul", _, b.Int(2)):
            return expr.left, modulus
    return None


def subtracted_once(total: b.Atom, modulus: b.Atom, code: Code) -> tuple[b.Atom, b.Atom]:
    """The guess, and the bound that it must be under. None is, if the modulus is negative."""
    none = integer(0, type_of(modulus))
    guess = code.let(b.Select("ge", total, modulus, code.op("sub", total, modulus), total))
    return guess, code.atom(b.Select("lt", modulus, none, none, modulus))


def apart(division: b.Expr, hint: str, join: str) -> b.Block:
    code = Code()
    result = code.let(division)
    return b.Block(fresh(hint), code, b.Jump(join, [result]))


def by_sign(quotient: b.Expr, join: str) -> tuple[b.Branch, list[b.Block]]:
    """The same division on two ways. On the first, `divide-by-constants` will know the sign."""
    assert type(quotient) is b.Binary
    ways = [apart(quotient, "natural", join), apart(quotient, "negative", join).set(cold=True)]
    zero = integer(0, type_of(quotient))
    return b.Branch("ge", quotient.left, zero, *[b.Jump(way.label) for way in ways]), ways
