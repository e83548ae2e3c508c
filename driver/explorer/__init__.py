"""The explorer: one offline page with every stage of a program side by side."""
