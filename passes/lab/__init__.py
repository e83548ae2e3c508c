"""The lab's source language, its IR and bare expressions: from text to Blocks."""

TO_IR = ["check_declarations", "flatten"]
ORDERS = {
    "lab": ["parse", *TO_IR, "check_definitions", "lower_to_blocks"],
    "lab-ir": ["lab/ir/parse", "check_definitions", "lower_to_blocks"],
    "expr": ["lab/expr/parse", *TO_IR, "check_definitions", "check_divisions", "lower_to_blocks"],
}
