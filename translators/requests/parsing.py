"""From a provider's request back to a conversation and a target."""

import copy
import dataclasses
from typing import Any

from pydantic import ValidationError

from translators.conversation import Conversation
from translators.errors import InputError
from translators.limits import MAX_NESTING, nests_too_deep
from translators.profiles import issuer_of, resolve_profile
from translators.reading.shapes import ToolSet, read_tool_definitions
from translators.registry import DIALECTS, dialect_named
from translators.request_codec.reader import RequestReader
from translators.request_codec.wire import take
from translators.target import Target
from translators.untyped import as_object
from translators.values import JsonObject

# One level of a schema is up to three of JSON, and the request's envelope adds a few.
_MAX_BODY_DEPTH = 3 * MAX_NESTING + 8
_UNSET: JsonObject = {
    "strict": False, "legacy_functions": False, "max_tokens": None, "temperature": None, "reasoning_effort": None,
}  # fmt: skip


def parse_request(body: Any, target: Target) -> Conversation:
    """Read a request. Only what is no request at all raises `InputError`; the rest is told in `.findings`."""
    return read_request(body, target)[0]


def read_request(body: Any, target: Target) -> tuple[Conversation, RequestReader]:
    """The conversation, and the reader that knows where in the body each part of it stood."""
    require_request(body, target)
    reader = RequestReader(target, resolve_profile(target), issuer_of(target))
    DIALECTS[target.dialect].parser.read_body(copy.deepcopy(body), reader)
    try:
        tools = read_tool_definitions(_tool_fields(body))
    except InputError as error:
        tools = ToolSet()
        reader.wrong(f"The tools are left out. {error}", f"/{next(iter(_tool_fields(body)))}")
    conversation = Conversation(
        system="\n\n".join(filter(None, reader.system)),
        messages=reader.messages(),
        tools=tools.tools,
        tool_choice=reader.choice,
        parallel_calls=reader.parallel_calls,
        findings=(*reader.findings, *tools.findings),
    )
    return conversation, reader


def parse_target(body: Any, target: Target, path: str = "") -> Target:
    """Return `target` with the request's settings. Fields with no neutral meaning become its `extra_body`."""
    require_request(body, target)
    parser = DIALECTS[target.dialect].parser
    rest = {name: copy.deepcopy(value) for name, value in body.items() if value is not None}
    settings = parser.take_settings(rest)
    if (found := DIALECTS[target.dialect].route.find(path)) and found.model:
        settings |= {"model": found.model, "stream": found.stream}
    chosen: JsonObject = {"model": take(rest, "model", str) or target.model, "stream": bool(take(rest, "stream", bool))}
    for name in parser.CONVERSATION_FIELDS:
        take(rest, name)
    chosen |= _UNSET | {name: value for name, value in settings.items() if value is not None}
    chosen["profile_overrides"] = target.profile_overrides | chosen.get("profile_overrides", {})
    try:
        return dataclasses.replace(target, extra_body={k: v for k, v in rest.items() if v not in ({}, [])}, **chosen)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"The request's `{fault['loc'][0]}` cannot be used. {fault['msg']}.") from error


def _tool_fields(body: JsonObject) -> JsonObject:
    """Where the body keeps its tools, in place, so that findings about them point into it."""
    if tools := as_object(body.get("toolConfig")).get("tools"):
        return {"toolConfig": {"tools": tools}}
    return {name: body[name] for name in ("tools", "functions") if body.get(name)} or {"tools": []}


def require_request(body: Any, target: Target) -> None:
    label = dialect_named(target.dialect).label
    if not isinstance(body, dict):
        raise InputError(f"A request must be a JSON object{', not an array' if isinstance(body, list) else ''}.")
    field = DIALECTS[target.dialect].parser.HISTORY_FIELD
    if body.get(field) is None and not any(_tool_fields(body).values()):
        raise InputError(f"This is no {label} request: it has neither `{field}` nor tools.")
    if nests_too_deep(body, _MAX_BODY_DEPTH):
        raise InputError(f"The request is nested more than {_MAX_BODY_DEPTH} levels deep.")
