"""What passes may ask about a function in SSA, or about a whole program.

flow/     definitions and uses, the tests known to hold, who calls whom
numbers/  constants and ranges
memory/   where addresses point, and what statements and calls do there
loops/    what a round does, how many there are, and whether their order matters
tags/     the types of Egg-Eater's values

The tools that change a function are in `passes/editing/`.
"""
