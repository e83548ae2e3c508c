"""Judging a whole class, each submission in a process of its own."""
