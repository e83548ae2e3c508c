"""Do an even iteration and the next as one, where a subscript is half of the counter.

    goto loop(0:i64)                              ...
    loop(i):                                      pairs(half, k, left):
      h = i >> 1                                    even = @a + half
      from = @a + h                                 x = u8[even]
      x = u8[from]                        =>*       to = @b + k
      to = @b + i                                   i8[to] = x
      i8[to] = x                                    odd = @a + half
      j = i + 1                                     y = u8[odd]
      if j < n goto loop(j) else done               i8[to + 1] = y
    done: return                                    ...

Upsampling, trellises and packed nibbles have such subscripts, which have no stride. In the loop of
pairs, the half is a counter of its own, and `i & 1` is a constant. So that loop may get vectors.
"""

from __future__ import annotations

from languages.blocks import forms as b
from languages.blocks.operands import reads
from languages.blocks.types import SIZE
from passes.analysis.loops.counting import CountedLoop, accesses_in
from passes.analysis.loops.formulas import constant, exceeds
from passes.analysis.loops.reductions import depending_on
from passes.editing.fast_loops import FastLoop
from passes.editing.loop_optimization import loop_optimization
from passes.editing.unrolling import is_plain_loop, write_copies

LONGEST_BODY = 60
LEAST_ITERATIONS = 16


@loop_optimization()
def pair_iterations(loop: CountedLoop) -> list[b.Block] | None:
    body = loop.header.body
    halved = [each for stmt in body if (each := halved_subscript(stmt, loop))]
    if not halved or len(body) > LONGEST_BODY or not is_plain_loop(loop):
        return None
    counter, start = halved[0], loop.starts[halved[0]]
    if type(start) is not b.Int or start.value < 0 or start.value % 2:
        return None
    if not loop.count or loop.is_shorter_than(LEAST_ITERATIONS):
        return None
    fast = FastLoop(loop, loop.count, 2, role=None)
    half = fast.counter(start.set(value=start.value // 2), start.set(value=1), "half")

    def specialized(stmt: b.Stmt, parity: int) -> b.Stmt:
        match stmt:
            case b.Assign(value=b.Binary("sar" | "shr", x, b.Int(1))) if x == counter:
                return stmt.set(value=half)
            case b.Assign(value=b.Binary("and", x, b.Int(1) as one)) if x == counter:
                return stmt.set(value=one.set(value=parity))
        return stmt

    last = write_copies(fast, [[specialized(s, parity) for s in body] for parity in (0, 1)])
    room = (1 << 8 * SIZE[counter.type] - 1) - start.value - 1
    stays_positive = exceeds(constant(room, start.type), loop.count.repeats)
    return fast.finish(last, [stays_positive])


def halved_subscript(stmt: b.Stmt, loop: CountedLoop) -> b.Var | None:
    """A counter that goes up by one, if the statement halves it on the way to an address."""
    match stmt:
        case b.Assign(dest, b.Binary("sar" | "shr", b.Var() as x, b.Int(1))) if x in loop.params:
            values, made = loop.recurrence(x), depending_on([dest.name], loop.header.body)
            bases = [name for each in accesses_in(loop.blocks) for name in reads(each.address)]
            if values and values.step.number == 1 and not made.isdisjoint(bases):
                return x
    return None
