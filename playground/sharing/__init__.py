"""Share links and their audience."""
