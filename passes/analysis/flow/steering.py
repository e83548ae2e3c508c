"""A guess at which parameters steer a function, so that it would gain much from knowing them."""

from __future__ import annotations

from collections import Counter

from languages.blocks import forms as b
from languages.blocks.arithmetic import DIVISIONS
from languages.blocks.flow import graph
from languages.blocks.intrinsics import called
from languages.blocks.operands import contents, reads
from passes.analysis.flow.calls import CallGraph
from passes.analysis.flow.definitions import in_order
from passes.analysis.flow.effects import is_arithmetic
from passes.analysis.memory.storage import BLOCK_FUNCTIONS

STRIDED = 4  # So many subscripts that are made of one parameter alone, as in `d[3 * step]`.


def steering_parameters(calls: CallGraph) -> dict[str, set[int]]:
    """For each private function, their positions."""
    found: dict[str, set[int]] = {}
    for name in [name for group in calls.groups for name in group if name in calls.private]:
        function, found[name] = calls.functions[name], set()
        has_work = bool(graph(function).loops) or name in calls.recursive
        origin = {param.name: position for position, param in enumerate(function.params)}
        strides = Counter[int]()
        for stmt in [stmt for block in in_order(function) for stmt in contents(block)]:
            if origin.keys().isdisjoint(names := reads(stmt)):
                continue
            if type(stmt) is b.Assign and is_arithmetic(stmt) and len(names) == 1:
                origin[stmt.dest.name] = origin[names[0]]
            operands = deciding_operands(stmt) if has_work or type(stmt) is b.Call else []
            if type(stmt) is b.Assign and is_subscript(stmt.value):
                strides.update([origin[name] for name in names if name in origin])
            if type(stmt) is b.Call:  # A wrapper is steered by what it hands on.
                operands += [stmt.callee, *[stmt.args[n] for n in found.get(called(stmt), ())]]
            steered = [x.name for x in operands if type(x) is b.Var and x.name in origin]
            found[name].update([origin[each] for each in steered])
        found[name].update([position for position, count in strides.items() if count >= STRIDED])
    return found


def is_subscript(value: b.Expr) -> bool:
    return type(value) is b.Convert and value.subscript


def deciding_operands(stmt: b.Stmt | b.End) -> list[b.Atom]:
    """Flags, divisors, and the sizes of copies. A loop's bound is not worth a copy of the loop."""
    match stmt:
        case b.Branch("eq" | "ne" | "clear" | "any", flag, b.Int()):
            return [flag]
        case b.Assign(_, b.Binary(op, _, divisor)) if op in DIVISIONS:
            return [divisor]
        case b.Call(args=args) if called(stmt) in BLOCK_FUNCTIONS:
            return list(args[2:])
    return []
