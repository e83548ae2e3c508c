"""Egg-Eater, from source text to Blocks."""
