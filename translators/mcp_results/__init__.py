"""The result of an MCP tool, as neutral values, and what its server got wrong in it."""

from translators.mcp_results.reading import McpResult, read_mcp_result, read_server_result
from translators.mcp_results.structured import check_structured

__all__ = ["McpResult", "check_structured", "read_mcp_result", "read_server_result"]
