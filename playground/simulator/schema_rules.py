"""The rules by which providers refuse a tool's schema."""

from collections.abc import Iterator
from typing import Any

from playground.simulator.fields import Field, Path
from translators.values import JsonObject

COMBINATORS = ("oneOf", "allOf", "anyOf")
_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
_FORMATS = ("date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_NEVER_STRICT = ("oneOf", "not", "uniqueItems", "contains", "minContains", "maxContains")
_NOT_IN_OPENAI_STRICT = (
    *_NEVER_STRICT,
    *("allOf", "if", "then", "else", "minProperties", "maxProperties", "patternProperties", "propertyNames"),
    *("unevaluatedProperties", "unevaluatedItems"),
)
_NOT_IN_ANTHROPIC_STRICT = (
    *_NEVER_STRICT,
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "maxItems"),
)
_OPENAPI_FIELDS = (
    *("type", "format", "title", "description", "nullable", "enum", "items", "properties", "required", "anyOf"),
    *("default", "example", "pattern", "propertyOrdering", "minimum", "maximum", "minLength", "maxLength"),
    *("minItems", "maxItems", "minProperties", "maxProperties"),
)


def subschemas(schema: Any, path: Path = ()) -> Iterator[tuple[Path, JsonObject]]:
    if not isinstance(schema, dict):
        return
    yield path, schema
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs", "definitions") and isinstance(value, dict):
            for name, member in value.items():
                yield from subschemas(member, (*path, keyword, name))
        elif keyword in (*COMBINATORS, "prefixItems") and isinstance(value, list):
            for index, member in enumerate(value):
                yield from subschemas(member, (*path, keyword, str(index)))
        elif keyword in ("items", "additionalProperties"):
            yield from subschemas(value, (*path, keyword))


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
        for kind in _types(node):
            if kind not in _TYPES:
                yield f"{kind!r} is not valid under any of the given schemas."
        if strict:
            yield from (f"In context={path}, {fault}" for fault in _openai_strict_faults(node))


def _openai_strict_faults(node: JsonObject) -> Iterator[str]:
    yield from (f"'{keyword}' is not permitted." for keyword in _NOT_IN_OPENAI_STRICT if keyword in node)
    if "$ref" in node and (siblings := sorted(node.keys() - {"$ref", "$defs", "definitions"})):
        yield f"$ref cannot have keywords {{{', '.join(map(repr, siblings))}}}."
    if not node.keys() & {"type", "anyOf", "$ref", "enum", "const"}:
        yield "schema must have a 'type' key."
    if "format" in node and "string" in _types(node) and node["format"] not in _FORMATS:
        yield f"{node['format']!r} is not a valid format."
    if "array" in _types(node) and "items" not in node:
        yield "array schema missing items."
    if "object" in _types(node):
        if node.get("additionalProperties") is not False:
            yield "'additionalProperties' is required to be supplied and to be false."
        properties, required = node.get("properties"), node.get("required")
        for name in properties if isinstance(properties, dict) else ():
            if not isinstance(required, list) or name not in required:
                yield (
                    "'required' is required to be supplied and to be an array including every key in properties. "
                    f"Missing '{name}'."
                )


def check_anthropic_schema(field: Field, *, strict: bool, takes_lengths: bool = False) -> JsonObject:
    schema = field.mapping()
    if any(keyword in schema for keyword in COMBINATORS):
        raise field.error(f"{field.place}: input_schema does not support oneOf, allOf, or anyOf at the top level")
    field.need("type").one_of("object")
    refused = _NOT_IN_ANTHROPIC_STRICT if takes_lengths else (*_NOT_IN_ANTHROPIC_STRICT, "minLength", "maxLength")
    for path, node in subschemas(schema):
        at = Field(node, field.wording, (*field.path, *path))
        if any(kind not in _TYPES for kind in _types(node)):
            raise at.error(f"{at.place}: JSON schema is invalid. It must match JSON Schema draft 2020-12")
        if not strict:
            continue
        if found := [keyword for keyword in refused if keyword in node]:
            raise at.error(f"{at.place}: For '{node.get('type')}' type, property '{found[0]}' is not supported")
        if node.get("minItems", 0) not in (0, 1):
            raise at.error(f"{at.place}: For 'array' type, 'minItems' values other than 0 or 1 are not supported")
        if "object" in _types(node) and node.get("additionalProperties") is not False:
            raise at.error(f"{at.place}: For 'object' type, 'additionalProperties' must be explicitly set to false")
    return schema


def read_openapi_schema(field: Field) -> JsonObject:
    """Check Gemini's `parameters`, a fixed protobuf message, and return it as JSON Schema."""
    field.only(*_OPENAPI_FIELDS)
    schema = {key: field.get(key).value for key in _OPENAPI_FIELDS if field.get(key).present}
    kind = field.get("type")
    if isinstance(kind.value, list):
        raise kind.error(
            f"""Invalid JSON payload received. Unknown name "type" at '{field.place}': """
            "Proto field is not repeating, cannot start list."
        )
    if kind.present:
        schema["type"] = kind.one_of(*_TYPES, *map(str.upper, _TYPES)).lower()
    for option in field.get("enum").items():
        option.text()
    if "items" in schema:
        schema["items"] = read_openapi_schema(field.get("items"))
    elif schema.get("type") == "array":
        raise field.error(f"* GenerateContentRequest.{field.place}.items: missing field.")
    if "anyOf" in schema:
        schema["anyOf"] = [read_openapi_schema(branch) for branch in field.get("anyOf").items()]
    if "properties" in schema:
        schema["properties"] = {
            name: read_openapi_schema(Field(member, field.wording, (*field.path, "properties", index, "value")))
            for index, (name, member) in enumerate(field.get("properties").mapping().items())
        }
    for name in field.get("required").items():
        if name.text() not in schema.get("properties", ()):
            raise name.error(f"* GenerateContentRequest.{name.place}: property is not defined")
    if schema.get("nullable") and "type" in schema:
        schema["type"] = [schema["type"], "null"]
    return schema


def _types(node: JsonObject) -> list[Any]:
    kind = node.get("type", [])
    return kind if isinstance(kind, list) else [kind]
