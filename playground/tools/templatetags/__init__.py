"""Tags for the list of tools."""
