"""The page where traffic is pasted."""
