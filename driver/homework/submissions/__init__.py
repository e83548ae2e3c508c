"""What a student hands in: finding the answers in it, and telling a copy."""
