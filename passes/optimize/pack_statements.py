"""Straight-line vectorization: do like statements on adjacent cells as one, a lane for each.

    function f(p: i64, k: f64):                  ...
    x = f64[p]                                   ks: f64x2 = splat k
    y = f64[p + 8]                               ...
    u = x * k                                    f64x2[p] = ws
    v = y * k                            =>*     return
    w = u + x
    z = v + y
    f64[p] = w
    f64[p + 8] = z

Stores to adjacent cells are the seeds, and a tree of packs grows up from their operands for as long
as the statements are alike. Trees may share packs, and then pay together. Each goes where the last
store was, so nothing in between may touch the cells. The scalars stay if anything else uses them,
and then save nothing. See Larsen and Amarasinghe, "Exploiting Superword Level Parallelism with
Multimedia Instruction Sets", 2000.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Sequence
from typing import Any

from languages.analysis.sets import DisjointSets
from languages.blocks import forms as b
from languages.blocks.operands import atoms
from languages.blocks.types import FLOATS, SIZE, VECTOR_OF, VECTORS
from languages.kit import here
from passes.analysis.loops.counting import accesses_in
from passes.analysis.loops.vector_costs import cost_of, vector_bytes
from passes.analysis.memory.accesses import memory_of
from passes.analysis.memory.neighbours import Neighbourhood
from passes.analysis.memory.packs import Forest, Stores
from passes.editing.edits import with_blocks, with_body
from passes.editing.fast_loops import Repetition
from passes.editing.optimization import informed_optimization
from passes.editing.widening import Widening

SHORTEST_STORE = 8  # In bytes.
LEAST_SAVING = 0.2
LEAST_INSTRUCTIONS_SAVED = 3  # Fewer do not make up for the risk that a load stalls.

Replacements = dict[int, Sequence[b.Stmt]]  # By position.
Kinds = Container[b.Kind]


@informed_optimization
def pack_statements(function: b.Function, unit: b.Unit) -> b.Function:
    if not vector_bytes():
        return function

    def with_packs(favoured: Kinds) -> b.Function:
        blocks = [
            packed(block, Neighbourhood(block, memory_of(function, unit)), favoured)
            for block in function.blocks
            if not (block.cold or block.role) and sum([type(s) is b.Store for s in block.body]) > 1
        ]
        return with_blocks(function, blocks)

    if (result := with_packs(())) is function:
        return function
    # A vector's load would stall on cells that were copied one by one, so copies follow suit.
    return with_packs(vectors_loaded(result) - vectors_loaded(function))


def vectors_loaded(function: b.Function) -> set[b.Kind]:
    loads = [each for each in accesses_in(function.blocks) if type(each) is b.Load]
    return {load.kind for load in loads if load.kind in VECTORS and VECTORS[load.kind][0] in FLOATS}


def packed(block: b.Block, around: Neighbourhood, favoured: Kinds) -> b.Block:
    replaced: Replacements = {}
    runs = [run for run in around.runs_of_stores() if len(run) > 1]
    for groups in related(runs, around):
        replaced |= attempt(groups, around, favoured)
    untouched = [run for run in runs if len(run) % 3 == 0 and replaced.keys().isdisjoint(run)]
    if any(len(run) > 3 for run in untouched):  # Perhaps they are points, such as `pos` and `vel`.
        points = [run[at : at + 3] for run in untouched for at in range(0, len(run), 3)]
        for groups in related(points, around):
            replaced |= attempt(groups, around, favoured)
    for run in runs:
        run = [at for at in run if at not in replaced]
        while len(run) > 1:
            tries = (attempt([run[:lanes]], around, favoured) for lanes in lane_counts(run, around))
            found = next(filter(None, tries), Replacements())
            replaced |= found
            run = run[len(found) or 1 :]
    body = [new for at, stmt in enumerate(block.body) for new in replaced.get(at, [stmt])]
    return with_body(block, body) if replaced else block


def lane_counts(run: Stores, around: Neighbourhood) -> list[int]:
    """For its first stores, greatest first."""
    size = SIZE[around.store(run[0]).kind]
    counts = [x for x in (32, 16, 8, 4, 2) if SHORTEST_STORE <= x * size <= vector_bytes()]
    return [lanes for lanes in counts if around.are_adjacent(run[:lanes], lanes)]


def related(runs: list[list[int]], around: Neighbourhood) -> list[list[Stores]]:
    """Families of groups, which may pay together where none would alone.

    They store one run, or have operands in common, which stay as scalars until all are packed.
    """
    families, groups = DisjointSets[Any](), dict[int, Stores]()
    for run in runs:
        lanes = max(lane_counts(run, around), default=0)
        for first in range(0, len(run) - lanes + 1, lanes) if lanes else ():
            groups[run[first]] = run[first : first + lanes]
            for kin in (run[0], *around.operands_of(run[first])):
                families.merge(run[first], (kin, lanes))
    found = defaultdict(list)
    for first, group in groups.items():
        found[families.find(first)].append(group)
    return [sorted(each, key=max) for each in found.values() if len(each) > 1]


def attempt(groups: list[Stores], around: Neighbourhood, favoured: Kinds) -> Replacements:
    """Vector code for these stores, if that is possible and saves enough."""
    forest, as_it_was = Forest(around, len(groups[0])), around.moved
    if all(map(forest.add, groups)) and forest.is_possible():
        pieces = written(forest)
        saving = forest.scalar_cost - cost_of([stmt for each in pieces for stmt in each], ())
        is_favoured = VECTOR_OF.get((forest.accesses[-1].kind, forest.lanes)) in favoured
        least = 0 if is_favoured else LEAST_INSTRUCTIONS_SAVED
        if saving >= max(least, LEAST_SAVING * forest.scalar_cost):
            pairs = zip(groups, pieces, strict=True)
            return {at: code if at == max(group) else () for group, code in pairs for at in group}
    around.moved = as_it_was
    return {}


def written(forest: Forest) -> list[list[b.Stmt]]:
    """The vector code that goes at each group's last store."""
    into, pieces = Repetition(size=1), list[list[b.Stmt]]()
    code = into.before = into.body
    wide = Widening(into, forest.lanes, forest.widths)
    for stmt in forest.code:
        here.at = stmt.at
        for atom in atoms(stmt):
            if type(atom) is b.Var and atom in forest.gathered and not wide.is_varying(atom):
                wide.vectors[atom.name] = wide.pack(forest.gathered[atom], code)
        if isinstance(stmt, b.Store):
            wide.store(stmt, stmt.address)
            pieces.append(code[sum(map(len, pieces)) :])
        elif mixture := forest.mixtures.get(stmt.dest.name):
            left, right = wide.vector(mixture.left), wide.vector(mixture.right)
            wide.vectors[stmt.dest.name] = code.atom(b.Shuffle(left, right, mixture.places))
        elif type(stmt.value) is b.Load:
            wide.vectors[stmt.dest.name] = wide.load(stmt.value.kind, stmt.value.address)
        else:
            wide.assign(stmt.dest, stmt.value)
    return pieces
