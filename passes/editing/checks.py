"""Run-time tests that choose between an optimized loop and the original."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from languages.blocks import forms as b
from languages.kit import fresh
from passes.analysis.numbers.folding import decide


class Check(NamedTuple):
    test: b.Test
    left: b.Atom
    right: b.Atom


def checking(
    checks: Sequence[Check], then: b.Jump, otherwise: b.Jump
) -> tuple[b.End, list[b.Block]]:
    """An end that goes to `then` if all the checks hold, and the blocks that it needs."""
    end: b.End = then
    blocks = []
    for check in reversed(dict.fromkeys(checks)):
        if not decide(*check):
            if end is not then:
                blocks.append(b.Block(fresh("check"), [], end))
            passed = b.Jump(blocks[-1].label) if end is not then else then
            end = b.Branch(*check, passed, otherwise)
    return end, blocks
