"""The schemas that the simulator refuses for Gemini."""

from translators.simulation.fields import Field
from translators.simulation.schemas import TYPES
from translators.values import JsonObject

_OPENAPI_FIELDS = (
    *("type", "format", "title", "description", "nullable", "enum", "items", "properties", "required", "anyOf"),
    *("default", "example", "pattern", "propertyOrdering", "minimum", "maximum", "minLength", "maxLength"),
    *("minItems", "maxItems", "minProperties", "maxProperties"),
)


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
        schema["type"] = kind.one_of(*TYPES, *map(str.upper, TYPES)).lower()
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
