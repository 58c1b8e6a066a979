"""Who may open what: the one access check, and the lookups that stay inside it."""
