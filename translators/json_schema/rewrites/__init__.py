"""Small rewrites that rule sets choose from. Each takes a node and the walk, and reports whatever it changes."""
