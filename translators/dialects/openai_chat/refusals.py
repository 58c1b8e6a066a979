"""What the simulator refuses in both of OpenAI's dialects, and in which words."""

from collections.abc import Iterator

from translators.simulation.fields import Field, Wording
from translators.simulation.prompt import OfferedTool, Prompt, ProviderError
from translators.simulation.schemas import COMBINATORS, NEVER_STRICT, TYPES, subschemas, types_of
from translators.values import JsonObject

WORDING = Wording(
    missing="Missing required parameter: '{path}'.",
    unknown="Unknown parameter: '{path}'.",
    wrong_type="Invalid type for '{path}': expected {expected}, but got {value} instead.",
    wrong_value="Invalid value for '{path}': {value}. Supported values are: {expected}.",
    mismatch="Invalid '{path}': string does not match pattern. "
    "Expected a string that matches the pattern '{expected}'.",
)
NAME_PATTERN = "^[a-zA-Z0-9_-]+$"
_FORMATS = ("date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_NOT_IN_OPENAI_STRICT = (
    *NEVER_STRICT,
    *("allOf", "if", "then", "else", "minProperties", "maxProperties", "patternProperties", "propertyNames"),
    *("unevaluatedProperties", "unevaluatedItems"),
)


def short_text(field: Field, limit: int) -> str:
    if len(field.text()) > limit:
        raise field.error(
            f"Invalid '{field.place}': string too long. Expected a string with maximum length {limit}, "
            f"but got a string with length {len(field.text())} instead."
        )
    return field.text()


def read_function(function: Field, *, name_limit: int, plain_root: bool) -> OfferedTool:
    name = function.need("name").matching(NAME_PATTERN)
    short_text(function.get("name"), name_limit)
    strict = function.get("strict").flag()
    schema = check_openai_schema(function.get("parameters"), name, strict=strict, plain_root=plain_root)
    return OfferedTool(name, function.get("description").text(), schema)


def choose_tools(prompt: Prompt, choice: Field, mode: str, names: list[str] | None = None) -> None:
    for name in names or ():
        if not prompt.offers(name):
            raise choice.error(f"Tool choice '{name}' not found in 'tools' parameter.")
    prompt.choose(mode, names)
    if prompt.must_call and not prompt.tools:
        raise choice.error(f"Invalid value for '{choice.place}': it is only allowed when 'tools' are specified.")


def write_error(error: ProviderError) -> JsonObject:
    kind, code = {
        404: ("invalid_request_error", "model_not_found"),
        429: ("requests", "rate_limit_exceeded"),
        500: ("server_error", "server_error"),
    }.get(error.status, ("invalid_request_error", None))
    return {"error": {"message": error.message, "type": kind, "param": error.param, "code": code}}


def check_openai_schema(field: Field, name: str, *, strict: bool, plain_root: bool) -> JsonObject:
    schema = field.mapping()
    fault = next(_openai_faults(schema, strict, plain_root), None)
    if fault:
        raise field.error(f"Invalid schema for function '{name}': {fault}")
    return schema


def _openai_faults(schema: JsonObject, strict: bool, plain_root: bool) -> Iterator[str]:
    if schema.get("type", "object") != "object":
        yield f"""schema must be a JSON Schema of 'type: "object"', got 'type: "{schema["type"]}"'."""
    if (plain_root or strict) and any(keyword in schema for keyword in (*COMBINATORS, "enum", "const", "not")):
        yield "schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level."
    for path, node in subschemas(schema):
        for kind in types_of(node):
            if kind not in TYPES:
                yield f"{kind!r} is not valid under any of the given schemas."
        if strict:
            yield from (f"In context={path}, {fault}" for fault in _openai_strict_faults(node))


def _openai_strict_faults(node: JsonObject) -> Iterator[str]:
    yield from (f"'{keyword}' is not permitted." for keyword in _NOT_IN_OPENAI_STRICT if keyword in node)
    if "$ref" in node and (siblings := sorted(node.keys() - {"$ref", "$defs", "definitions"})):
        yield f"$ref cannot have keywords {{{', '.join(map(repr, siblings))}}}."
    if not node.keys() & {"type", "anyOf", "$ref", "enum", "const"}:
        yield "schema must have a 'type' key."
    if "format" in node and "string" in types_of(node) and node["format"] not in _FORMATS:
        yield f"{node['format']!r} is not a valid format."
    if "array" in types_of(node) and "items" not in node:
        yield "array schema missing items."
    if "object" in types_of(node):
        if node.get("additionalProperties") is not False:
            yield "'additionalProperties' is required to be supplied and to be false."
        properties, required = node.get("properties"), node.get("required")
        for name in properties if isinstance(properties, dict) else ():
            if not isinstance(required, list) or name not in required:
                yield (
                    "'required' is required to be supplied and to be an array including every key in properties. "
                    f"Missing '{name}'."
                )
