"""Reads a generateContent request. Google takes each field in camelCase or snake_case, and one object for a list."""

import re
from collections.abc import Iterator
from typing import Any

from translators.parts import Reasoning
from translators.profile_fields import Profile
from translators.request_codec.reader import RequestReader, Role
from translators.request_codec.wire import discard, take
from translators.untyped import as_list, as_object, as_string, fields_beside
from translators.values import JsonObject

HISTORY_FIELD = "contents"
CONVERSATION_FIELDS: tuple[str, ...] = ("contents", "systemInstruction", "tools", "toolConfig.functionCallingConfig")

_ROLES: dict[str, Role] = {"user": "user", "model": "assistant", "function": "user", "": "user"}


def camel_keys(value: Any) -> JsonObject:
    """One level only: deeper keys may be the user's own."""
    return {re.sub("_([a-z])", lambda m: m[1].upper(), str(name)): item for name, item in as_object(value).items()}


def read_body(body: JsonObject, reader: RequestReader) -> None:
    instruction = "system_instruction" if "system_instruction" in body else "systemInstruction"
    for content, pointer in _objects(body.get(instruction), f"/{instruction}", reader):
        for part, place in _parts(content, pointer, reader):
            reader.add_block("system", part, place)
    contents = body.get("contents")
    is_list = isinstance(contents, list)
    for content, pointer in (
        reader.messages_in(contents, "/contents") if is_list else _objects(contents, "/contents", reader)
    ):
        role = reader.start_message(content, pointer, _ROLES)
        reader.leave_out_rest(content, pointer, "role", "parts", "text")
        for part, place in _parts(content, pointer, reader):
            _read_part(role, camel_keys(part), place, reader)
    config = camel_keys(camel_keys(camel_keys(body).get("toolConfig")).get("functionCallingConfig"))
    pointer = "/tool_config" if "tool_config" in body else "/toolConfig"
    reader.choose(config.get("mode"), pointer, as_list(config.get("allowedFunctionNames")))


def _objects(value: Any, pointer: str, reader: RequestReader) -> Iterator[tuple[JsonObject, str]]:
    if isinstance(value, str):
        return iter([({"text": value}, pointer)])
    return iter([(value, pointer)]) if isinstance(value, dict) else reader.objects(value, pointer)


def _parts(content: JsonObject, pointer: str, reader: RequestReader) -> Iterator[tuple[JsonObject, str]]:
    if "text" in content:
        return iter([({"text": content["text"]}, pointer)])
    if "parts" not in content:
        reader.wrong("A turn needs `parts`.", pointer)
    return _objects(content.get("parts"), f"{pointer}/parts", reader)


def _read_part(role: Role, part: JsonObject, pointer: str, reader: RequestReader) -> None:
    discard(part, "thought", False)
    if isinstance(call := part.get("functionCall"), dict):
        if misplaced := camel_keys(call).get("thoughtSignature"):
            reader.wrong("`thoughtSignature` belongs beside `functionCall`, not inside it.", pointer)
            part.setdefault("thoughtSignature", misplaced)
        reader.add_call(
            call.get("id"), call.get("name"), call.get("args"), pointer, fields_beside(part, "functionCall")
        )
        reader.leave_out_rest(
            call, f"{pointer}/functionCall", "id", "name", "args", "thoughtSignature", "thought_signature"
        )
    elif isinstance(result := part.get("functionResponse"), dict):
        response = result.get("response")
        if not isinstance(response, dict) or not result.get("name"):
            reader.wrong("A `functionResponse` needs a `name`, and a `response` that is an object.", pointer)
        key = next((key for key in ("output", "error") if as_object(response).keys() == {key}), None)
        content = as_object(response)[key] if key else response
        media = [reader.read_media(as_object(each)) for each in as_list(result.get("parts"))]
        files = tuple(filter(None, media)) if all(media) else ()
        fields = {
            "content": content,
            "media": files,
            "is_error": key == "error",
            "opaque": fields_beside(result, "id", "name", "response", *(["parts"] if files else [])),
        }
        reader.add_result(result.get("id"), result.get("name"), pointer, **fields)
        reader.leave_out_rest(part, pointer, "functionResponse")
    elif part.get("thought") and role == "assistant":
        reader.add(role, Reasoning(text=as_string(part.get("text")), opaque=part), pointer)
    else:
        reader.add_block(role, fields_beside(part), pointer)


def take_settings(rest: JsonObject, profile: Profile) -> JsonObject:
    fields = camel_keys(rest)
    rest.clear()
    rest |= fields
    for outer, inner in (("generationConfig", "thinkingConfig"), ("toolConfig", "functionCallingConfig")):
        rest[outer] = fields_beside(camel_keys(rest.get(outer)))
        if inner in rest[outer]:
            rest[outer][inner] = fields_beside(camel_keys(rest[outer][inner]))
    mode = as_string(take(rest, "toolConfig.functionCallingConfig.mode"))
    effort = take(rest, "generationConfig.thinkingConfig.thinkingLevel", str)
    if effort:
        discard(rest, "generationConfig.thinkingConfig.includeThoughts", True)
    declarations = [
        as_object(declaration)
        for tool in as_list(rest.get("tools"))
        for declaration in as_list(camel_keys(tool).get("functionDeclarations"))
    ]
    uses_openapi = any(declaration.get("parameters") for declaration in declarations)
    return {
        "strict": mode.upper() == "VALIDATED",
        "max_tokens": take(rest, "generationConfig.maxOutputTokens", int),
        "temperature": take(rest, "generationConfig.temperature", int, float),
        "reasoning_effort": effort and effort.lower(),
        "profile_overrides": {"gemini_schema_field": "parameters"} if uses_openapi else None,
    }
