"""All that the analyses of a whole program know of the memory that one function uses.

They read no function's blocks, so they work as well where other processes hold those.
"""

from __future__ import annotations

from typing import NamedTuple

from languages.blocks import forms as b
from languages.blocks.flow import graph
from languages.kit import remembered
from languages.kit.shares import summary
from passes.analysis.flow.calls import call_sites
from passes.analysis.flow.effects import acts, is_check
from passes.analysis.memory.origins import Origins, provenance


class Footprint(NamedTuple):
    """What the function's own statements do, leaving out what its callees do."""

    read: set[str]
    written: set[str]
    leaked: Origins
    returned: Origins
    makers: dict[str, str]  # For each `*result`, the function that gives it.
    passed: list[list[Origins]]  # For each of its `call_sites`, each argument's.
    acts: bool
    checks: bool
    loops: bool


@summary
def footprint(function: b.Function) -> Footprint:
    origins, flow = provenance(function), graph(function)
    return Footprint(
        origins.read,
        origins.written,
        frozenset(origins.leaked),
        frozenset(origins.returned),
        origins.makers,
        [origins.passed[id(call)] for call in call_sites(function)],
        acts=any(map(has_act, function.blocks)),
        checks=any(map(has_check, function.blocks)),
        loops=bool(flow.reentered),
    )


@remembered
def has_act(block: b.Block) -> bool:
    return any(map(acts, block.body))


@remembered
def has_check(block: b.Block) -> bool:
    return any(map(is_check, block.body))
