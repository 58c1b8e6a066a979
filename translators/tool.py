"""A tool as its author wrote it. Nothing here is adapted to a provider."""

import re

from pydantic import BaseModel, PydanticUserError

from translators.errors import InputError
from translators.target import Issuer
from translators.values import JsonObject, Value


class Tool(Value):
    name: str
    description: str = ""
    # JSON Schema, with the author's key order. Empty when the author gave none.
    parameters: JsonObject = {}
    # Whatever else the definition held, under its wire name: `annotations`, `defer_loading`, `strict` ...
    hints: JsonObject = {}

    @property
    def namespace(self) -> str:
        """The name of the group that the tool was defined in. Two groups may each have a tool of one name."""
        group = self.hints.get("namespace")
        return str(group.get("name", "")) if isinstance(group, dict) else ""

    @property
    def is_marked_strict(self) -> bool:
        return self.hints.get("strict") is True

    @classmethod
    def from_model(cls, model: type[BaseModel], name: str | None = None, description: str | None = None) -> "Tool":
        """Make a tool whose arguments are `model`. The class's name in snake case and its docstring are defaults."""
        if not (isinstance(model, type) and issubclass(model, BaseModel)):
            raise InputError(f"Expected a Pydantic model class, not {model!r}. Pass the class, not an instance.")
        try:
            schema = model.model_json_schema()
        except PydanticUserError as error:
            raise InputError(f"{model.__name__} has no JSON Schema: {error.message}") from error
        if "$ref" in schema:
            # Pydantic makes a recursive model a reference to itself, but a tool's root must be an object.
            schema = schema["$defs"][schema.pop("$ref").rpartition("/")[2]] | schema
        if schema.get("type") != "object":
            raise InputError(f"{model.__name__} is not an object. Make it a field of a model, and pass that model.")
        if description is None:
            description = schema.pop("description", "")
        return cls(
            name=snake_case(model.__name__) if name is None else name, description=description, parameters=schema
        )


class ServerTool(Value):
    """A tool that only one provider knows, such as its web search. It has no neutral form, so it is kept whole."""

    # Its own name, or else its type.
    name: str
    definition: JsonObject
    # Where the request that held it was addressed. It is sent there and nowhere else.
    issuer: Issuer
    # How many functions stood before it. A cache mark covers all that precedes it, so the order matters.
    position: int = 0


def snake_case(title: str) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", title)
    return re.sub(r"[\W_]+", "_", words).strip("_").lower()
