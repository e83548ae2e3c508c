"""Finding wrong passes with random programs, and shrinking the programs that show them."""
