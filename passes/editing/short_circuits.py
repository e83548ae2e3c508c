"""One branch for a chain of tests on flags, as a search that backtracks makes at each step.

    if (!column[c] && !rising[r + c] && !falling[r - c])
    =>  if ((column[c] | rising[r + c] | falling[r - c]) == 0)

Each test alone is hard to predict, while all together seldom hold. The later loads are now made in
any case, so are kept inside their arrays. This is branch combining (Mahlke and others, 1995).
"""

from __future__ import annotations

from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import jumps, reads
from languages.blocks.types import SIZE, type_of
from languages.kit import here
from passes.analysis.flow.definitions import assigned_in, in_order
from passes.analysis.flow.effects import access, calls_in, is_speculable, with_address
from passes.analysis.memory.accesses import Memory, memory_of
from passes.analysis.memory.addresses import place_in
from passes.analysis.memory.speculation import (
    Extent,
    harmless_address,
    possibly_unset,
    safe_objects,
)
from passes.editing.edits import with_blocks
from passes.editing.emitting import Code, integer

FEWEST_TESTS, MOST_TESTS, LONGEST_BLOCK = 3, 6, 12


class Link(NamedTuple):
    """A block of the chain, and its jump for when its test holds."""

    block: b.Block
    onward: b.Jump


def with_tests_combined(function: b.Function, unit: b.Unit) -> b.Function:
    blocks, taken = list[b.Block](), set[str]()
    for head in in_order(function):
        if head.label in taken or not tests_a_flag(head) or not is_in_search(head, function):
            continue
        for failure in jumps(head.end):
            chain = chain_from(head, failure, function)
            is_long = len(chain) >= FEWEST_TESTS
            if is_long and (block := combined(chain, failure, memory_of(function, unit))):
                blocks.append(block)
                taken.update([link.block.label for link in chain])
                break
    return with_blocks(function, blocks)


def tests_a_flag(block: b.Block) -> bool:
    match block.end:
        case b.Branch("eq" | "ne", b.Var(name, "i32"), b.Int()):
            return type(assigned_in(block).get(name)) is b.Load
    return False


def is_in_search(block: b.Block, function: b.Function) -> bool:
    """Its loop calls or has another inside. A plainer one may get vectors."""
    loop, blocks = graph(function).loop_of.get(block.label), blocks_by_label(function)
    return bool(loop and (loop.children or any(calls_in(blocks[label]) for label in loop.own)))


def chain_from(block: b.Block, failure: b.Jump, function: b.Function) -> list[Link]:
    chain: list[Link] = []
    while len(chain) < MOST_TESTS and tests_a_flag(block) and failure in jumps(block.end):
        if not (onward := next((jump for jump in jumps(block.end) if jump != failure), None)):
            break
        chain.append(Link(block, onward))
        block = blocks_by_label(function)[onward.label]
        is_own = len(graph(function).predecessors[block.label]) == 1 and not block.params
        if not is_own or block.cold or len(block.body) > LONGEST_BLOCK:
            break
    return chain


def combined(chain: list[Link], failure: b.Jump, memory: Memory) -> b.Block | None:
    head = chain[0].block
    code, here.at = Code(head.body), head.end.at
    flags = [reads(link.block.end)[0] for link in chain]  # What one of them leads to must wait.
    doubtful = possibly_unset(memory.function).union(flags)
    for stmt in [stmt for link in chain[1:] for stmt in link.block.body]:
        if not doubtful.isdisjoint(reads(stmt)):
            return None
        if type(load := access(stmt)) is b.Load and (safe := kept_inside(load, memory, code)):
            code.append(with_address(stmt, safe))
        elif is_speculable(stmt):
            code.append(stmt)
        else:
            return None
    failures: b.Atom = b.Int(0, "i32")
    for block, onward in chain:
        assert type(end := block.end) is b.Branch
        wants_equal = (end.test == "eq") == (onward is end.then)
        own = (
            code.op("xor", end.left, end.right)
            if wants_equal
            else code.let(b.Compare("eq", end.left, end.right))
        )
        failures = code.op("or", own, failures)
    return head.set(body=code, end=b.Branch("eq", failures, b.Int(0, "i32"), onward, failure))


def kept_inside(load: b.Load, memory: Memory, code: Code) -> b.Address | None:
    """As `harmless_address`, but where the array is named it takes only its subscript to limit."""
    place, size = place_in(memory.function, load), SIZE[load.kind]
    terms = dict(sorted(place.terms, key=repr))
    match safe_objects(load, memory):
        case [Extent(b.Symbol() as start, extent)] if terms.pop(start, 0) == 1 and extent >= size:
            pass
        case _:
            return harmless_address(load, memory, code)
    is_whole = all(each % size == 0 for each in (place.start, *terms.values()))
    if not is_whole or extent >= 1 << 30 or any(type_of(term) != "i32" for term in terms):
        return harmless_address(load, memory, code)
    index: b.Atom = integer(place.start // size, "i32")
    for term, factor in terms.items():
        index = code.op("add", code.op("mul", term, factor // size), index)
    if (length := extent // size).bit_count() == 1:
        index = code.op("and", index, length - 1)
    else:
        index = code.let(b.Select("ult", index, b.Int(length, "i32"), index, b.Int(0, "i32")))
    return b.Address(code.op("add", start, code.op("mul", code.subscript(index), size)))
