"""Selection of x86's vector instructions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from languages.blocks import forms as b

if TYPE_CHECKING:
    from passes.x86.selection import Selection


def select_vector(selection: Selection, stmt: b.Assign) -> None:
    raise NotImplementedError
