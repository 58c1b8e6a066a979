"""Builders that the schema tests share."""

from translators.tool import Tool

STRING = {"type": "string"}
INTEGER = {"type": "integer"}
NULL = {"type": "null"}


def object_of(**properties):
    """An object that every strict mode takes as it is."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def tool_of(schema, name="t"):
    return Tool(name=name, parameters=schema)


def tool_with(value, **root):
    """A tool whose one parameter, `x`, is `value`."""
    return tool_of({"type": "object", "properties": {"x": value}, "required": ["x"], **root})


def reference_bomb(levels=40):
    definitions = {
        f"d{n}": object_of(a={"$ref": f"#/$defs/d{n + 1}"}, b={"$ref": f"#/$defs/d{n + 1}"}) for n in range(levels)
    }
    return object_of(x={"$ref": "#/$defs/d0"}) | {"$defs": definitions | {f"d{levels}": STRING}}


def nested(levels):
    schema = STRING
    for _ in range(levels):
        schema = object_of(x=schema)
    return schema


TREE = object_of(x={"$ref": "#/$defs/Node"}) | {
    "$defs": {"Node": object_of(size=INTEGER, children={"type": "array", "items": {"$ref": "#/$defs/Node"}})}
}
