"""From SysY or C to Blocks. Only `parse` knows which of the two it was given."""
