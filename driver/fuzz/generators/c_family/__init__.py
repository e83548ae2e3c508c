"""Random SysY and C. What the two have in common is written once, for a `Writer` of either.

A program is defined by construction, whatever values its variables take:

- Expressions have no side effects, so the order of their operands cannot matter.
- An index is a constant, a remainder, or made of counters whose spans are known.
- A divisor is never 0 or -1, unless a test guards the division.
- A float may become infinite or NaN, but is tested before it is printed or made an integer.
- Every loop and recursion counts to a small bound, with a counter that nothing else writes.
"""
