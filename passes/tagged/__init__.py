"""The optimizations that know about tagged values and tuples: for Egg-Eater, in SSA."""
