"""Between what a person types and a result's content. An object or an array is JSON; anything else is text."""

from typing import Any

from playground.base.json_values import looks_like_json
from translators.errors import InputError
from translators.mcp_results import McpResult, read_mcp_result
from translators.parts import ToolResult
from translators.reading.documents import read_json


def as_typed(text: str) -> str:
    """The text as a textarea gives it back."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")


def read_content(text: str) -> Any:
    return read_json(text) if looks_like_json(text) and not json_problem(text) else text


def read_mcp_text(text: str) -> McpResult | None:
    return read_mcp_result(read_content(text))


def unpack_mcp(result: ToolResult) -> ToolResult:
    """If the content is an MCP result, its text takes that place and its files come before the result's own."""
    if (mcp := read_mcp_result(result.content)) is None:
        return result
    unpacked = result.with_content(mcp.content).with_media([*mcp.media, *result.media])
    return unpacked.model_copy(update={"is_error": result.is_error or mcp.is_error})


def json_problem(text: str) -> str:
    try:
        read_json(text)
    except InputError as error:
        return str(error)[:1].upper() + str(error)[1:]
    return ""


def content_note(text: str) -> str:
    """Says so when what was probably meant as JSON will go as text."""
    problem = json_problem(text) if looks_like_json(text) else ""
    return problem and f"This is sent as text. {problem}"
