"""The optimizer: into SSA, many small passes, and out again."""

TIDY = ["simplify_cfg", "propagate_copies", "simplify_algebra", "eliminate_dead_code"]

ORDER = [
    "into_ssa",
    "propagate_constants",
    "fuse_comparisons",
    *TIDY,
    "inline_calls",
    "remove_unused_symbols",
    "propagate_constants",
    "fuse_comparisons",
    *TIDY,
    "order_addresses",
    "number_values",
    "eliminate_dead_code",
    "hoist_invariants",
    "divide_by_constants",
    "number_values",
    *TIDY,
    "multiply_by_shifting",
    "remove_unused_symbols",
    "out_of_ssa",
]
