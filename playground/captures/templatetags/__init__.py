"""Template tags for the board."""
