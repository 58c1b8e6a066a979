"""What `translate` and `check` read: a request in any form that a capture can have, or a file of tools."""

from dataclasses import dataclass
from typing import Any

from translators.captures import Capture, read_capture
from translators.conversation import Conversation
from translators.errors import InputError
from translators.json_text import JsonError, load_json
from translators.reading import read_tools
from translators.registry import DIALECTS
from translators.requests import parse_request, parse_target
from translators.target import Target


@dataclass(frozen=True)
class Source:
    conversation: Conversation
    notes: tuple[str, ...] = ()
    # These are None for a file of tools.
    target: Target | None = None
    capture: Capture | None = None
    body: Any = None


def read_source(data: bytes, dialect: str | None, dialect_option: str) -> Source:
    """`dialect_option` is the flag that gives `dialect`, to name when the request does not show its own."""
    try:
        captures = read_capture(data)
    except InputError:
        # The tool reader takes every syntax that a request can have, so its complaint names the same place.
        return _read_tool_file(data)
    requests = [capture for capture in captures if capture.request_body is not None]
    if requests:
        return _read_request(requests, dialect, dialect_option)
    if captures[0].dialect:
        raise InputError("This holds a response but no request. `toolwire decode` reads responses.")
    return _read_tool_file(data)


def _read_tool_file(data: bytes) -> Source:
    tools = read_tools(data)
    return Source(Conversation(tools=tuple(tools), findings=tools.findings))


def _read_request(requests: list[Capture], dialect: str | None, dialect_option: str) -> Source:
    # Each turn of a conversation repeats the ones before it, so the last request holds the most.
    capture = requests[-1]
    dialect = dialect or capture.dialect
    if dialect is None:
        choices = ", ".join(DIALECTS)
        raise InputError(f"The request does not show its dialect. Give {dialect_option}, one of: {choices}.")
    try:
        body = load_json(capture.request_body or b"", non_finite=float)
    except JsonError as error:
        place = f"at its line {error.line}, column {error.column}"
        raise InputError(f"The request's body is not JSON: {error.cause}, {place}.") from error
    addressed = Target(dialect, provider=capture.provider, model=capture.model)
    target = parse_target(body, addressed, capture.url, capture.request_headers)
    which = f"the last of {len(requests)} requests" if len(requests) > 1 else "a request"
    notes = (f"Read as {which} in {dialect}.", *capture.notes)
    return Source(parse_request(body, target), notes, target, capture, body)
