"""The library functions, in libgcc and compiler-rt alike, that divide on a 32-bit machine."""

WIDE_DIVISIONS = {"div": "__divdi3", "udiv": "__udivdi3", "rem": "__moddi3", "urem": "__umoddi3"}
