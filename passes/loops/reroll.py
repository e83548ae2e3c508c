"""Loop rerolling: undo the unrolling that a programmer did by hand, so that vectors can be used.

    goto loop(@a)                                 ...
    loop(p):                                      single(done):
      x = f64[p]; u = x * k; f64[p] = u             ...
      y = f64[p + 8]; v = y * k           =>*       x1 = f64[cell]
      f64[p + 8] = v                                u1 = x1 * k
      q = p + 16                                    f64[cell] = u1
      if q != @a+800 goto loop(q) else out          ...
    out: return

The body is cut after each store. Every part must be like the first, but for its addresses, which
are an equal share of the stride further on. The new loop then does the same things in the same
order, so it needs no test of dependences. LLVM's LoopReroll did this.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.operands import map_atoms, reads, written
from languages.blocks.types import SIZE
from languages.kit import fresh
from languages.targets import data_model
from passes.analysis.flow.effects import access, is_speculable, with_address
from passes.analysis.loops.counting import CountedLoop, accesses_in
from passes.analysis.loops.formulas import formula
from passes.analysis.loops.vector_costs import vector_bytes
from passes.analysis.loops.walks import Walk, exact_walk
from passes.editing.cloning import rename_statements
from passes.editing.expander import Expander
from passes.editing.loop_edits import as_remainder, from_the_start, setup_block
from passes.editing.loop_optimization import loop_optimization

LARGEST_BODY = 120


@loop_optimization()
def reroll(loop: CountedLoop) -> list[b.Block] | None:
    if loop.size > LARGEST_BODY or loop.header.role or not vector_bytes():
        return None
    if any(type(block.end) is not b.Jump or block.end.args for block in loop.blocks[:-1]):
        return None
    copies = sum([type(stmt) is b.Store for stmt in loop.statements])
    if copies < 2 or not all(access(s) or is_speculable(s) for s in loop.statements):
        return None
    if not loop.count or not all(map(loop.recurrence, [*loop.params, *loop.escaping])):
        return None
    walks = {id(each): exact_walk(loop, each) for each in accesses_in(loop.blocks)}
    if not all(walk and is_adjacent(walk, copies) for walk in walks.values()):
        return None
    parts = cut_after_stores(loop.statements)
    outlines = [outline(part, number, walks, loop) for number, part in enumerate(parts)]
    if not outlines[0] or outlines.count(outlines[0]) < copies:
        return None
    return rolled_up(loop, parts[0], copies, walks)


def is_adjacent(walk: Walk, copies: int) -> bool:
    """Rolled up, it goes from one cell to the next."""
    return walk.stride.number == copies * walk.size and not walk.access.volatile


def cut_after_stores(body: Sequence[b.Stmt]) -> list[list[b.Stmt]]:
    """Each store, with those statements since the last that go into its value."""
    parts: list[list[b.Stmt]] = []
    needed: set[str] = set()
    for stmt in reversed(body):
        if type(stmt) is b.Store:
            parts.append([stmt])
            needed = set(reads(stmt.value))
        elif (dest := written(stmt)) and dest.name in needed:
            parts[-1].insert(0, stmt)
            needed.update(() if access(stmt) else reads(stmt))
    return parts[::-1]


def outline(part: list[b.Stmt], number: int, walks: Any, loop: CountedLoop) -> list[Any] | None:
    """What parts must have in common. None if it uses something of the loop's from another."""
    names: dict[b.Atom, b.Atom] = {}
    strangers, found = [], list[Any]()

    def anonymous(atom: b.Atom) -> b.Atom:
        strangers.extend([] if atom in names or loop.is_invariant(atom) else [atom])
        return names.get(atom, atom)

    for stmt in part:
        assert isinstance(stmt, b.Assign | b.Store)
        if reached := access(stmt):
            start = walks[id(reached)].first - number * SIZE[reached.kind]
            found.append((reached.kind, reached.address.zone, start))
        if type(stmt.value) is not b.Load:
            found.append(map_atoms(stmt.value, anonymous))
        if type(stmt) is b.Assign:
            names[stmt.dest] = b.Var(str(len(names)), stmt.dest.type)
    return None if strangers else found


def rolled_up(loop: CountedLoop, part: list[b.Stmt], copies: int, walks: Any) -> list[b.Block]:
    """The old loop stays, for when its counter would leap over its bound."""
    count, word = loop.count, data_model().word
    assert count and loop.latch_exit
    setup, body, after = Expander(), Expander(), Expander()
    single, leave, general, done = *map(fresh, ("single", "leave", "general")), temporary(word)
    for original, stmt in zip(part, rename_statements(part, {}), strict=True):
        if reached := access(original):
            first = formula(setup.value(walks[id(reached)].first))
            cell = body.value(first + formula(done) * SIZE[reached.kind])
            stmt = with_address(stmt, b.Address(cell, zone=reached.address.zone))
        body.append(stmt)
    total = setup.value((count.repeats.resized(word) + 1) * copies)
    more = body.op("add", done, 1)
    latch = b.Branch("ne", more, total, b.Jump(single, [more]), b.Jump(leave))
    for var in loop.escaping:
        values = loop.recurrence(var)
        assert values
        after.append(b.Assign(var, after.value(values.after(count.repeats))))
    rolled = b.Jump(single, [b.Int(0, word)])
    entry, tests = setup.checking(count.exactness, rolled, from_the_start(loop, general))
    return [
        setup_block(loop, setup, entry),
        *tests,
        b.Block(single, body, latch, [done]),
        b.Block(leave, after, loop.latch_exit),
        *as_remainder(loop.blocks, general),
    ]
