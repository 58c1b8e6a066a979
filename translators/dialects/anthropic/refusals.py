"""The schemas that the simulator refuses for Claude."""

from translators.simulation.fields import Field
from translators.simulation.schemas import COMBINATORS, NEVER_STRICT, TYPES, subschemas, types_of
from translators.values import JsonObject

_NOT_IN_ANTHROPIC_STRICT = (
    *NEVER_STRICT,
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "maxItems"),
)


def check_anthropic_schema(field: Field, *, strict: bool, takes_lengths: bool = False) -> JsonObject:
    schema = field.mapping()
    if any(keyword in schema for keyword in COMBINATORS):
        raise field.error(f"{field.place}: input_schema does not support oneOf, allOf, or anyOf at the top level")
    field.need("type").one_of("object")
    refused = _NOT_IN_ANTHROPIC_STRICT if takes_lengths else (*_NOT_IN_ANTHROPIC_STRICT, "minLength", "maxLength")
    for path, node in subschemas(schema):
        at = Field(node, field.wording, (*field.path, *path))
        if any(kind not in TYPES for kind in types_of(node)):
            raise at.error(f"{at.place}: JSON schema is invalid. It must match JSON Schema draft 2020-12")
        if not strict:
            continue
        if found := [keyword for keyword in refused if keyword in node]:
            raise at.error(f"{at.place}: For '{node.get('type')}' type, property '{found[0]}' is not supported")
        if node.get("minItems", 0) not in (0, 1):
            raise at.error(f"{at.place}: For 'array' type, 'minItems' values other than 0 or 1 are not supported")
        if "object" in types_of(node) and node.get("additionalProperties") is not False:
            raise at.error(f"{at.place}: For 'object' type, 'additionalProperties' must be explicitly set to false")
    return schema
