"""The `gen_ai` attributes of an OpenTelemetry span, as a request and the messages that answered it."""

from contextlib import suppress
from typing import Any

from translators.captures.pastes.messages import as_message, chat_messages
from translators.json_text import JsonError, load_json
from translators.limits import MAX_NESTING
from translators.reading.pastes.tools import OLD_SPAN_TOOLS, SPAN_TOOLS, numbered_attributes
from translators.untyped import as_list, as_object, as_objects, fields_beside
from translators.values import JsonObject

_INPUT, _OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"
# The older conventions have an attribute for each field, such as `gen_ai.completion.0.tool_calls.0.name`.
_OLD_INPUT, _OLD_OUTPUT = "gen_ai.prompt", "gen_ai.completion"
_MESSAGE_ATTRIBUTES = (_INPUT, _OUTPUT, f"{_OLD_INPUT}.0.", f"{_OLD_OUTPUT}.0.")


def is_span(value: Any) -> bool:
    names = value if isinstance(value, dict) else (as_object(pair).get("key") for pair in value)
    return any(isinstance(name, str) and name.startswith(_MESSAGE_ATTRIBUTES) for name in names)


def read_span(value: Any) -> tuple[JsonObject | None, list[JsonObject]]:
    """Raises `JsonError` for an attribute that was cut short, as exporters do with long ones."""
    attributes = value if isinstance(value, dict) else _from_pairs(value)
    model = attributes.get("gen_ai.request.model")
    inputs = _listed(attributes, _INPUT, _OLD_INPUT)
    if instructions := attributes.get("gen_ai.system_instructions"):
        with suppress(JsonError):
            instructions = _parsed(instructions)
        inputs = [{"role": "system", "content": instructions}, *inputs]
    definitions = _listed(attributes, SPAN_TOOLS, OLD_SPAN_TOOLS)
    request = {"model": model, "messages": chat_history(inputs), "tools": list(map(_chat_tool, definitions)) or None}
    replies = [{"role": "assistant", "content": ""} | each for each in _listed(attributes, _OUTPUT, _OLD_OUTPUT)]
    named = [reply | {"model": attributes.get("gen_ai.response.model") or model} for reply in replies]
    return fields_beside(request) if inputs else None, named


def chat_history(messages: list[JsonObject]) -> list[JsonObject]:
    return [turn for each in messages if (message := as_message(each)) for turn in chat_messages(message)]


def _chat_tool(definition: JsonObject) -> JsonObject:
    if "function" in definition or definition.get("type", "function") != "function":
        return definition
    function = {"name": definition.get("name"), "description": definition.get("description")}
    schema = _parsed(definition.get("parameters") or definition.get("input_schema"))
    return {"type": "function", "function": fields_beside(function | {"parameters": schema})}


def _listed(attributes: JsonObject, name: str, old_name: str) -> list[JsonObject]:
    if name in attributes:
        return as_objects([_parsed(item) for item in as_list(_parsed(attributes[name]))])
    entries = numbered_attributes(attributes, old_name)
    return [entry | {"tool_calls": numbered_attributes(entry, "tool_calls")} for entry in entries]


def _parsed(value: Any) -> Any:
    return load_json(value, max_nesting=MAX_NESTING, surrogates="replace") if isinstance(value, str) else value


def _from_pairs(pairs: Any) -> JsonObject:
    """OTLP lists attributes as pairs, and tags each value with its type."""
    return {str(pair.get("key")): _untagged(pair.get("value")) for pair in as_objects(pairs)}


def _untagged(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    tag, held = next(iter(value.items()), ("", None))
    if tag == "arrayValue":
        return [_untagged(item) for item in as_list(as_object(held).get("values"))]
    if tag == "intValue" and isinstance(held, str):
        return _parsed(held)
    return _from_pairs(as_object(held).get("values")) if tag == "kvlistValue" else held
