"""Find the cause: the dialog that starts a search, and the search's page."""
