"""What can be found while reading tool definitions."""
