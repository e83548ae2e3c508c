"""Where many steps only move bits about and add them modulo 2, look the result up, byte by byte.

    a = x shr 1; b = a ^ 457; y = b if (x & 1) != 0 else a          ...
    c = y shr 1; d = c ^ 457; z = d if (y & 1) != 0 else c          rest = ...
    e = z shr 1; f = e ^ 457; u = f if (z & 1) != 0 else e    =>*   byte = x & 255
    g = u shr 1; h = g ^ 457; v = h if (u & 1) != 0 else g          ...
    i = v shr 1; j = i ^ 457; w = j if (v & 1) != 0 else i          r = entry ^ rest
    k = w shr 1; l = k ^ 457; r = l if (w & 1) != 0 else k          return r
    return r

Such a function is affine, so it is the exclusive or of what each byte of its operands gives alone.
A byte that is only shifted needs no table. This covers shift registers, permutations of bits and
products in GF(2**n), whatever their constants. For a CRC it is the method of Sarwate, "Computation
of Cyclic Redundancy Checks via Table Look-Up", 1988.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from languages.blocks import forms as b
from languages.blocks.operands import reads
from languages.blocks.types import SIZE
from languages.kit import here, transform
from languages.kit.shares import Reach
from languages.ssa import SSA
from languages.targets import data_model
from passes.analysis.flow.definitions import use_counts
from passes.analysis.loops.lateness import rank
from passes.analysis.loops.vector_costs import cost
from passes.analysis.memory.speculation import possibly_unset
from passes.analysis.numbers.linear_bits import Bits, BitTracer
from passes.editing.edits import with_blocks, with_body
from passes.editing.emitting import Code, integer
from passes.editing.tables import Tables, with_tables

FEWEST_SHIFTS, LARGEST_BLOCK = 4, 1000  # In a block that is worth tracing.
LEAST_COST, LEAST_GAIN = 16, 2  # In instructions; and the old cost over the new.
PART_COST = 3
MOST_TABLES = 8  # For one result, lest they crowd the cache.

Columns = list[int]  # What each bit of an operand changes in the result.


@transform(SSA, SSA, reach=Reach.SUMMARIES)
def tabulate_bits(unit: b.Unit) -> b.Unit:
    return with_tables(unit, "bits", tabulated)


def tabulated(function: b.Function, tables: Tables) -> b.Function:
    blocks = [block for block in function.blocks if is_promising(block)]
    return with_blocks(function, map(partial(looked_up, function=function, tables=tables), blocks))


def is_promising(block: b.Block) -> bool:
    if block.cold or not LEAST_COST // 2 <= len(block.body) <= LARGEST_BLOCK:
        return False
    values = [s.value for s in block.body if type(s) is b.Assign and type(s.value) is b.Binary]
    shifts = [x for x in values if x.op in ("shl", "shr", "sar") and type(x.right) is b.Int]
    # A division by a constant shifts too, but among products.
    bitwise = [x for x in values if x.op in ("and", "or", "xor")]
    return len(shifts) >= FEWEST_SHIFTS and len(bitwise) >= FEWEST_SHIFTS


def looked_up(block: b.Block, function: b.Function, tables: Tables) -> b.Block:
    results, tracer = results_in(block, function), BitTracer(function)
    steps: list[b.Assign] = []
    body: list[b.Stmt] = []
    for stmt in block.body:
        code: Sequence[b.Stmt] = [stmt]
        if type(stmt) is b.Assign and (bits := tracer.learn(stmt)):
            steps.append(stmt)
            if stmt.dest in results:
                here.at = stmt.at
                code = (
                    replacement(stmt.dest, bits, own_cost(steps, function), tracer, tables) or code
                )
                steps.pop()
                tracer.make_root(stmt.dest)
        body += code
    return with_body(block, body)


def results_in(block: b.Block, function: b.Function) -> set[b.Var]:
    """The affine variables that something else than an affine step reads."""
    tracer = BitTracer(function)
    steps = [stmt for stmt in block.body if type(stmt) is b.Assign and tracer.learn(stmt)]
    inside = Counter([name for stmt in steps for name in reads(stmt)])
    return {s.dest for s in steps if inside[s.dest.name] < use_counts(function)[s.dest.name]}


def own_cost(steps: list[b.Assign], function: b.Function) -> float:
    """Of the last step, and of the others that serve it alone."""
    *others, last = steps
    total, gone = cost(last.value), Counter(reads(last))
    for stmt in reversed(others):
        if gone.get(stmt.dest.name) == use_counts(function)[stmt.dest.name]:
            total += cost(stmt.value)
            gone.update(reads(stmt))
    return total


def replacement(
    dest: b.Var, bits: Bits, old_cost: float, tracer: BitTracer, tables: Tables
) -> Code | None:
    if old_cost < LEAST_COST:
        return None
    masks: dict[tuple[b.Var, int], int] = defaultdict(int)  # By root and distance.
    lookups: list[tuple[b.Var, int, Columns]] = []
    for root, columns in columns_by_root(bits, tracer).items():
        if root.name in possibly_unset(tracer.function):
            return None
        for first in range(0, len(columns), 8):
            own = {at: columns[at] for at in range(first, first + 8) if columns[at]}
            distances = {column.bit_length() - 1 - at for at, column in own.items()}
            if len(distances) == 1 and all(column.bit_count() == 1 for column in own.values()):
                masks[root, distances.pop()] |= sum(own.values())
            elif own:
                lookups.append((root, first, columns[first : max(own) + 1]))
    if (
        len(lookups) > MOST_TABLES
        or LEAST_GAIN * PART_COST * (len(lookups) + len(masks)) > old_cost
    ):
        return None
    code = Code()
    parts = [(root, moved(root, by, mask, dest.type, code)) for (root, by), mask in masks.items()]
    parts += [(each[0], entry(*each, dest.type, code, tables)) for each in lookups]
    total: b.Atom = integer(sum([(bit & 1) << at for at, bit in enumerate(bits)]), dest.type)
    for _, part in sorted(parts, key=lambda each: rank(each[0], tracer.function)):
        total = code.op("xor", part, total)
    return code.finish(dest, total)


def columns_by_root(bits: Bits, tracer: BitTracer) -> dict[b.Var, Columns]:
    found = {}
    for root, first in tracer.roots.items():
        width = 8 * SIZE[root.type]
        rows = [bit >> first & (1 << width) - 1 for bit in bits]
        if any(rows):
            found[root] = [
                sum([(row >> n & 1) << at for at, row in enumerate(rows)]) for n in range(width)
            ]
    return found


def moved(root: b.Var, distance: int, mask: int, type: b.Type, code: Code) -> b.Atom:
    """The root's bits, so far to the left, where the mask has them."""
    left, right = max(distance, 0), max(-distance, 0)
    shifted = code.op("shl", code.resized(code.op("shr", root, right), type), left)
    possible = (1 << 8 * SIZE[root.type]) - 1 >> right << left
    return shifted if possible % (1 << 8 * SIZE[type]) == mask else code.op("and", shifted, mask)


def entry(
    root: b.Var, first: int, columns: Columns, type: b.Type, code: Code, tables: Tables
) -> b.Atom:
    values = [0]
    for column in columns:
        values += [value ^ column for value in values]
    byte = code.op("and", code.op("shr", root, first), len(values) - 1)
    row = code.resized(byte, data_model().word)
    return code.let(tables.look_up([integer(value, type) for value in values], row), "entry")
