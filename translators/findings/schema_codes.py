"""What can be found while translating a schema or checking arguments against it."""
