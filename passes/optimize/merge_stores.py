"""Where several paths end by storing to one address, store once, after they have met.

          if x < 0 goto yes else no                   if x < 0 goto yes else no
    yes:  i32[p] = 1; goto join             yes:      goto store(1)
    no:   i32[p] = x; goto join      =>     no:       goto store(x)
    join: return                            store(v): i32[p] = v; goto join
                                            join:     return

The arms are then often short and harmless enough for `convert-ifs`. This is code sinking, or tail
merging, for stores, as in LLVM's MergedLoadStoreMotion.
"""

from __future__ import annotations

from collections import defaultdict

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.types import loaded
from languages.kit import fresh, here
from passes.analysis.flow.definitions import definitions, in_order
from passes.analysis.flow.effects import in_heap, is_arithmetic, is_removable
from passes.analysis.memory.addresses import Place, as_sum, place_in
from passes.editing.addressing import write_address
from passes.editing.edits import with_blocks
from passes.editing.emitting import Code
from passes.editing.optimization import optimization


@optimization
def merge_stores(function: b.Function) -> b.Function:
    blocks, flow = dict(blocks_by_label(function)), graph(function)
    for join in in_order(function):
        sources = flow.predecessors[join.label]
        if flow.is_reentered(join.label):  # Only the latches, so that the loop keeps its shape.
            loop = flow.loop_of.get(join.label)
            sources = loop.latches if loop and loop.header == join.label else []
        groups: dict[tuple[b.Kind, Place], list[tuple[b.Block, b.Store]]] = defaultdict(list)
        for source in sources if len(sources) > 1 else ():
            if store := last_store(blocks[source]):
                place = place_in(function, store)
                groups[store.kind, place].append((blocks[source], store))
        for group in groups.values():
            if len(group) > 1:
                blocks.update({block.label: block for block in merged(group, join, function)})
    return with_blocks(function, blocks.values())


def last_store(block: b.Block) -> b.Store | None:
    """The one store in a block that loads nothing after it, calls nothing, and jumps."""
    match [stmt for stmt in block.body if not is_arithmetic(stmt)]:
        case [*earlier, b.Store(volatile=False) as store] if type(block.end) is b.Jump:
            return store if all(map(is_removable, earlier)) and not in_heap(store.address) else None
    return None


def merged(
    group: list[tuple[b.Block, b.Store]], join: b.Block, function: b.Function
) -> list[b.Block]:
    _, first = group[0]
    here.at, label, code = first.at, fresh("store"), Code()
    value = temporary(loaded(first.kind), "stored")
    address = write_address(as_sum(first.address, definitions(function)), function, code)
    code.append(b.Store(first.kind, address, value))
    params = [temporary(param.type, param.name) for param in join.params]
    blocks = [b.Block(label, code, b.Jump(join.label, params), [*params, value])]
    for block, store in group:
        assert type(block.end) is b.Jump
        end = block.end.set(label=label, args=[*block.end.args, store.value])
        blocks.append(block.set(body=[stmt for stmt in block.body if stmt is not store], end=end))
    return blocks
