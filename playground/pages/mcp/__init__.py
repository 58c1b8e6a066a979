"""MCP servers on the Connections page, and reloading a session's tools from them."""
