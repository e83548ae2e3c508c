"""SSA, the optimizer's language: Blocks in which each variable is assigned once.

Where paths join, a block takes parameters and each jump to it passes arguments.
"""

from languages.blocks import Blocks
from languages.blocks.invariants import no_block_parameters
from languages.ssa.invariants import all_reachable, assigned_once, definitions_dominate_uses

SSA = Blocks.derive(
    "SSA",
    about="Blocks with block parameters, in which each variable is assigned once",
    waive=[no_block_parameters],
    require=[all_reachable, assigned_once, definitions_dominate_uses],
)
