"""SysY and C that is well defined, but only just: where an optimizer's reasoning goes wrong.

Each kernel is a few lines, so that the loop passes take it on. Its sizes and indices come from the
input, and it has accesses that only a test keeps in range, counters that wrap, and early exits.
"""

from __future__ import annotations

from driver.fuzz.generators.dice import Dice
from driver.fuzz.generators.hazards.bits import BITS
from driver.fuzz.generators.hazards.buffers import BUFFERS
from driver.fuzz.generators.hazards.declarations import DECLARATIONS
from driver.fuzz.generators.hazards.grids import GRIDS
from driver.fuzz.generators.hazards.idioms import IDIOMS
from driver.fuzz.generators.hazards.loops import NESTS
from driver.fuzz.generators.hazards.pointers import POINTERS
from driver.fuzz.generators.hazards.program import ARRAYS, PARAMETERS, Program
from driver.fuzz.generators.hazards.shortcuts import SHORTCUTS
from driver.fuzz.sample import Sample

C_HELPERS = """static int depth;
int main(void);
static int deepen(void) { return depth += 6; }
struct line { _Alignas(%d) int x; };
static int misplaced(const void *p) { volatile uintptr_t at = (uintptr_t) p; return at %% %d != 0; }
static int by_value(struct line copy) { return misplaced(&copy); }
static int bits(double x) { long long n; memcpy(&n, &x, 8); return x == x ? n ^ n >> 32 : 0; }"""
C_ONLY = [BITS, POINTERS, DECLARATIONS, BUFFERS, BUFFERS, IDIOMS, SHORTCUTS, GRIDS]


def hazardous_program(dice: Dice, lang: str, size: int) -> Sample:
    p = Program(dice, lang)
    p.declare_arrays()
    if p.is_c:
        p.emit(C_HELPERS % ((dice.pick([16, 32, 64]),) * 2))
    p.define_report()
    kernels = [kernel(p) for _ in range(1 + size // 3)]
    with p.block("int main(void)" if p.is_c else "int main()"):
        p.emit(*["if (depth) return depth += 6;"] * p.is_c)
        p.fill_matrix()
        p.emit("report();")
        for name in kernels:
            with p.block(""):
                p.print(f"{name}({p.read_arguments()})")
                p.emit("report();")
        p.emit("return 0;")
    return p.sample()


def kernel(p: Program) -> str:
    name, parameters = p.dice.name("kernel"), ", ".join(f"int {each}" for each in PARAMETERS)
    with p.block(f"{p.dice.pick(['', 'static ']) * p.is_c}int {name}({parameters})"):
        p.indices, p.counters, p.scalars = ["near"], [], ["s", "some"]
        p.focus = p.dice.pick(ARRAYS)
        p.emit("int s = 0, *null = nowhere;" if p.is_c else "int s = 0;")
        productions = p.dice.pick([NESTS] * 6 + C_ONLY * p.is_c)
        for _ in range(4 if productions is DECLARATIONS else 1):  # Those cost little to compile.
            p.dice.produce(productions, p)
        p.emit("done: return s;" if p.is_c else "return s;")
    return name
