"""Control and data flow. Start with `definitions`."""
