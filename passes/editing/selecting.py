"""What a `Select` costs on the running pass's target."""

from __future__ import annotations

from languages.targets import target_record


def has_conditional_move() -> bool:
    """RISC-V has none, and selects with a branch or several masking instructions."""
    return target_record().family != "riscv"
