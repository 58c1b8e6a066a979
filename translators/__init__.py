"""Tool calling in eight wire dialects: encode a request, parse one, decode a reply, and name every fault.

This is a pure library. It does no I/O and has no clock, so the same bytes always give the same values.
"""

from translators.conversation import Conversation, Message, ToolChoice
from translators.decoding import Decoder
from translators.errors import InputError
from translators.findings import Finding
from translators.mcp_results import McpResult, check_structured, read_mcp_result
from translators.parts import Media, Native, Reasoning, Text, ToolCall, ToolResult
from translators.providers import PROVIDERS
from translators.reading import read_tools
from translators.registry import DIALECTS
from translators.reply import Reply
from translators.requests import check_as_written, check_request, encode_request, parse_request
from translators.target import Target
from translators.tool import ServerTool, Tool

__all__ = [
    "DIALECTS",
    "PROVIDERS",
    "Conversation",
    "Decoder",
    "Finding",
    "InputError",
    "McpResult",
    "Media",
    "Message",
    "Native",
    "Reasoning",
    "Reply",
    "ServerTool",
    "Target",
    "Text",
    "Tool",
    "ToolCall",
    "ToolChoice",
    "ToolResult",
    "check_as_written",
    "check_request",
    "check_structured",
    "encode_request",
    "parse_request",
    "read_mcp_result",
    "read_tools",
]
