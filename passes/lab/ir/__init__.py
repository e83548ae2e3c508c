"""The reader of the lab's IR."""
