"""Checks the functions and the tool choice of a raw request against its endpoint."""

from collections import Counter
from collections.abc import Iterator

from translators.findings import Finding
from translators.findings import request_codes as codes
from translators.profiles import resolve_profile
from translators.providers import provider_of
from translators.registry import DIALECTS
from translators.request_codec.tool_shapes import BARE, NESTED, entries_of, shape_of
from translators.requests.schema_checks import RawSchema, check_schemas
from translators.target import Target
from translators.tool import Tool
from translators.untyped import as_object, as_string
from translators.values import JsonObject


def check_tools(body: JsonObject, target: Target) -> Iterator[Finding]:
    dialect, profile = DIALECTS[target.dialect], resolve_profile(target)
    label, form = dialect.label, dialect.tool_form
    schemas: list[RawSchema] = []
    names: Counter[tuple[str, str]] = Counter()
    for entry in entries_of(body):
        shape = shape_of(entry.fields)
        is_legacy = entry.pointer.startswith("/functions") and dialect.legacy_traits is not None
        wanted = BARE if is_legacy else form.shape
        lacks_type = shape == NESTED and "type" not in entry.fields and profile.needs_tool_type
        if shape and (shape != wanted or lacks_type):
            found = shape.called if shape != wanted else "missing its `type`"
            message = f"This tool is {found}; {label} takes {wanted.example}."
            yield codes.WRONG_TOOL_SHAPE.found(message, pointer=entry.pointer)
        for function in entry.functions():
            name, place = function.name, f"{function.pointer}/name"
            key = (as_string(as_object(entry.namespace).get("name")), name)
            names[key] += 1
            if name and not profile.takes_tool_name(name):
                message = f"{provider_of(target).label} is known to refuse a name like {name!r}."
                yield codes.NAME_REFUSED.found(message, pointer=place)
            if name and names[key] > 1:
                yield codes.NAME_REPEATED.found(f"An earlier tool is also named {name!r}.", pointer=place)
            schema, at = function.schema
            if isinstance(schema, dict):
                strict = function.fields.get("strict") is True or body.get("strict_tools") is True
                schemas.append(RawSchema(Tool(name=name, parameters=schema), at, strict))
            elif schema is not None:
                yield codes.WRONG_SHAPE.found("A tool's schema must be a JSON object.", pointer=at)
    yield from check_schemas(schemas, target)
    choice = body.get("tool_choice")
    if choice == "any" and profile.takes_choice_any:
        return
    if choice is not None and form.choice_example and not form.takes_choice(choice):
        message = f"{label} takes the tool choice as {form.choice_example}."
        yield codes.WRONG_TOOL_SHAPE.found(message, pointer="/tool_choice")
