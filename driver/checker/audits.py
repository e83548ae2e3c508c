"""Testing what the analyses claim of a program, just before the passes that rely on them."""

from __future__ import annotations

import io
import itertools
import pkgutil
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from driver.checker.verdicts import Behaviour, Problem
from driver.stages import Stage
from driver.watchdog import Overtime, time_limit
from languages.blocks.forms import Unit
from languages.execution.faults import Exit, Stop
from languages.execution.world import World
from languages.kit import here
from languages.ssa.probing import FalseClaim, Run, WatchedMemory

# By pass: the modules in `passes/analysis/audits/` that test its input. The passes between two of
# these see much the same program, and so get much the same answers.
AUDITED = {
    "remove-checks": ["types"],
    "apply-ranges": ["ranges"],
    "divide-by-constants": ["ranges"],
    "close-forms": ["coverage"],
    "eliminate-loads": ["origins", "effects", "zones"],
    "promote-memory": ["origins", "effects", "certainty"],
    "vectorize": ["strides", "counts"],
}
MOST_STEPS = 200_000  # Of one audit, with its probes. A longer run has its start audited.
SECONDS = 60


class ScatteredMemory(WatchedMemory):
    """Leaves wide, uneven gaps, so that an address that strays from its object finds no other."""

    def __init__(self) -> None:
        super().__init__()
        self.gaps = (8192 + 272 * (turn % 61) for turn in itertools.count())

    def allocate(self, size: int, align: int = 16, *, zeroed: bool = False) -> int:
        self.free += next(self.gaps)
        return super().allocate(size, align, zeroed=zeroed)

    def push(self, size: int, align: int = 16) -> int:
        self.stack_pointer -= next(self.gaps)
        return super().push(size, align)


def audits_by_stage(stages: Sequence[Stage]) -> dict[str, list[str]]:
    """A pass of one's own may break what the analyses rightly assume, so then there are none."""
    if any(stage.stand_in or stage.declared for stage in stages):
        return {}
    return {x.name: names for x in stages for name, names in AUDITED.items() if x.answers_to(name)}


def audit(unit: Unit, names: Sequence[str], stdin: bytes, source: Behaviour) -> Problem | None:
    """A false claim counts only if it is false wherever the objects lie.

    Otherwise the program has an index out of range or a dangling pointer that happens to meet
    another object, which is undefined behaviour that the source's interpreter did not notice.
    """
    first = false_claim(unit, names, stdin, source, WatchedMemory())
    second = first and false_claim(unit, names, stdin, source, ScatteredMemory())
    if first is None or second is None or second.claim != first.claim:
        return None
    return Problem(f"audit {first.analysis}", str(first), first.form)


def auditor(name: str) -> Any:
    return pkgutil.resolve_name(f"passes.analysis.audits.{name}:audit_{name}")


def false_claim(
    unit: Unit, names: Sequence[str], stdin: bytes, source: Behaviour, memory: WatchedMemory
) -> FalseClaim | None:
    here.target, memory.pages.starts_set = unit.target, source.starts_set
    try:
        with time_limit(SECONDS):
            run = Run(unit, World(io.BytesIO(stdin), step_limit=MOST_STEPS), memory)
            run.attachers += [auditor(name)(run) for name in names]
            with suppress(Exit):
                run.run()
            for finish in run.at_exit:
                finish()
    except FalseClaim as error:
        return error
    except (Stop, Overtime):
        pass  # Whether the program itself goes wrong is for the check of behaviour to say.
    return None
