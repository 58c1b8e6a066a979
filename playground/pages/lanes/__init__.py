"""Adding, changing and removing the lanes of a session."""
