"""Converts the schema spellings that are not JSON Schema: Gemini's OpenAPI subset and Cohere's first API."""

import re
from typing import Any

from translators.json_schema.keywords import COUNTS, TYPES, type_of
from translators.values import JsonObject

_RENAMED = {re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), keyword): keyword for keyword in COUNTS} | {
    "any_of": "anyOf",
    "additional_properties": "additionalProperties",
    "property_ordering": "propertyOrdering",
    "type_": "type",
    "format_": "format",
    "defs": "$defs",
    "ref": "$ref",
}
_PYTHON_TYPES = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
}
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}")


def has_openapi_types(schema: JsonObject) -> bool:
    return schema.get("type", schema.get("type_")) == "OBJECT"


def from_openapi(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    # The Python SDK dumps every unset field as None.
    is_dump = schema.get("nullable", False) is None or schema.get("title", "") is None
    kept = {key: value for key, value in schema.items() if value is not None or (key == "default" and not is_dump)}
    converted = {_RENAMED.get(key, key): _converted(_RENAMED.get(key, key), value) for key, value in kept.items()}
    if converted.get("type") == "TYPE_UNSPECIFIED":
        del converted["type"]
    if converted.get("format") == "enum":
        del converted["format"]
    if converted.get("type") in ("integer", "number") and isinstance(converted.get("enum"), list):
        converted["enum"] = [_as_number(value) for value in converted["enum"]]
    if isinstance(converted.get("nullable"), bool) and converted.pop("nullable"):
        _allow_null(converted)
    return converted


def from_parameter_definitions(definitions: JsonObject) -> JsonObject:
    properties: JsonObject = {}
    for name, definition in definitions.items():
        fields = definition if isinstance(definition, dict) else {}
        properties[name] = {key: value for key, value in fields.items() if key != "required"}
        if python_type := _PYTHON_TYPES.get(str(fields.get("type")).lower().partition("[")[0]):
            properties[name]["type"] = python_type
    required = [name for name, fields in definitions.items() if isinstance(fields, dict) and fields.get("required")]
    return {"type": "object", "properties": properties, "required": required}


def _converted(keyword: str, value: Any) -> Any:
    match keyword, type_of(value):
        case "type", "string" if value.lower() in TYPES:
            return value.lower()
        case "$ref", "string":
            return value.replace("#/defs/", "#/$defs/")
        case "properties" | "$defs", "object":
            return {name: from_openapi(item) for name, item in value.items()}
        case "anyOf", "array":
            return [from_openapi(item) for item in value]
        case "items" | "additionalProperties", _:
            return from_openapi(value)
    # Protobuf writes 64-bit integers as strings.
    return _as_number(value) if keyword in COUNTS else value


def _as_number(value: Any) -> Any:
    return int(value) if isinstance(value, str) and _WHOLE_NUMBER.fullmatch(value) else value


def _allow_null(schema: JsonObject) -> None:
    if isinstance(schema.get("type"), str) and schema["type"] != "null":
        schema["type"] = [schema["type"], "null"]
    if isinstance(schema.get("enum"), list) and None not in schema["enum"]:
        schema["enum"] = [*schema["enum"], None]
    if isinstance(schema.get("anyOf"), list):
        schema["anyOf"] = [*schema["anyOf"], {"type": "null"}]
    elif "$ref" in schema:
        schema["anyOf"] = [{"$ref": schema.pop("$ref")}, {"type": "null"}]
