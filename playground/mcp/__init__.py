"""Live MCP servers: which ones a user has, talking to them, and which of a session's tools they gave."""
