"""What is known of numbers at compile time. `ranges` builds on `intervals`."""
