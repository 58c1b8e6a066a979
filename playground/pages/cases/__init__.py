"""A session's cases: their list, their editor, and the ways to add them."""
