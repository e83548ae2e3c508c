"""Inline a small function into itself, so that each call does the work of several levels.

    function f(n):                               ...
        if n == 0 goto done else more            m = n - 1
    more:                                        ...
        m = n - 1                        =>*     if m == 0 ...
        call @f(m)                               less = m - 1
        call @print(n)                           ...
    done: return

This is recursion unrolling (Rugina and Rinard, 2000). The calls that are left get a copy of the
base case, since in a tree of calls about half go no further.
"""

from __future__ import annotations

from typing import TypeGuard

from languages.blocks.flow import graph
from languages.blocks.forms import Block, Call, Function
from passes.analysis.flow.calls import Site, call_sites, callee_name, fits, needs_own_frame, size
from passes.analysis.flow.effects import calls_in
from passes.editing.inlining import inline_where
from passes.editing.optimization import optimization
from passes.editing.quick_paths import quick_version

LARGEST_BODY, LARGEST = 45, 120  # In statements: before, and when done.
LARGEST_WITH_LOOPS = 22  # Nested copies of a loop soon run out of the registers that calls keep.
LARGEST_BASE_CASE = 20
LEVELS = 3


@optimization
def inline_recursion(function: Function) -> Function:
    def is_own(call: Site) -> TypeGuard[Call]:
        return type(call) is Call and callee_name(call) == function.name and fits(call, function)

    def base_case(call: Site, block: Block) -> Function | None:
        if not is_own(call) or block.cold:
            return None
        return quick_version(function, call, LARGEST_BASE_CASE)

    if not any(map(is_own, call_sites(function))) or function.storage or needs_own_frame(function):
        return function
    flow = graph(function)
    keeps_registers = flow.loops and function.convention != "tail"
    result, largest = function, LARGEST_WITH_LOOPS if keeps_registers else LARGEST_BODY
    for _ in range(LEVELS if size(function) <= largest else 0):
        copies = sum(map(is_own, call_sites(result)))
        if not copies or size(result) + copies * size(function) > LARGEST:
            break
        result = inline_where(result, lambda call, _: function if is_own(call) else None)
    depths = [flow.depth(x.label) for x in function.blocks for _ in filter(is_own, calls_in(x))]
    is_tree = len(depths) > 1 or depths[0]
    return inline_where(result, base_case) if is_tree else result
