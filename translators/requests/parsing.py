"""From a provider's request back to a conversation and a target."""

import dataclasses
from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import ValidationError

from translators.conversation import Conversation
from translators.errors import InputError
from translators.findings.tool_codes import SERVER_TOOL_SKIPPED
from translators.limits import MAX_NESTING, nests_too_deep
from translators.mcp_results.blocks import read_block
from translators.parts import Media
from translators.profiles import issuer_of, resolve_profile
from translators.reading.shapes import ToolSet, read_tool_definitions
from translators.registry import DIALECTS, dialect_named
from translators.request_codec.media import with_block
from translators.request_codec.reader import RequestReader
from translators.request_codec.tool_shapes import functions_of
from translators.request_codec.wire import take
from translators.requests.provider_tools import read_loaded_tools, read_server_tools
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
    reader = RequestReader(target, resolve_profile(target), issuer_of(target), partial(_read_media, target))
    DIALECTS[target.dialect].parser.read_body(_copy(body), reader)
    try:
        tools = read_tool_definitions(_tool_fields(body))
    except InputError as error:
        tools = ToolSet()
        reader.wrong(f"The tools are left out. {error}", f"/{next(iter(_tool_fields(body)))}")
    server_tools = read_server_tools(body, reader)
    every_tool = (*tools, *read_loaded_tools(tools, reader))
    if not (every_tool or server_tools):
        _note_settings_without_tools(reader)
    conversation = Conversation(
        system="\n\n".join(filter(None, reader.system)),
        messages=reader.messages(),
        tools=every_tool,
        server_tools=server_tools,
        tool_choice=reader.choice,
        parallel_calls=reader.parallel_calls,
        findings=(*reader.findings, *(each for each in tools.findings if each.code != SERVER_TOOL_SKIPPED.code)),
    )
    return conversation, reader


def _read_media(target: Target, block: JsonObject) -> Media | None:
    """Apps also pass on the blocks of MCP and of other dialects, which are files all the same."""
    own = DIALECTS[target.dialect].media.read(block)
    others = (dialect.media.read(block) for dialect in DIALECTS.values())
    media = own or ("mimeType" in block and read_block(block).media) or next(filter(None, others), None)
    if not media:
        return None
    owned = media.model_copy(update={"provider": issuer_of(target).provider}) if media.file_id else media
    return with_block(owned, block, is_foreign=own is None)


def _note_settings_without_tools(reader: RequestReader) -> None:
    if reader.choice.mode == "none":
        reader.leave_out("the tool choice, since there are no tools", reader.choice_pointer)
    if reader.parallel_calls is not None:
        reader.leave_out("the setting for parallel calls, since there are no tools", "")


def parse_target(body: Any, target: Target, path: str = "", headers: Mapping[str, str] | None = None) -> Target:
    """Return `target` with the request's settings. Fields with no neutral meaning become its `extra_body`."""
    require_request(body, target)
    target, dialect = with_headers(target, headers or {}), DIALECTS[target.dialect]
    parser = dialect.parser
    # The conversation's fields are taken out whole, and are most of a long request.
    given = {name: value for name, value in body.items() if value is not None}
    rest = {name: value if name in parser.CONVERSATION_FIELDS else _copy(value) for name, value in given.items()}
    model = take(rest, "model", str) or take(rest, "modelId", str) or target.model
    addressed: JsonObject = {}
    if (found := dialect.route.find(path)) and found.model:
        model, addressed = found.model, {"stream": found.stream}
    # The switch makes every tool strict. Where only some are, each keeps its own mark.
    marks = [function.fields.get("strict") is True for function in functions_of(body)]
    profile = resolve_profile(dataclasses.replace(target, model=model))
    settings = {"strict": bool(marks) and all(marks)} | parser.take_settings(rest, profile) | addressed
    chosen: JsonObject = {"model": model, "stream": bool(take(rest, "stream", bool))}
    for name in parser.CONVERSATION_FIELDS:
        take(rest, name)
    chosen |= _UNSET | {name: value for name, value in settings.items() if value is not None}
    chosen["profile_overrides"] = target.profile_overrides | chosen.get("profile_overrides", {})
    try:
        return dataclasses.replace(target, extra_body={k: v for k, v in rest.items() if v not in ({}, [])}, **chosen)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"The request's `{fault['loc'][0]}` cannot be used. {fault['msg']}.") from error


def with_headers(target: Target, headers: Mapping[str, str]) -> Target:
    """Return `target` with the beta features and the API version that a request's headers ask for."""
    dialect, values = dialect_named(target.dialect), {name.lower(): value for name, value in headers.items() if name}
    if version := values.get(dialect.version_header):
        target = dataclasses.replace(target, profile_overrides=target.profile_overrides | {"api_version": version})
    return dataclasses.replace(target, betas=values.get(dialect.beta_header, target.betas))


def _copy(value: Any) -> Any:
    """For JSON, which `copy.deepcopy` takes four times as long over."""
    if isinstance(value, dict):
        return {name: _copy(item) for name, item in value.items()}
    return [_copy(item) for item in value] if isinstance(value, list) else value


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
        raise InputError(f"This is not a request for {label}: it has neither `{field}` nor tools.")
    if nests_too_deep(body, _MAX_BODY_DEPTH):
        raise InputError(f"The request is nested more than {_MAX_BODY_DEPTH} levels deep.")
