"""Changed copies of blocks and functions. Each is the original itself if nothing differs."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from operator import is_

from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.forms import Assign, Atom, Block, End, Function, Int, Jump, Stmt, Var
from languages.blocks.operands import map_jumps, substitute, successors, written
from languages.kit import here
from languages.kit.forms import remember
from passes.analysis.flow.definitions import defined_in, in_order, read_in


def with_body(block: Block, body: Sequence[Stmt], end: End | None = None) -> Block:
    old, end = block.body, end or block.end
    if len(body) != len(old) or (body and not all(map(is_, body, old))):
        return block.set(body=body, end=end)
    return block if end is block.end else block.set(end=end)


def with_blocks(function: Function, changed: Iterable[Block]) -> Function:
    """Replace blocks by label, add those whose labels are new, and drop the unreachable."""
    old = blocks_by_label(function)
    new = {block.label: block for block in changed if block is not old.get(block.label)}
    if not new:
        return function
    flow, redirected = graph(function), {}
    for label, block in new.items():
        if (targets := successors(block.end)) != flow.successors.get(label):
            redirected[label] = targets
    if redirected:
        flow = type(flow)({**flow.successors, **redirected})
        if len(flow.order) < len(flow.successors):
            flow.successors = {label: flow.successors[label] for label in flow.order}
    blocks = [new.get(label) or old[label] for label in flow.order]
    result = function.set(blocks=blocks)
    remember(result, in_order, blocks)
    remember(result, graph, flow)  # Most edits keep the graph, with its dominators and loops.
    return result


def map_statements(function: Function, change: Callable[[Stmt], Sequence[Stmt] | None]) -> Function:
    """Replace each statement by the list that `change` gives for it, unless that is None."""
    blocks = []
    for block in in_order(function):
        body: list[Stmt] = []
        for stmt in block.body:
            here.at = stmt.at
            replacement = change(stmt)
            if replacement is None:
                body.append(stmt)
            else:
                body += replacement
        blocks.append(with_body(block, body))
    return with_blocks(function, blocks)


def substitute_block(block: Block, values: Mapping[str, Atom]) -> Block:
    if values.keys().isdisjoint(read_in(block)):
        return block
    body = [substitute(stmt, values) for stmt in block.body]
    return block.set(body=body, end=substitute(block.end, values))


def substitute_all(function: Function, values: Mapping[str, Atom]) -> Function:
    """Replace the uses of variables. Their definitions stay."""
    if not values:
        return function
    return with_blocks(function, [substitute_block(block, values) for block in function.blocks])


def with_variables(function: Function, new: Mapping[str, Atom]) -> Function:
    """Replace variables by others, where they are defined as well as where they are used."""

    def redefined(stmt: Stmt) -> Stmt:
        dest = written(stmt)
        return stmt.set(dest=new[dest.name]) if dest and dest.name in new else stmt

    blocks = []
    for block in function.blocks:
        is_defining = any(var.name in new for var in defined_in(block))
        block = substitute_block(block, new)
        if is_defining:
            params = [new.get(param.name, param) for param in block.params]
            block = block.set(params=params, body=[redefined(stmt) for stmt in block.body])
        blocks.append(block)
    result = function.set(params=[new.get(p.name, p) for p in function.params], blocks=blocks)
    remember(result, graph, graph(function))
    return result


def stand_in(var: Var, atom: Atom) -> Atom | None:
    """An atom that equals `var`, fit to replace it everywhere; or None.

    A plain integer variable cannot replace a tagged value, as the collector would lose sight of it.
    """
    if type(atom) is Int:
        return atom if atom.type == var.type else Int(atom.value, var.type)
    return None if var.type == "value" and getattr(atom, "type", None) != "value" else atom


def bind(params: Sequence[Var], args: Sequence[Atom], values: dict[str, Atom]) -> list[Stmt]:
    """Enter each argument in `values` as its parameter's stand-in. Returns copies for the rest."""
    copies: list[Stmt] = []
    for param, arg in zip(params, args, strict=True):
        if (atom := stand_in(param, arg)) is not None:
            values[param.name] = atom
        else:
            copies.append(Assign(param, arg))
    return copies


def retarget(block: Block, labels: Mapping[str, str]) -> Block:
    """The block with its jumps to those labels sent elsewhere, with the same arguments."""
    end = map_jumps(block.end, lambda j: j.set(label=labels[j.label]) if j.label in labels else j)
    return block if end is block.end else block.set(end=end)


def redirect(block: Block, old: Jump, new: Jump) -> Block:
    return block.set(end=map_jumps(block.end, lambda jump: new if jump is old else jump))


def without_parameters(function: Function, dropped: Container[str]) -> Function:
    """Remove block parameters, and the arguments that jumps pass for them."""
    kept = {
        block.label: [index for index, p in enumerate(block.params) if p.name not in dropped]
        for block in function.blocks
        if block.params and any(param.name in dropped for param in block.params)
    }
    if not kept:
        return function

    def shorten(jump: Jump) -> Jump:
        if jump.label not in kept:
            return jump
        return jump.set(args=[jump.args[index] for index in kept[jump.label]])

    blocks = []
    for block in function.blocks:
        if block.label in kept:
            block = block.set(params=[block.params[index] for index in kept[block.label]])
        is_shortened = not kept.keys().isdisjoint(successors(block.end))
        blocks.append(block.set(end=map_jumps(block.end, shorten)) if is_shortened else block)
    return with_blocks(function, blocks)


def passing(block: Block, label: str, args: Sequence[Atom]) -> Block:
    """The block with more arguments on its jumps to `label`."""
    end = map_jumps(block.end, lambda j: j.set(args=[*j.args, *args]) if j.label == label else j)
    return block.set(end=end)
