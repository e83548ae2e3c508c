"""Which constants an AArch64 instruction can hold, and how any other is built."""

from __future__ import annotations

from languages.blocks.arithmetic import signed, unsigned


def fits_addition(number: int) -> bool:
    """Twelve bits, perhaps shifted by twelve."""
    return 0 <= number < 1 << 12 or (0 <= number < 1 << 24 and number % (1 << 12) == 0)


def is_bitmask(number: int, bits: int) -> bool:
    """One run of ones, rotated, and repeated to fill the register."""
    pattern = unsigned(number, bits)
    while bits > 2 and pattern >> bits // 2 == unsigned(pattern, bits // 2):
        pattern, bits = pattern >> bits // 2, bits // 2
    rotated = pattern >> 1 | (pattern & 1) << bits - 1
    return (pattern ^ rotated).bit_count() == 2


def building(register: str, number: int, bits: int) -> list[str]:
    """A `mov` sets one piece of 16 bits and fills the rest; a `movk` sets each that differs."""
    pieces = {shift: number >> shift & 0xFFFF for shift in range(0, bits, 16)}
    filler = max((0, 0xFFFF), key=list(pieces.values()).count)
    _, *others = [shift for shift, piece in pieces.items() if piece != filler] or [0]
    if is_bitmask(number, bits):
        others = []
    start = sum((filler if shift in others else piece) << shift for shift, piece in pieces.items())
    return [
        f"mov {register}, #{signed(start, bits)}",
        *(f"movk {register}, #{pieces[shift]}, lsl #{shift}" for shift in others),
    ]
