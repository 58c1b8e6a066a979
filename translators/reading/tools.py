"""Reads tools from a file or a paste, whatever its encoding, syntax and shape."""

import re
from contextlib import suppress
from typing import Any

from translators.errors import InputError
from translators.findings import Finding, schema_codes, tool_codes
from translators.json_schema.references import References
from translators.json_text import dump_json, load_json
from translators.limits import nests_too_deep
from translators.reading.curl import looks_like_curl, parse_curl
from translators.reading.documents import MAX_PROBLEMS, Reading, blank_before, read_block, read_blocks
from translators.reading.pastes import BrokenError, learn_credentials, read_paste
from translators.reading.pastes.scripts import looks_like_script
from translators.reading.pastes.tools import find_tools
from translators.reading.plain import TOO_DEEP, Document
from translators.reading.shapes import Collector, ToolSet
from translators.reading.text import decode_text
from translators.redaction import Redaction, describe_removals
from translators.text import place_of

_HTTP_HEAD = re.compile(r"\s*+(?:[A-Z]++ \S++ HTTP/[\d.]++|HTTP/[\d.]++ \d++.*+)\n(?:[\w-]++:.*+\n)*+")
# An MCP server answers `tools/list` as a server-sent event.
_EVENT_START = re.compile(r"\s*+(?:(?:event|id|retry):.*+\n)*+data: ?(?=\{\")")
_EVENT_FIELD = re.compile(r"^(?:(?:event|id|retry):.*+|data:)", re.MULTILINE)
_METHOD_CALL = re.compile(r"\s*+(?:[\w ]{1,80}= *+)?\w++\.[\w.]++\(")
_NO_TOOLS = "No tools were found. Give a list of tools, a request with `tools`, an MCP listing or a JSON Schema."
_NONE_IN_PASTE = (
    "No tools were found. This was read as {form}, and a tool is found there only if its name and schema are written "
    "out. If a decorator, zod or a class builds yours, print them and paste that."
)


def read_tools(data: bytes | str) -> ToolSet:
    """Raises `InputError` when no tool can be read, or past a limit. Lesser faults are findings."""
    text = decode_text(data)
    try:
        tools = _read_data(text)
    except InputError as error:
        if "limit of" in error.reason or looks_like_curl(text) or (pasted := _read_pasted(text, error)) is None:
            raise
        return pasted
    if _may_be_more_than_data(text, tools):
        with suppress(InputError):
            pasted = _read_pasted(text, None)
            if pasted and (looks_like_script(text) or any(tool.parameters for tool in pasted)):
                return pasted
    return tools


def _may_be_more_than_data(text: str, tools: ToolSet) -> bool:
    """A script may pass for data in part. A span or a log's record has a `name`, and so passes for a bare tool."""
    is_partial = any(finding.code == tool_codes.TOOL_UNREADABLE.code for finding in tools.findings)
    is_script = (is_partial or _METHOD_CALL.match(text)) and text.lstrip()[0] not in "[{" and looks_like_script(text)
    return bool(is_script) or not any(tool.parameters or tool.description for tool in tools)


def _read_data(text: str) -> ToolSet:
    redaction = Redaction()
    return _collect(read_blocks(text, lambda block: _read_block(block, redaction)), redaction)


def _read_pasted(text: str, data_error: InputError | None) -> ToolSet | None:
    """None where the text was better judged as data."""
    paste = read_paste(text)
    found = find_tools(paste)
    broken = [fault for fault in found.faults if isinstance(fault, BrokenError)]
    if (broken and paste.is_code) or (found.faults and not found.definitions):
        raise paste.error((broken or found.faults)[0])
    if not found.definitions:
        if data_error and (paste.is_code or "YAML" in data_error.reason) and paste.found:
            raise InputError(_NONE_IN_PASTE.format(form=paste.form))
        return None
    redaction = Redaction()
    learn_credentials(paste, redaction)
    written = dump_json({"tools": [each.value for each in found.definitions]})
    definitions = load_json(redaction.text(written, "the paste"), surrogates="replace")["tools"]
    if nests_too_deep(definitions):
        raise InputError(TOO_DEEP)
    reading = Reading(
        [_document(value, paste.text, each.offset) for value, each in zip(definitions, found.definitions, strict=True)],
        [paste.error(fault) for fault in found.faults[:MAX_PROBLEMS]],
    )
    tools = _collect(reading, redaction)
    remarks = (
        tool_codes.PASTE_CONVERTED.found(f"Read as {paste.form}. Its tools were taken, and the rest was left out."),
        *map(tool_codes.PASTE_CONVERTED.found, paste.notes),
        *map(tool_codes.TOOL_UNREADABLE.found, paste.describe_gaps(found.gaps)),
    )
    return ToolSet(tools.tools, (*remarks, *tools.findings))


def _document(definition: Any, text: str, offset: int) -> Document:
    return Document({"tools": [definition]}, lambda pointers: dict.fromkeys(pointers, place_of(text, offset)))


def _collect(reading: Reading, redaction: Redaction) -> ToolSet:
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


def _read_block(text: str, redaction: Redaction) -> Reading:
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
