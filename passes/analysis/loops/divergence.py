"""A divergent inner loop: it only computes, and runs for as long as its own values say.

    for (x = 0; x < width; x++)
        for (z = 0, i = 0; i < most && norm(z) <= 4; i++) z = z * z + start(x);

Its iterations do no harm, so they may be run ahead for later iterations of the outer loop, if what
those will give it can be foreseen.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from languages.analysis.graph import Loop, reachable
from languages.blocks import forms as b
from languages.blocks.operands import atoms, jumps, reads
from languages.blocks.types import type_of
from passes.analysis.flow.effects import is_speculable, may_be_unset
from passes.analysis.loops.counting import CountedLoop
from passes.analysis.loops.formulas import Formula
from passes.analysis.loops.nests import Guard, entered_once, guards_of
from passes.analysis.loops.vector_costs import fits_in_lanes, has_vector_form
from passes.analysis.memory.speculation import possibly_unset

MOST_FORESEEN = 32  # Variables.


class Divergence(NamedTuple):
    """An iteration runs the `code`, and goes on if all the `tests` go their way.

    Of the inner loop's parameters, the `state` is what those need, or what is no counter. The
    `limits` are the counts that end the loop in all lanes alike.
    """

    outer: CountedLoop
    inner: CountedLoop
    guards: list[Guard]
    code: list[b.Assign]
    tests: list[Guard]
    state: list[b.Var]
    limits: list[Formula]

    @property
    def operands(self) -> list[b.Atom]:
        """What the code, the tests and the next iteration read."""
        tested = [atom for branch, _ in self.tests for atom in (branch.left, branch.right)]
        passed = [self.inner.nexts[param] for param in self.state]
        return [*[atom for stmt in self.code for atom in atoms(stmt.value)], *tested, *passed]

    @property
    def inputs(self) -> list[b.Atom]:
        """What each lane takes from the outer loop."""
        guarded = [atom for branch, _ in self.guards for atom in (branch.left, branch.right)]
        starts = [self.inner.starts[param] for param in self.state]
        given = [*filter(self.inner.is_invariant, self.operands), *guarded, *starts]
        return list(dict.fromkeys(given))


def as_divergence(outer: CountedLoop, child: Loop) -> Divergence | None:
    inner = entered_once(outer, child)
    if not inner or not outer.count or not all(map(only_computes, inner.statements)):
        return None
    if (guards := guards_of(inner, outer)) is None or any(x.params for x in inner.blocks[1:]):
        return None
    tests, limits = [], []
    for end in [block.end for block in inner.blocks if type(block.end) is b.Branch]:
        onward, *others = [jump for jump in jumps(end) if jump.label in child.blocks]
        if others:
            return None
        count = inner.count_by(end, onward)
        if count and (repeats := outer.recurrence(count.repeats)) and repeats.is_fixed:
            limits.append(repeats.first)
        else:
            tests.append((end, onward))
    if not tests:
        return None
    code, state = needed_by(tests, inner)
    found = Divergence(outer, inner, guards, code, tests, state, limits)
    is_vector = all(fits_in_lanes(type_of(atom)) for atom in (*found.operands, *found.inputs))
    is_vector = is_vector and all(has_vector_form(stmt.value) for stmt in code)
    return found if is_vector and can_foresee(found.inputs, outer) else None


def only_computes(stmt: b.Stmt) -> bool:
    return type(stmt) is b.Assign and is_speculable(stmt) and not may_be_unset(stmt.value)


def needed_by(tests: list[Guard], inner: CountedLoop) -> tuple[list[b.Assign], list[b.Var]]:
    assignments = [stmt for stmt in inner.statements if type(stmt) is b.Assign]
    sources = {stmt.dest.name: reads(stmt) for stmt in assignments}
    sources |= {param.name: reads(arg) for param, arg in inner.nexts.items()}
    wanted = [param.name for param in inner.params if not inner.recurrence(param)]
    wanted += [name for branch, _ in tests for name in reads(branch.left) + reads(branch.right)]
    needed = reachable(wanted, defaultdict(list, sources))
    code = [stmt for stmt in assignments if stmt.dest.name in needed]
    return code, [param for param in inner.params if param.name in needed]


def can_foresee(inputs: list[b.Atom], outer: CountedLoop) -> bool:
    """They come by harmless arithmetic from invariants, and from parameters that do so too."""
    waiting, seen = list(inputs), set[b.Var]()
    while waiting:
        if type(atom := waiting.pop()) is not b.Var or atom in seen:
            continue
        seen.add(atom)
        if atom.name in possibly_unset(outer.function) or len(seen) > MOST_FORESEEN:
            return False
        if atom in outer.nexts:
            waiting.append(outer.nexts[atom])
        elif not outer.is_invariant(atom):
            if not (made := outer.definition(atom)) or not only_computes(b.Assign(atom, made)):
                return False
            waiting += atoms(made)
    return True
