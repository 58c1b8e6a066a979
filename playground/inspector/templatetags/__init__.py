"""Template filters of the inspector."""
