"""The optimizations of loops."""
