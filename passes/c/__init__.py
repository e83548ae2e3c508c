"""From SysY or C to Blocks. Only `parse` knows which of the two it was given."""

ORDER = [
    "parse",
    "check_jumps",
    "uniquify",
    "flatten_initializers",
    "expand_assignments",
    "check_types",
    "lift_statics",
    "evaluate_statics",
    "lower_initializers",
    "lower_structs",
    "lower_addresses",
    "expose_memory",
    "lower_switch",
    "lower_control",
    "anf",
    "explicate_control",
]
