"""Loops. Read `shape`, `induction` and `counting` in that order: each extends the one before.

`vector_plans`, `jamming` and `nests` are the dependence tests, and build on all the rest.
"""
