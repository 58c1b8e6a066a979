"""Tags for the top bar of a session."""
