"""Egg-Eater's tagged values: its `tuples`, the `cases` of a type, and their `inference`."""
