"""Inline a small function into itself, so that each call does the work of several levels.

function f(n):                         function f(n):
    if n < 2 return n           =>         if n < 2 return n
    ... call @f(n - 1) ...                 ... (n - 1 if n - 1 < 2 else ... call @f(n - 2) ...) ...
"""

from __future__ import annotations

from languages.blocks.forms import Block, Call, Function
from passes.analysis.flow.calls import Site, call_sites, callee_name, fits, size
from passes.editing.inlining import inline_where
from passes.editing.optimization import optimization

LARGEST_BODY, LARGEST = 45, 120  # In statements: before, and when done.
LEVELS = 3


@optimization
def inline_recursion(function: Function) -> Function:
    def choose(call: Site, block: Block | None = None) -> Function | None:
        is_own = type(call) is Call and callee_name(call) == function.name and fits(call, function)
        return function if is_own and not function.storage else None

    result = function
    for _ in range(LEVELS):
        copies = sum(1 for call in call_sites(result) if choose(call))
        if (
            not copies
            or size(function) > LARGEST_BODY
            or size(result) + copies * size(function) > LARGEST
        ):
            break
        result = inline_where(result, choose)
    return result
