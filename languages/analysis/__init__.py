"""Facts about control flow, for any language made of blocks."""
