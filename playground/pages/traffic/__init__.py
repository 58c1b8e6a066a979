"""The page of a recording, and its taps."""
