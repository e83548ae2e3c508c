"""From Blocks to assembly, written once for every target."""
