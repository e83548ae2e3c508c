"""Tools for writing a pass on SSA. Start with `optimization`, `edits` and `emitting`."""
