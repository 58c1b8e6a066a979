"""Tells an MCP `CallToolResult` from any other JSON, and reads it."""

from typing import Any

from translators.findings import Finding
from translators.findings.server_codes import CONTENT_BLOCK_MALFORMED
from translators.mcp_results.blocks import Block, read_block
from translators.parts import Media, ToolResult
from translators.request_codec.wire import as_text
from translators.untyped import as_list, as_object
from translators.values import JsonObject, Value

MAX_FAULTS = 20
# Only MCP has these beside `content`.
_MARKS = {"isError", "structuredContent", "resultType"}
# Python's SDK dumps a result in snake case unless it is told otherwise.
_FIELDS = {"content", "_meta", "meta", "is_error", "structured_content", "result_type", *_MARKS}


class McpResult(Value):
    # Its text, or `structured` where it has no text.
    content: Any = ""
    media: tuple[Media, ...] = ()
    is_error: bool = False
    # None if it has no `structuredContent`.
    structured: Any = None
    # Pointers lead into the bare result.
    findings: tuple[Finding, ...] = ()

    def answering(self, call_id: str) -> ToolResult:
        return ToolResult(call_id=call_id, content=self.content, media=self.media, is_error=self.is_error)


def read_mcp_result(value: Any) -> McpResult | None:
    """Takes parsed JSON: a result, or a JSON-RPC response that holds one. None for anything else."""
    is_enveloped = as_object(value).get("jsonrpc") == "2.0"
    result = as_object(value.get("result") if is_enveloped else value)
    if not (isinstance(result.get("content"), list) or _is_only_structured(result)):
        return None
    listed = as_list(result.get("content"))
    is_marked = not _MARKS.isdisjoint(result)
    if not (is_marked or is_enveloped or result.keys() <= _FIELDS):
        return None
    blocks = list(map(read_block, listed))
    if not _is_result(result, blocks, is_marked=is_marked, is_enveloped=is_enveloped):
        return None
    return _read(result, blocks)


def read_server_result(result: JsonObject) -> McpResult:
    """For what a server answered to `tools/call`, which is a result however malformed it is."""
    read = _read(result, list(map(read_block, as_list(result.get("content")))))
    if isinstance(result.get("content"), list):
        return read
    fault = CONTENT_BLOCK_MALFORMED.found("The result has no list named `content`.", pointer="/content")
    return read.model_copy(update={"content": read.content or result.get("content") or "", "findings": (fault,)})


def _read(result: JsonObject, blocks: list[Block]) -> McpResult:
    listed = as_list(result.get("content"))
    structured = result.get("structuredContent", result.get("structured_content"))
    texts = [_text_of(block) for block in blocks if block.media is None]
    content: Any = "\n".join(texts)
    has_text = any(block.text and each["type"] == "text" for each, block in zip(listed, blocks, strict=True))
    if structured is not None and not has_text:
        content = f"{as_text(structured)}\n{content}" if content else structured
    return McpResult(
        content=content,
        media=tuple(block.media for block in blocks if block.media),
        is_error=result.get("isError", result.get("is_error")) is True,
        structured=structured,
        findings=_faults(blocks),
    )


def _is_only_structured(result: JsonObject) -> bool:
    return "structuredContent" in result and result.get("content") is None and result.keys() <= _FIELDS


def _is_result(result: JsonObject, blocks: list[Block], *, is_marked: bool, is_enveloped: bool) -> bool:
    """The fewer signs of MCP stand around the blocks, the more the blocks themselves must show."""
    usable = [block.is_usable for block in blocks]
    if is_marked:
        return result.keys() <= _FIELDS or is_enveloped or any(usable)
    if is_enveloped:
        return not blocks or any(usable) or all("type" in as_object(each) for each in result["content"])
    return all(usable) and (bool(blocks) or "structured_content" in result)


def _text_of(block: Block) -> str:
    return "(A malformed block is left out.)" if block.text is None else block.text


def _faults(blocks: list[Block]) -> tuple[Finding, ...]:
    faulty = [(index, block) for index, block in enumerate(blocks) if block.fault]
    findings = [
        CONTENT_BLOCK_MALFORMED.found(
            f"Block {index + 1} {block.fault}. It is {'used anyway' if block.is_usable else 'left out'}.",
            pointer=f"/content/{index}",
            severity="warning" if block.is_usable else "error",
        )
        for index, block in faulty[:MAX_FAULTS]
    ]
    if more := len(faulty[MAX_FAULTS:]):
        findings.append(CONTENT_BLOCK_MALFORMED.found(f"{more:,} more blocks are malformed.", pointer="/content"))
    return tuple(findings)
