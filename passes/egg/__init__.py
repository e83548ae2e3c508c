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

# What the optimizer runs for Egg-Eater alone. Checks go before inlining, which goes by size; and
# again after it, when each copy of a function has types of its own.
CHECKS = ["optimize/fuse_comparisons", "egg/remove_checks"]
UNPACK = [
    "egg/unpack_tuples",
    "egg/forward_elements",
    "optimize/eliminate_dead_code",
    "egg/remove_unused_tuples",
]
BEFORE_INLINING = ["egg/compare_words", *CHECKS, "egg/unmark_calls"]
AFTER_INLINING = [
    "egg/forward_elements",
    "egg/compare_words",
    "egg/shortcut_equality",
    *CHECKS,
    "optimize/simplify_cfg",
    "optimize/eliminate_dead_code",
    *UNPACK,
    *UNPACK,  # For the tuples inside those.
    "egg/merge_heap_checks",
    "egg/unmark_calls",
    "egg/retype_scalars",
]
