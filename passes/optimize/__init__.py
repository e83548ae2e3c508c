"""The optimizer: into SSA, many small passes, and out again."""
