"""The optimizer: into SSA, many small passes, and out again."""

from passes import egg, loops

TIDY = ["simplify_cfg", "propagate_copies", "simplify_algebra", "eliminate_dead_code"]

ORDER = [
    "drop_comments",
    "into_ssa",
    # Each function by itself, so that what follows sees its true size.
    "propagate_constants",
    "split_storage",
    "fuse_comparisons",
    *egg.BEFORE_INLINING,
    *TIDY,
    # Across calls. Repeated pure calls are merged while they are still calls.
    "remove_unused_symbols",
    "read_constant_data",
    "loop_tail_recursion",
    "specialize_calls",
    "eliminate_loads",
    "inline_calls",
    "remove_unused_symbols",
    "propagate_constants",
    "split_storage",
    "fuse_comparisons",
    *egg.AFTER_INLINING,
    *TIDY,
    "memoize",
    # Branches and arithmetic.
    "number_values",
    "thread_jumps",
    "apply_ranges",
    *TIDY,
    "reassociate",
    # Memory.
    "order_addresses",
    "number_values",
    "eliminate_loads",
    "eliminate_dead_code",
    "merge_stores",
    # Loops.
    *loops.EARLY,
    "split_storage",
    "number_values",
    "eliminate_loads",
    "eliminate_stores",
    "lift_constant_storage",
    "hoist_invariants",
    "promote_memory",
    *TIDY,
    "convert_ifs",
    "simplify_cfg",
    *loops.MIDDLE,
    # Towards the machine.
    "inline_recursion",
    "guess_remainders",
    "divide_by_constants",
    "number_values",
    "reassociate",
    *loops.LATE,
    "expand_clearing",
    *TIDY,
    "fold_addresses",
    "eliminate_dead_code",
    "multiply_by_shifting",
    "sink_code",
    "remove_unused_symbols",
    "choose_conventions",
    "out_of_ssa",
]
