"""Running an MCP server's tool: for a call, or by hand."""
