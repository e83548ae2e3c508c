"""The reader of bare expressions."""
