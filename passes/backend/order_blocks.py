"""Put the blocks in a line, so that most jumps become falling into the next block.

test:                       test:
    cmpl $0, %eax               cmpl $0, %eax
    jg body                     jle done
    jmp done         =>     body:
done: ...                       ...
body: ...                   done:

A block comes after those that lead to it, a loop stays in one piece, and cold blocks go last.

This is block placement (Pettis and Hansen, Profile Guided Code Positioning, 1990), on guesses in
place of a profile.
"""

from __future__ import annotations

import heapq

from languages.analysis.graph import Graph
from languages.kit import rewrite
from languages.machine import Ordered, Reached
from languages.machine.flow import destination, graph, redirect
from languages.machine.forms import BasicBlock, Instr, Procedure
from languages.machine.operands import map_blocks
from languages.machine.tables import is_table
from languages.targets import target_record


@rewrite(Reached, Ordered)
def order_blocks(procedure: Procedure) -> Procedure:
    procedure = without_detours(procedure)
    blocks, order = {block.label: block for block in procedure.blocks}, layout(procedure)
    # The padding before a loop is run on the way in, so only an innermost loop repays it.
    headers = {loop.header for loop in graph(procedure).loops if not loop.children}
    headers = {label for label in headers if not is_table(blocks[label])}
    return procedure.set(
        blocks=[
            blocks[label].set(
                body=falling_into(following, blocks[label], graph(procedure)),
                aligned=label in headers,
            )
            for label, following in zip(order, [*order[1:], ""], strict=True)
        ]
    )


def without_detours(procedure: Procedure) -> Procedure:
    """Go straight to where a block that only jumps would send us."""
    assert procedure.frame is not None
    blocks, onward = {block.label: block for block in procedure.blocks}, dict[str, str]()
    for label in reversed(graph(procedure).order):
        body = blocks[label].body
        to = destination(body[0]) if body[0].op == target_record().jump else None
        if to and label not in procedure.frame.opened_in:
            onward[label] = onward.get(to, to)
    if not onward:
        return procedure
    return map_blocks(procedure, lambda block: [redirect(instr, onward) for instr in block.body])


def layout(procedure: Procedure) -> list[str]:
    flow, cold = graph(procedure), {block.label for block in procedure.blocks if block.cold}
    for label in flow.order[1:]:
        if all(p in cold or flow.rank[p] >= flow.rank[label] for p in flow.predecessors[label]):
            cold.add(label)
    cold.discard(flow.entry)
    waits_for = {
        label: sum(
            flow.rank[p] < flow.rank[label] and p not in cold for p in flow.predecessors[label]
        )
        for label in flow.order
    }
    unlikely = {block.label for block in procedure.blocks if block.odds < 1}
    headers = {loop.header for loop in flow.loops}
    order: list[str] = []
    ready = [(0, 0, 0, flow.entry)]  # Deepest in loops first, then most recently readied.
    while ready:
        order.append(label := heapq.heappop(ready)[-1])
        successors = flow.successors[label][:: -1 if label in unlikely else 1]
        for number, successor in enumerate(successors):
            waits_for[successor] -= 1
            if waits_for[successor] == 0 and successor not in cold:
                depth = flow.depth(successor) - (successor in headers)  # A loop is entered last.
                heapq.heappush(ready, (-depth, -len(order), number, successor))
    return order + [label for label in flow.order if label in cold]


def falling_into(following: str, block: BasicBlock, flow: Graph) -> list[Instr]:
    target, body = target_record(), list(block.body)
    if body[-1].op != target.jump:
        return body
    if destination(body[-1]) == following:
        return body[:-1]
    if len(body) == 1 or not (opposite := target.opcodes[body[-2].op].opposite):
        return body
    *before, branch, jump = body
    turned = branch.set(op=opposite, args=[jump.args[0], *branch.args[1:]])
    if destination(branch) == following:
        return [*before, turned]
    # Where neither way falls through, the way round a loop should take one instruction.
    loop = flow.loop_of.get(block.label)
    if loop and destination(jump) == loop.header and destination(branch):
        return [*before, turned, jump.set(args=branch.args[:1])]
    return body
