"""The loop passes, in three groups that the optimizer runs at different times."""

TIDY = [
    "optimize/simplify_cfg",
    "optimize/propagate_copies",
    "optimize/simplify_algebra",
    "optimize/eliminate_dead_code",
]

# Shaping loops, before invariants and memory cells are taken out of them for the last time.
EARLY = [
    "loops/rotate_loops",
    *TIDY,
    "optimize/hoist_invariants",
    "loops/close_forms",
    "loops/unroll_fully",
    "loops/unswitch_settled",
    "loops/split_ranges",
    "loops/hoist_until_overwritten",
    "optimize/propagate_copies",
    "loops/unswitch",
    "optimize/propagate_constants",
    "optimize/simplify_cfg",
    "optimize/apply_ranges",
    *TIDY,
    "loops/interchange",
    "loops/tile",
]

# Running rounds side by side.
MIDDLE = [
    "optimize/eliminate_loads",
    "loops/close_forms",
    "loops/unroll_and_jam",
    "loops/vectorize",
    "loops/carry_stores",
    "loops/divide_by_invariants",
]

# Cheaper rounds, once divisions by constants are multiplications.
LATE = [
    "loops/unroll",
    "optimize/eliminate_dead_code",
    "loops/reduce_strength",
]
