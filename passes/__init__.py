"""What happens to programs: one pass a file, in folders by stage."""
