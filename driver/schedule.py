"""The order of the optimizer's passes, from Blocks through SSA and back, and the reasons for it.

Each phase ends with the clean-up. A pass skips every function that has not changed since its last
run (see `passes/editing/optimization.py`), so a repeat costs only as much as there is new to see.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

import passes

CLEAN_UP = "simplify-cfg propagate-copies simplify-algebra eliminate-dead-code"

# -Og: the passes that every textbook has, for a first reading.
TEXTBOOK = {
    "constants": "inline-calls split-storage propagate-constants fuse-comparisons",
    "redundancy": "rotate-loops number-values eliminate-loads hoist-invariants propagate-constants",
}

# -O2. The passes of `passes/tagged/`, and the phase "tuples", are for Egg-Eater and Garter alone.
FULL = {
    "each function": """hide-functions remove-unused-symbols
        propagate-constants split-storage fuse-comparisons
        compare-words fuse-comparisons remove-checks unmark-calls""",
    "calls": """combine-bytes call-directly remove-unused-symbols read-constant-data eliminate-loads
        cut-dead-ends inline-mutual-recursion loop-tail-recursion flatten-varargs propagate-copies
        specialize-calls inline-calls remove-unused-symbols
        read-constant-data unpack-structs
        propagate-constants simplify-formats expand-library-calls split-storage fuse-comparisons""",
    "tuples": """forward-elements compare-words fuse-comparisons remove-checks
        simplify-cfg eliminate-dead-code
        promote-tuples unpack-tuples forward-elements eliminate-dead-code remove-unused-tuples
        promote-tuples unpack-tuples forward-elements eliminate-dead-code remove-unused-tuples
        retype-scalars merge-heap-checks unmark-calls copy-elements
        simplify-cfg eliminate-dead-code loop-constructors""",
    "branches": "memoize number-values thread-jumps version-loops apply-ranges",
    "memory": """reassociate number-values eliminate-loads eliminate-dead-code merge-stores
        rotate-loops""",
    "loop shapes": """hoist-invariants close-forms unroll-fully propagate-constants propagate-copies
        read-constant-data separate-accesses version-loops simplify-cfg apply-ranges""",
    "memory in loops": """unroll-fully interchange split-storage number-values eliminate-loads
        propagate-copies eliminate-dead-bits combine-bytes
        fuse-loops eliminate-loads eliminate-stores simplify-algebra lift-constant-storage
        hoist-stores hoist-invariants promote-memory propagate-copies reuse-loops""",
    "fast loops": """thread-states
        convert-ifs fuse-comparisons simplify-cfg simplify-algebra number-values eliminate-dead-code
        eliminate-loads count-bits close-forms reroll pair-iterations unroll-and-jam
        recognize-idioms carry-stores propagate-copies vectorize pack-statements
        guess-remainders inline-recursion divide-by-constants
        number-values reassociate unroll eliminate-dead-code reduce-strength
        expand-clearing expand-copies""",
}
# What follows the last clean-up at -O2, which would undo some of it.
TOWARD_THE_MACHINE = """remove-unused-symbols choose-conventions tabulate-switches tabulate-bits
    pair-divisions fold-addresses eliminate-dead-code multiply-by-shifting sink-code
    anchor-globals"""

# This before that, and why. A plain name is a pass's first run, and `NAME.last` its last.
ORDER = [
    ("propagate-constants", "inline-calls", "inlining should see a function's true size"),
    ("expand-library-calls", "split-storage.2", "a copy whose result is used lends its address"),
    ("hide-functions", "specialize-calls", "it must know all the calls of a function"),
    ("combine-bytes", "inline-calls", "a function that reads a word is then tiny"),
    ("inline-calls", "unpack-structs", "an inlined call needs no registers for its structs"),
    ("unroll-fully", "combine-bytes.last", "a loop may put a word together"),
    ("unroll-fully", "read-constant-data.last", "unrolling leaves loads from fixed places"),
    ("cut-dead-ends", "inline-calls", "a call on the way to an error is not worth inlining"),
    ("loop-tail-recursion", "flatten-varargs", "a function that lends storage is not made a loop"),
    ("flatten-varargs", "inline-calls", "a variadic function cannot be inlined"),
    ("call-directly", "inline-calls", "only a direct call can be inlined"),
    ("inline-mutual-recursion", "loop-tail-recursion", "it makes functions call themselves"),
    ("eliminate-loads", "inline-calls", "equal pure calls merge only while they are calls"),
    ("inline-calls", "remove-checks.last", "each inlined copy has types of its own"),
    ("unpack-tuples.last", "retype-scalars", "tuples are unpacked two deep while they have types"),
    ("retype-scalars", "copy-elements", "types cannot be inferred through a vector"),
    ("copy-elements", "loop-constructors", "types are inferred of tuples that have no holes"),
    ("memoize", "inline-recursion", "it must see the function while that is small"),
    ("version-loops", "apply-ranges", "ranges make shifts of the non-negative version's divisions"),
    ("apply-ranges", "close-forms", "there are closed forms for repeated shifts"),
    ("reassociate", "eliminate-loads.2", "addresses in one shape are seen to be equal"),
    ("rotate-loops", "hoist-invariants", "a rotated loop's body is sure to run"),
    ("rotate-loops", "close-forms", "a trip count is read from the test at the latch"),
    ("hoist-invariants", "version-loops.last", "a test is invariant once its operands are outside"),
    ("unroll-fully", "version-loops.last", "a short loop is better written out than split"),
    ("unroll-fully", "split-storage.last", "unrolling leaves accesses at fixed offsets"),
    ("hoist-invariants", "separate-accesses", "it copies a nest with what is left in it"),
    ("separate-accesses", "interchange", "from here on, passes know that accesses are apart"),
    ("version-loops.last", "interchange", "a branch in the nest would stop it"),
    ("interchange", "promote-memory", "it needs a nest that carries only induction variables"),
    ("hoist-invariants.last", "promote-memory", "a cell's address must be outside its loop"),
    ("promote-memory", "thread-states", "a loop with several entrances has no preheader"),
    ("thread-states", "convert-ifs", "a state that is selected is no longer known"),
    ("eliminate-loads.3", "fuse-loops", "two loops' bounds must be seen to be equal"),
    ("fuse-loops", "eliminate-stores", "a fused loop may overwrite what it has just stored"),
    ("promote-memory", "reuse-loops", "a running sum must be in a variable"),
    ("merge-stores", "convert-ifs", "arms without stores can both be run"),
    ("convert-ifs", "count-bits", "a bit may be counted under an `if`"),
    ("promote-memory", "vectorize", "a reduction must be in a variable"),
    ("convert-ifs", "vectorize", "a minimum or a maximum must be a selection"),
    ("convert-ifs", "reassociate.last", "it factors selections, and regroups extremes"),
    ("unroll-and-jam", "vectorize", "it needs the inner loop as it was written"),
    ("unroll-and-jam", "recognize-idioms", "a call would spoil the nest"),
    ("recognize-idioms", "vectorize", "the loop that it keeps for short runs gets vectors"),
    ("reroll", "vectorize", "a vector needs adjacent cells from one iteration to the next"),
    ("pair-iterations", "vectorize", "a halved subscript has no stride"),
    ("carry-stores", "vectorize", "a scan must be of a variable"),
    ("vectorize", "guess-remainders", "a guess adds a branch"),
    ("vectorize", "divide-by-constants", "a 64-bit product has no vector form"),
    ("guess-remainders", "divide-by-constants", "it looks for the remainder itself"),
    ("pack-statements", "divide-by-constants", "a 64-bit product has no vector form"),
    ("pack-statements", "reassociate.last", "it needs the zones, which new addresses lack"),
    ("divide-by-constants", "pair-divisions", "only true divisions are left"),
    ("simplify-algebra.last", "pair-divisions", "it would find the remainder again"),
    ("unroll", "reduce-strength", "the copies can then share one pointer"),
    ("simplify-cfg.last", "tabulate-switches", "nothing may reshape a table's blocks"),
    ("choose-conventions", "tabulate-switches", "other shares do not see what a new table names"),
    ("remove-unused-symbols.last", "tabulate-switches", "nor would they keep it"),
    ("remove-unused-symbols.last", "tabulate-bits", "it too makes tables"),
    ("tabulate-bits", "eliminate-dead-code.last", "it leaves the steps that it replaces"),
    ("tabulate-switches", "sink-code", "code that sank among the tests would hide the switch"),
    ("propagate-copies.last", "anchor-globals", "it would put the symbol back"),
    ("reduce-strength", "fold-addresses", "it steps addresses that have no index"),
    ("reassociate.last", "fold-addresses", "it would take an indexed address apart"),
    ("fold-addresses", "multiply-by-shifting", "a scale is read from a product"),
]

ONLY_FOR_GARTER = ("call-directly", "promote-tuples")
ONLY_FOR_C = (
    *("pack-statements", "separate-accesses", "recognize-idioms", "simplify-formats"),
    *("hide-functions", "expand-library-calls", "unpack-structs", "expand-copies"),
    *("combine-bytes", "eliminate-dead-bits", "cut-dead-ends", "thread-states", "count-bits"),
    *("flatten-varargs", "reroll", "pair-iterations", "tabulate-bits", "anchor-globals"),
)


def optimizer(runtime: str, *, is_textbook: bool) -> list[str]:
    """Its modules, such as "loops/unroll_fully", for a program that links with that runtime."""
    is_tagged = runtime in ("egg", "garter")
    names = ["drop-comments", "into-ssa"]
    for phase, own in (TEXTBOOK if is_textbook else FULL).items():
        if is_tagged or phase != "tuples":
            names += f"{own} {CLEAN_UP}".split()
    names += [*([] if is_textbook else TOWARD_THE_MACHINE.split()), "out-of-ssa"]
    left_out = ONLY_FOR_GARTER * (runtime != "garter") + ONLY_FOR_C * (runtime != "c")
    found = [modules()[name] for name in names if name not in left_out]
    return [module for module in found if is_tagged or not module.startswith("tagged/")]


@cache
def modules() -> dict[str, str]:
    root = Path(passes.__file__).parent
    paths = [path for each in ("optimize", "loops", "tagged") for path in (root / each).iterdir()]
    return {path.stem.replace("_", "-"): f"{path.parent.name}/{path.stem}" for path in paths}
