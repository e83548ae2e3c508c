"""From Blocks to assembly, written once for every target."""

SELECTION = [
    "emulate_missing",
    "impose_calling_convention",
    "legalize",
    "select_instructions",
    "spill_crowds",
]
ALLOCATION = ["uncover_live", "build_interference", "allocate_registers", "assign_homes"]
FRAMES = ["record_roots", "patch_instructions", "lay_out_frames", "reach_far_operands"]
ORDER = [*SELECTION, *ALLOCATION, *FRAMES, "order_blocks", "prelude_conclusion"]
OPTIMIZED_ORDER = [
    *SELECTION,
    *("duplicate_returns", "hoist_constants", "split_live_ranges", "separate_webs"),
    *ALLOCATION,
    *FRAMES,
    *("duplicate_latches", "peephole", "shrink_wrap", "order_blocks", "prelude_conclusion"),
]
