"""Leave to the runtime only the comparisons that must look inside a tuple.

                                          if x == y goto done(true) else goto differ
    same = call @egg_equal(x, y)    =>    differ:  if x & 7 == 1 goto inside else goto done(false)
                                          inside:  goto done(call @egg_equal(x, y))
                                          done(same):

This serves functions that are used on numbers and on tuples alike, whose types say "either".
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.builder import Statements, temporary
from languages.egg.values import EQUAL, TAG_MASK, TUPLE_TAG
from languages.kit import fresh, here
from passes.analysis.flow.calls import call_sites, callee_name
from passes.analysis.tags.inference import Inference, Point, inferred
from passes.analysis.tags.tuples import FALSE, TRUE, egg_optimization
from passes.editing.edits import with_blocks
from passes.editing.optimization import with_functions


@egg_optimization
def shortcut_equality(unit: b.Unit) -> b.Unit:
    return with_functions(unit, [shortcut_in(function, unit) for function in unit.functions])


def shortcut_in(function: b.Function, unit: b.Unit) -> b.Function:
    if EQUAL not in map(callee_name, call_sites(function)):
        return function
    types, blocks = inferred(unit), []
    for block in function.blocks:
        rest, start = block, 0
        for index, point in enumerate(types.points[function.name, block.label]):
            call = point.form
            if type(call) is b.Call and call.dest and (operand := mixed(types, point, call)):
                here.at = call.at
                done = fresh("compared")
                blocks += ladder(rest.set(body=block.body[start:index]), call, operand, done)
                rest, start = block.set(label=done, params=[call.dest]), index + 1
        blocks.append(rest.set(body=block.body[start:]) if start else block)
    return with_blocks(function, blocks)


def mixed(types: Inference, point: Point, call: b.Call) -> b.Atom | None:
    """An operand of an `==` that is not always a tuple."""
    operands = call.args if callee_name(call) == EQUAL else []
    return next((x for x in operands if types.at(point, x) & ~types.cases.tuples), None)


def ladder(before: b.Block, call: b.Call, operand: b.Atom, done: str) -> list[b.Block]:
    answer, code = temporary("value", "same"), Statements()
    inside = b.Block(fresh("inside"), [call.set(dest=answer)], b.Jump(done, [answer]), cold=True)
    tag = code.let(b.Binary("and", operand, b.Int(TAG_MASK, "i32")))
    exits = b.Jump(inside.label), b.Jump(done, [FALSE])
    differ = b.Block(fresh("differ"), code, b.Branch("eq", tag, b.Int(TUPLE_TAG, "i32"), *exits))
    left, right = call.args
    first = b.Branch("eq", left, right, b.Jump(done, [TRUE]), b.Jump(differ.label))
    return [before.set(end=first), differ, inside]
