"""The session page, and the list of sessions."""
