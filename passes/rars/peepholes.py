"""Peepholes for RARS: those of RISC-V."""

from passes.riscv.peepholes import rules

__all__ = ["rules"]
