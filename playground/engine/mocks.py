"""Mock results. A template is data: `{{city}}` is looked up in a call's arguments, and nothing is evaluated."""

import json
import re
from collections.abc import Callable
from typing import Any

from playground.base.json_values import looks_like_json
from playground.engine.result_content import json_problem, read_content, unpack_mcp
from playground.sessions.draft import Draft, MockResult
from translators.limits import MAX_REPLY_BYTES, MEGABYTE
from translators.parts import ToolCall, ToolResult
from translators.request_codec.wire import as_text
from translators.values import JsonObject

_PLACEHOLDER = re.compile(r'\{\{([^{}"\n]{1,200})\}\}')
# A placeholder, an escape or a quote: all that is needed to tell whether a placeholder stands in a JSON string.
_JSON_TOKEN = re.compile(rf'{_PLACEHOLDER.pattern}|\\.|"')
_INDEX = re.compile(r"[0-9]{1,9}")


class NoResult(Exception):
    """A call cannot be answered from a mock. The message says why."""


def find_mock(draft: Draft, name: str) -> MockResult | None:
    return next((entry.mock for entry in draft.tools if entry.enabled and entry.tool.name == name), None)


def mock_result(mock: MockResult | None, call: ToolCall) -> ToolResult:
    return unpack_mcp(mock_as_written(mock, call))


def mock_as_written(mock: MockResult | None, call: ToolCall) -> ToolResult:
    """What a result box shows: an MCP result is still its JSON."""
    name = call.name or "a call with no name"
    if mock is None:
        raise NoResult(f"There was no mock result for {name}.")
    if call.arguments is None:
        raise NoResult(f"The arguments of {name} are cut off or are not a JSON object.")
    content = fill_template(mock.text, call.arguments) if mock.kind == "template" else read_content(mock.text)
    return ToolResult(call_id=call.id, content=content, is_error=mock.kind == "error")


def fill_template(template: str, arguments: JsonObject) -> Any:
    """A JSON template gives a JSON value, with every argument escaped. Any other gives text."""
    room = MAX_REPLY_BYTES

    def spell(path: str, as_value: bool = False) -> str:
        nonlocal room
        value = _look_up(path.strip(), arguments)
        text = json.dumps(value) if as_value else as_text(value)
        if (room := room - len(text)) < 0:
            raise NoResult(f"The filled template is over the limit of {MAX_REPLY_BYTES // MEGABYTE} MB.")
        return text

    if not looks_like_json(skeleton(template)) or json_problem(skeleton(template)):
        return _PLACEHOLDER.sub(lambda match: spell(match[1]), template)
    return read_content(
        _fill_json(template, lambda path, quoted: json.dumps(spell(path))[1:-1] if quoted else spell(path, True))
    )


def skeleton(template: str) -> str:
    """The template with a number as long as each placeholder in its place, so that errors point at the right column."""
    return _PLACEHOLDER.sub(lambda match: "1" * len(match[0]), template)


def _fill_json(template: str, spell: Callable[[str, bool], str]) -> str:
    quoted = False

    def replace(match: re.Match[str]) -> str:
        nonlocal quoted
        quoted ^= match[0] == '"'
        return match[0] if match[1] is None else spell(match[1], quoted)

    return _JSON_TOKEN.sub(replace, template)


def _look_up(path: str, arguments: JsonObject) -> Any:
    if path in arguments:
        return arguments[path]
    value: Any = arguments
    for step in path.split("."):
        if isinstance(value, dict) and step in value:
            value = value[step]
        elif isinstance(value, list) and _INDEX.fullmatch(step) and int(step) < len(value):
            value = value[int(step)]
        else:
            raise NoResult(f"The mock’s template needs the argument “{path}”, which this call does not have.")
    return value
