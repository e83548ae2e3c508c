"""The lab's source language, its IR and bare expressions: from text to Blocks."""
