"""Reads tools from a file or a paste, whatever its encoding, syntax and shape."""

import re

from translators.errors import InputError
from translators.findings import Finding, schema_codes, tool_codes
from translators.json_schema.references import References
from translators.reading.curl import looks_like_curl, parse_curl
from translators.reading.documents import Reading, blank_before, read_block, read_blocks
from translators.reading.plain import Document
from translators.reading.shapes import Collector, ToolSet
from translators.reading.text import decode_text
from translators.redaction import Redaction, describe_removals

_HTTP_HEAD = re.compile(r"\s*+(?:[A-Z]++ \S++ HTTP/[\d.]++|HTTP/[\d.]++ \d++.*+)\n(?:[\w-]++:.*+\n)*+")
# An MCP server answers `tools/list` as a server-sent event.
_EVENT_START = re.compile(r"\s*+(?:(?:event|id|retry):.*+\n)*+data: ?(?=\{\")")
_EVENT_FIELD = re.compile(r"^(?:(?:event|id|retry):.*+|data:)", re.MULTILINE)
_NO_TOOLS = "No tools were found. Give a list of tools, a request with `tools`, an MCP listing or a JSON Schema."


def read_tools(data: bytes | str) -> ToolSet:
    """Raises `InputError` when no tool can be read, or past a limit. Lesser faults are findings."""
    redaction = Redaction()
    reading = read_blocks(decode_text(data), lambda text: _read_paste(text, redaction))
    collector = Collector()
    problems = list(reading.problems)
    for document in reading.documents:
        first = len(collector.findings)
        collector.collect(document.value, "")
        collector.findings[first:], skipped = _with_places(collector.findings[first:], document)
        problems += skipped
    if not collector.tools:
        raise _nothing_read(reading, problems)
    collector.findings += [tool_codes.TOOL_UNREADABLE.found(str(problem)) for problem in reading.problems]
    if in_tools := [removal for removal in redaction.removals if "tools/" in removal.place.lower()]:
        collector.findings.append(tool_codes.CREDENTIAL_REMOVED.found(describe_removals(in_tools)))
    for tool in collector.tools:
        if limit := References(tool.parameters).limit_passed:
            collector.findings.append(schema_codes.SCHEMA_TOO_LARGE.found(limit, tool=tool.name))
    return collector.tool_set()


def _read_paste(text: str, redaction: Redaction) -> Reading:
    if looks_like_curl(text):
        command = parse_curl(text, redaction)
        if not command.body.strip():
            raise InputError("This curl command sends no body, so it holds no tools.")
        line, column = command.body_place
        text = "\n" * (line - 1) + " " * (column - 1) + command.body
    elif head := _HTTP_HEAD.match(text):
        text = blank_before(text, head.end()) + text[head.end() :]
    if _EVENT_START.match(text):
        text = _EVENT_FIELD.sub(lambda field: " " * len(field[0]), text)
    reading = read_block(text)
    match reading.documents:
        # A log line often holds the JSON as one quoted string.
        case [Document(value=str(inner))] if inner.lstrip()[:1] in ("{", "["):
            return read_block(inner)
    return reading


def _with_places(findings: list[Finding], document: Document) -> tuple[list[Finding], list[InputError]]:
    """Start each finding about a skipped entry with its line and column, and return those as errors too."""
    pointers = {finding.pointer for finding in findings if finding.tool is None}
    places = document.locate(pointers) if pointers else {}
    placed, errors = [], []
    for finding in findings:
        if finding.tool is None:
            line, column = places.get(finding.pointer, (None, None))
            errors.append(InputError(finding.message, line=line, column=column, pointer=finding.pointer))
            finding = finding.model_copy(update={"message": str(errors[-1])})
        placed.append(finding)
    return placed, errors


def _nothing_read(reading: Reading, problems: list[InputError]) -> InputError:
    if reading.problems:
        return reading.problems[0]
    if not problems:
        return InputError(_NO_TOOLS)
    first = problems[0]
    return InputError(f"{first.reason} {_NO_TOOLS}", line=first.line, column=first.column, pointer=first.pointer)
