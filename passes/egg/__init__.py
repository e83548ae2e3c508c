"""Egg-Eater: from source text to Blocks, and the optimizations that know about tags and tuples."""

ORDER = [
    "parse",
    "check_well_formed",
    "uniquify",
    "anf",
    "insert_checks",
    "tag_encode",
    "tuple_alloc",
    "explicate_control",
]
