"""A tool as its author wrote it. Nothing here is adapted to a provider."""

from translators.values import JsonObject, Value


class Tool(Value):
    name: str
    description: str = ""
    # JSON Schema, with the author's key order. Empty when the author gave none.
    parameters: JsonObject = {}
    # Whatever else the definition held, under its wire name: `annotations`, `defer_loading`, `strict` ...
    hints: JsonObject = {}
