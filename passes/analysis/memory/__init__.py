"""Memory. Passes ask `accesses`, which builds on `aliasing`, which builds on `origins`."""
