"""Runs a program just before and just after one loop pass."""

from typing import NamedTuple

import pytest

from driver.checker.behaviour import observe
from driver.pipeline import run_stages
from languages.blocks.flow import graph
from languages.kit.depth import with_deep_stack
from languages.ssa import SSA


class Effect(NamedTuple):
    changed: bool
    steps: float  # After the pass, as a part of those before it, on the first input.
    text: str
    loops: int
    inner_tests: int  # Branches in loops, other than their latches'.


@pytest.fixture(scope="session")
def effect(job):
    """`effect("vectorize", text, *inputs)`. It fails unless the program still does the same."""

    def run(name, text, *inputs, lang="sysy", **options):
        whole = job(text, lang, name, level=2, **options)
        before = run_stages(whole.stages[:-1], whole.program)
        after = run_stages(whole.stages[-1:], before)
        for invariant in SSA.invariants:
            invariant(after)
        ratios = []
        for stdin in inputs:
            old, new = (observe(each, SSA, stdin.encode(), 10**7) for each in (before, after))
            assert not old.message, (stdin, old)
            assert (new.message, new.status, new.stdout) == ("", old.status, old.stdout), stdin
            ratios.append(new.steps / old.steps)
        loops = [(graph(each), loop) for each in after.functions for loop in graph(each).loops]
        inside = [
            flow.successors[x] for flow, loop in loops for x in loop.own if x not in loop.latches
        ]
        tests = sum(len(successors) > 1 for successors in inside)
        changed = after.functions != before.functions
        return Effect(changed, ratios[0], SSA.show(after), len(loops), tests)

    return lambda *args, **options: with_deep_stack(lambda: run(*args, **options))
