"""The part of a function that answers at once, as a function that calls it for all the rest.

    function walk(node):                          function walk(node):
        if node == 0 goto stop else more              if node == 0 goto stop else slow
    stop: return                          =>      stop: return
    more: ...                                     slow: call @walk(node); return

Inlining that is partial inlining (Muth and Debray, "Partial Inlining", 1997). The call starts from
the top again, so nothing before it may have had an effect.
"""

from __future__ import annotations

from itertools import takewhile

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.flow import blocks_by_label, graph
from languages.blocks.operands import jumps, map_jumps, written
from languages.kit import fresh, remembered
from passes.analysis.flow.effects import acts, calls_in, is_check, is_removable

MOST_TESTS = 3
LONGEST_PATH = 30  # In statements, for all the quick blocks.


def quick_version(function: b.Function, call: b.Call, most: float) -> b.Function | None:
    """With at most so many statements. The `call` is the model for the one that it makes."""
    tests, endings = quick_blocks(function)
    if not tests or sum([len(block.body) + 1 for block in (*tests, *endings)]) > most:
        return None
    result, slow = temporary(call.dest.type) if call.dest else None, b.Jump(fresh("slow"))
    again = call.set(dest=result, args=function.params)
    blocks = [each for block in tests for each in leaving_for(slow, block, tests, endings)]
    return function.set(blocks=[*blocks, *endings, b.Block(slow.label, [again], b.Return(result))])


def leaving_for(
    slow: b.Jump, block: b.Block, tests: list[b.Block], endings: list[b.Block]
) -> list[b.Block]:
    """A block that tests, with its effects put off until it has chosen a quick way."""
    quick = {each.label for each in (*tests, *endings)}
    harmless, effects = parted(block)
    later = []

    def onward(jump: b.Jump) -> b.Jump:
        if jump.label not in quick or (effects and jump.label not in labels_of(endings)):
            return slow
        if not effects:
            return jump
        later.append(b.Block(fresh("quick"), effects, jump))
        return b.Jump(later[-1].label)

    return [block.set(body=harmless, end=map_jumps(block.end, onward)), *later]


def labels_of(blocks: list[b.Block]) -> list[str]:
    return [block.label for block in blocks]


@remembered
def quick_blocks(function: b.Function) -> tuple[list[b.Block], list[b.Block]]:
    """The blocks that test, of which the entry is first; and those that are sure to return."""
    blocks, flow = blocks_by_label(function), graph(function)
    tests: dict[str, b.Block] = {}
    endings: dict[str, b.Block] = {}

    def is_plain(block: b.Block) -> bool:
        return not (calls_in(block) or block.cold or flow.is_reentered(block.label))

    def ending_from(label: str) -> dict[str, b.Block] | None:
        found, waiting, room = dict[str, b.Block](), [label], LONGEST_PATH
        while waiting:
            block = blocks[waiting.pop()]
            found[block.label] = block
            if (room := room - len(block.body) - 1) < 0 or not is_plain(block):
                return None
            waiting += [each for each in flow.successors[block.label] if each not in found]
        return found

    def is_quick(block: b.Block, tests_left: int) -> bool:
        """Enter it, and what follows it, if it may lead to a quick return."""
        if not tests_left or not is_plain(block) or not can_test_first(block):
            return False
        ways = [jump.label for jump in jumps(block.end)]
        found = [each for label in ways if (each := ending_from(label))]
        if len(found) == len(ways):
            return False
        for each in found:
            endings.update(each)
        others = [] if parted(block)[1] else [blocks[x] for x in ways if x not in endings]
        further = [is_quick(other, tests_left - 1) for other in others]
        if found or any(further):
            tests[block.label] = block
        return block.label in tests

    if function.storage or not is_quick(function.blocks[0], MOST_TESTS):
        return [], []
    testing = [block for label, block in reversed(tests.items()) if label not in endings]
    return testing, list(endings.values())


def can_test_first(block: b.Block) -> bool:
    """It ends in a test that needs nothing from its first effect on."""
    if type(end := block.end) is not b.Branch:
        return False
    return {end.left, end.right}.isdisjoint(map(written, parted(block)[1]))


def parted(block: b.Block) -> tuple[list[b.Stmt], list[b.Stmt]]:
    """The statements that may be run twice, and those from the first that may not."""
    harmless = list(takewhile(is_repeatable, block.body))
    return harmless, list(block.body)[len(harmless) :]


def is_repeatable(stmt: b.Stmt) -> bool:
    return (is_removable(stmt) or is_check(stmt)) and not acts(stmt)
