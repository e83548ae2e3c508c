"""Measurements of tinypass beside its peers. `python -m benchmarks` runs them; Linux only."""
