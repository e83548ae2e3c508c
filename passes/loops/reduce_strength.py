"""Strength reduction: step each address along with the loop, instead of computing it afresh.

    goto loop(0:i64)                          goto walk(@a)
    loop(i):                                  walk(cursor):
      row = i * 400                             i32[cursor] = 0
      p = @a + row                      =>*     next = cursor + 400
      i32[p] = 0                                if next != @a+2000 goto walk(next) else done
      j = i + 1                               done: return
      if j < 5 goto loop(j) else done
    done: return

An address qualifies if it is an induction variable, with no subscript in it that might wrap. If the
counter then serves only to end the loop, a cursor ends it instead: that is linear-function test
replacement. Addresses with the same stride share one offset if the target can add two registers in
an access. A counter's product with a variable is stepped along too, even if it is no address. See
Cooper, Simpson and Vick, "Operator Strength Reduction", 2001.
"""

from __future__ import annotations

from collections import defaultdict

from languages.blocks import forms as b
from languages.blocks.builder import temporary
from languages.blocks.operands import reads, written
from languages.blocks.types import SIZE
from languages.kit import fresh
from languages.targets import target_record
from passes.analysis.flow.definitions import use_counts
from passes.analysis.flow.effects import access, is_removable, with_address
from passes.analysis.loops.counting import LONGEST_STEP, CountedLoop, TripCount, accesses_in
from passes.analysis.loops.formulas import Formula, constant, formula
from passes.analysis.loops.induction import Recurrence
from passes.analysis.loops.walks import Access, Walk, exact_walk
from passes.editing.emitting import Code
from passes.editing.expander import Expander
from passes.editing.loop_edits import carrying, restarted
from passes.editing.loop_optimization import loop_optimization

# A cursor that seldom serves is not worth its register and its addition.
MOST_BLOCKS, MOST_BLOCKS_WITH_FEW_REGISTERS, FEW_REGISTERS = 12, 4, 7
REGISTERS_FOR_A_PRODUCT = 3  # Its value, its step, and one that is left for the rest.


@loop_optimization()
def reduce_strength(loop: CountedLoop) -> list[b.Block] | None:
    registers = len(target_record().allocatable["general"])
    has_few = registers <= FEW_REGISTERS
    is_branchy = len(loop.blocks) > (MOST_BLOCKS_WITH_FEW_REGISTERS if has_few else MOST_BLOCKS)
    if is_branchy or loop.has_calls or loop.header.role == "remainder" or loop.is_ragged:
        return None
    groups, products = walks_by_stride(loop), stepping_products(loop)
    if len(products) * REGISTERS_FOR_A_PRODUCT > registers:
        products = {}
    if not groups and not products:
        return None
    cursors, deciding = Cursors(), deciding_stride(loop, groups)
    for var, values in products.items():
        cursors.products[var] = cursors.new("product", values.first, values.step)
    for stride, walks in groups.items():
        count = loop.count if stride == deciding else None
        cursors.add(walks, stride, count)
    blocks, leaving = [], []
    for block in carrying(loop, cursors.nexts):
        body, end = [cursors.reduced(stmt) for stmt in block.body], block.end
        if block.label == loop.latch.label:
            body += cursors.stepping
            if cursors.ending and loop.latch_exit:
                back = loop.back.set(args=[*loop.back.args, *cursors.nexts.values()])
                leaving = way_out(loop, loop.latch_exit)
                out = b.Jump(leaving[0].label) if leaving else loop.latch_exit
                end = b.Branch("ne", *cursors.ending, back, out)
        blocks.append(block.set(body=body, end=end))
    starts = [*loop.starts.values(), *cursors.starts]
    return [*restarted(loop, cursors.setup, starts, blocks), *leaving]


def final_values(loop: CountedLoop) -> dict[b.Var, Formula]:
    """Of the induction variables that are used after the loop, if its count tells them."""
    if not loop.count or not loop.count.is_exact or not loop.only_exit:
        return {}
    found = {var: loop.recurrence(var) for var in loop.escaping}
    return {var: values.after(loop.count.repeats) for var, values in found.items() if values}


def way_out(loop: CountedLoop, onward: b.Jump) -> list[b.Block]:
    """A block that works those out, so that the loop need not."""
    code = Expander()
    results = [b.Assign(var, code.value(value)) for var, value in final_values(loop).items()]
    return [b.Block(fresh("leave"), [*code, *results], onward)] if results else []


def walks_by_stride(loop: CountedLoop) -> dict[Formula, list[Walk]]:
    """The accesses whose addresses move, and are not yet parameters."""
    groups = defaultdict(list)
    for reached in accesses_in(loop.blocks):
        walk = exact_walk(loop, reached) if reached.address.base not in loop.params else None
        if walk and walk.stride.number != 0:
            groups[walk.stride].append(walk)
    return groups


def stepping_products(loop: CountedLoop) -> dict[b.Var, Recurrence]:
    """The counters' products with variables, each with what only it is added to or taken from."""
    regular = [block for block in loop.blocks if loop.runs_every_iteration(block.label)]
    found: dict[b.Var, Recurrence] = {}
    counts = use_counts(loop.function)
    for stmt in (stmt for block in regular for stmt in block.body):
        if type(stmt) is not b.Assign or type(value := stmt.value) is not b.Binary:
            continue
        operands = [each for each in (value.left, value.right) if type(each) is b.Var]
        parts = [each for each in operands if each in found and counts[each.name] == 1]
        is_product = value.op == "mul" and len(operands) == 2
        if is_product or (parts and value.op in ("add", "sub")):
            values = loop.recurrence(stmt.dest)
            if values and not values.is_fixed and not has_subscript(stmt.dest, loop):
                found = {var: found[var] for var in found if var not in parts}
                found[stmt.dest] = values
    return found


def has_subscript(var: b.Var, loop: CountedLoop) -> bool:
    """A subscript may wrap in an iteration that leaves the loop before its access."""
    return bool(loop.subscripts_in([formula(var)]))


class Cursors:
    """The loop's new parameters."""

    def __init__(self) -> None:
        self.setup, self.stepping = Expander(), Code()
        self.starts: list[b.Atom] = []
        self.nexts: dict[b.Var, b.Atom] = {}
        # For each old base of an address, the new base and index.
        self.addresses: dict[b.Atom, tuple[b.Atom, b.Var | None]] = {}
        self.products: dict[b.Var, b.Var] = {}  # The parameter that each one now copies.
        self.ending: tuple[b.Atom, b.Atom] | None = None  # The loop is over when these are equal.

    def add(self, walks: list[Walk], stride: Formula, count: TripCount | None) -> None:
        """Serve the walks that have one stride. Given the `count`, also end the loop by them."""
        zero = constant(0, stride.type)
        whole_way = zero  # If the cursor does not end the loop, a shared offset starts at zero.
        if count:
            iterations = count.repeats.resized(stride.type) + 1
            whole_way = formula(self.setup.value(iterations * stride))
        bases = list(dict.fromkeys(walk.base for walk in walks))
        if len(bases) > 1 and all(takes_index(walk.access) for walk in walks):
            # A shared offset that ends at zero needs no register for its bound.
            cursor, last = self.new("offset", whole_way * -1, stride), zero
            for walk in walks:
                end = self.setup.value(walk.base + whole_way)
                self.addresses[walk.access.address.base] = end, cursor
        else:
            own = {base: self.new("cursor", base, stride) for base in bases}
            cursor, last = own[bases[0]], bases[0] + whole_way
            for walk in walks:
                self.addresses[walk.access.address.base] = own[walk.base], None
        if count:
            self.ending = self.nexts[cursor], self.setup.value(last)

    def new(self, hint: str, start: Formula, stride: Formula) -> b.Var:
        cursor = temporary(stride.type, hint)
        self.starts.append(self.setup.value(start))
        step = self.setup.value(stride)
        self.nexts[cursor] = self.stepping.let(b.Binary("add", cursor, step), hint)
        return cursor

    def reduced(self, stmt: b.Stmt) -> b.Stmt:
        if type(stmt) is b.Assign and stmt.dest in self.products:
            return stmt.set(value=self.products[stmt.dest])
        reached = access(stmt)
        if not reached or reached.address.index or reached.address.base not in self.addresses:
            return stmt
        base, index = self.addresses[reached.address.base]
        return with_address(stmt, reached.address.set(base=base, index=index))


def takes_index(reached: Access) -> bool:
    """Can the target make this access at a base plus an index?"""
    has_index, scale = True, 1
    return target_record().addresses(reached.kind, has_index, scale, reached.address.offset)


def deciding_stride(loop: CountedLoop, groups: dict[Formula, list[Walk]]) -> Formula | None:
    """The stride whose cursor can end the loop, if that leaves the counter with nothing to do."""
    count = loop.count
    if not count or not count.is_exact_or_endless:  # The counter might leap over its bound.
        return None
    for stride, walks in groups.items():
        if stride.number is None or abs(stride.number) >= LONGEST_STEP:
            continue
        # The cursor must not come full circle, and so get to its end too soon. It cannot if the
        # count is much narrower than an address, or if the program is sure to make the whole walk,
        # which then lies in one object.
        is_narrow = count.is_exact and SIZE[count.values.step.type] < SIZE[stride.type]
        if is_narrow or any(walk.is_sure for walk in walks):
            replaced = {walk.access.address for each in groups.values() for walk in each}
            return stride if only_counts(loop, count, replaced) else None
    return None


def only_counts(loop: CountedLoop, count: TripCount, replaced: set[b.Address]) -> bool:
    """Is the counter used for nothing but the latch's test and the addresses that are replaced?"""
    needed = {var.name for var in set(loop.escaping).difference(final_values(loop))}
    for block in loop.blocks:
        needed.update(reads(block.end) if block is not loop.latch else ())
    for param, arg in loop.nexts.items():
        needed.update(() if loop.recurrence(param) else reads(arg))
    for stmt in reversed(loop.statements):
        reached, dest = access(stmt), written(stmt)
        if reached and reached.address in replaced:
            needed.update(reads(stmt.value) if type(stmt) is b.Store else ())
        elif not is_removable(stmt) or (dest and dest.name in needed):
            needed.update(reads(stmt))
    counters = [param for param, arg in loop.nexts.items() if count.counter in (param, arg)]
    return not any(param.name in needed for param in counters)
