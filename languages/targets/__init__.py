"""The machines that we compile for. Each is one `Target` record, loaded when first asked for."""

from __future__ import annotations

import pkgutil
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from languages.kit import here

if TYPE_CHECKING:
    from languages.machine.target import Target


class DataModel(NamedTuple):
    """All that a front end may know of a machine."""

    word: Literal["i32", "i64"]  # The type of an address, and of C's `long`.
    word_bytes: int
    wide_alignment: int  # Of `long long` and `double`.


ILP32, LP64 = DataModel("i32", 4, 8), DataModel("i64", 8, 8)

TARGETS = {
    "x86-32": ("x86:X86_32", ILP32._replace(wide_alignment=4)),
    "x86-64": ("x86:X86_64", LP64),
    "armv7": ("armv7:ARMV7", ILP32),
    "aarch64": ("aarch64:AARCH64", LP64),
    "riscv32": ("riscv:RISCV32", ILP32),
    "riscv64": ("riscv:RISCV64", LP64),
    "rars": ("rars:RARS", ILP32),
}


def data_model(name: str = "") -> DataModel:
    """The data sizes of the named target; by default, the running pass's."""
    return TARGETS[name or here.target][1]


def target_record(name: str = "") -> Target:
    """The record of the named target; by default, the running pass's."""
    return load_record(name or here.target)


@cache
def load_record(name: str) -> Target:
    record: Target = pkgutil.resolve_name(f"languages.targets.{TARGETS[name][0]}")
    return record
