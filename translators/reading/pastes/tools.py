"""Picks the tool definitions out of the values in a paste."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from translators.json_text import dump_json
from translators.reading.pastes.forms import values_in_string
from translators.reading.pastes.values import (
    MAX_DEPTH,
    STRING_DEPTH,
    BrokenError,
    Call,
    Found,
    Gap,
    Paste,
    Record,
    Steps,
    settle,
)
from translators.untyped import as_object, as_string
from translators.values import JsonObject

_DECLARATIONS = ("functionDeclarations", "function_declarations")
# OpenTelemetry's attributes.
SPAN_TOOLS, OLD_SPAN_TOOLS = "gen_ai.tool.definitions", "llm.request.functions"
_LISTS = ("tools", "functions", SPAN_TOOLS)
# What LangChain and OpenAI's Agents SDK call the schema.
_FRAMEWORK_SCHEMAS = ("args_schema", "params_json_schema")
_SCHEMAS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")
_WRAPPERS = ("function", "toolSpec")
# Without one of these, what is left would pass for a tool that takes no arguments.
_VITAL = {"name", "json", "properties", *_SCHEMAS, *_WRAPPERS, *_DECLARATIONS}


@dataclass
class PastedTools:
    definitions: list[Found] = field(default_factory=list)
    # What cost a whole tool or more.
    faults: list[Gap | BrokenError] = field(default_factory=list)
    # What is missing from a tool that was read.
    gaps: list[Gap] = field(default_factory=list)


def find_tools(paste: Paste) -> PastedTools:
    """A tool that is given again, as in each request of a log, is taken as it was given last."""
    result = PastedTools()
    latest: dict[str, list[Found]] = {}
    for found in paste.found:
        for entries in _lists_in(found.value, found.offset, 0):
            named: dict[str, list[Found]] = {}
            for entry in entries:
                if (definition := _read_entry(entry, result)) is not None:
                    named.setdefault(_identity(definition), []).append(Found(definition, found.offset))
            latest |= named
    result.definitions = [each for namesakes in latest.values() for each in namesakes]
    result.faults = list({fault.offset: fault for fault in result.faults}.values())
    return result


def numbered_attributes(attributes: JsonObject, prefix: str) -> list[JsonObject]:
    """The list that a span spells as `prefix.0.name`, `prefix.1.name` and so on."""
    entries: dict[str, JsonObject] = {}
    for name, value in attributes.items():
        if name.startswith(f"{prefix}."):
            number, _, field = name[len(prefix) + 1 :].partition(".")
            entries.setdefault(number, {})[field] = value
    return [entries[number] for number in sorted(entries, key=lambda number: (len(number), number))]


def _lists_in(value: Any, offset: int, depth: int) -> Iterator[list[Any]]:
    if depth > MAX_DEPTH:
        return
    if isinstance(value, BrokenError) or is_tool(value):
        yield [value]
    elif isinstance(value, str | bytes):
        for found in values_in_string(value, offset):
            yield from _lists_in(found.value, offset, depth + STRING_DEPTH)
    elif isinstance(value, Call):
        yield from _lists_in([*value.arguments, value.keywords], offset, depth + 1)
    elif isinstance(value, list):
        if value and all(map(is_tool, value)):
            yield value
        else:
            for item in value:
                yield from _lists_in(item, offset, depth + 1)
    elif isinstance(value, dict) and "role" not in value:
        if f"{OLD_SPAN_TOOLS}.0.name" in value:
            yield numbered_attributes(value, OLD_SPAN_TOOLS)
        for key, member in value.items():
            if key in (*_LISTS, *_DECLARATIONS) and isinstance(member, list | dict | Gap):
                yield list(_entries(key, member))
            if key not in (*_LISTS, *_DECLARATIONS) or not isinstance(member, list | dict):
                yield from _lists_in(member, offset, depth + 1)


def _entries(key: str, held: Any) -> Iterator[Any]:
    if isinstance(held, dict) and not is_tool(held) and not held.keys() & _DECLARATIONS:
        # Vercel's AI SDK keeps tools under their names.
        held = [{"name": name} | tool if isinstance(tool, dict) else tool for name, tool in held.items()]
    for entry in held if isinstance(held, list) else [held]:
        if key in _DECLARATIONS:
            yield {key: [entry]}
        elif group := next((name for name in _DECLARATIONS if as_object(entry).get(name)), None):
            yield from _entries(group, entry[group])
        else:
            yield entry


def is_tool(value: Any) -> bool:
    """Stricter than for a file of tools, since calls and results have a `name` too."""
    fields = _unwrapped(value)
    if not isinstance(fields.get("name"), str) or "arguments" in fields:
        return False
    schemas = [fields[key] for key in (*_SCHEMAS, *_FRAMEWORK_SCHEMAS) if fields.get(key) is not None]
    if not schemas:
        return "description" in fields and value.get("type") == "function"
    return "description" in fields or bool(as_object(schemas[0]).keys() & {"type", "properties", "json"})


def _unwrapped(value: Any) -> dict[str, Any]:
    fields = as_object(value)
    return next((fields[key] for key in _WRAPPERS if isinstance(fields.get(key), dict)), fields)


def _read_entry(entry: Any, result: PastedTools) -> Any:
    if isinstance(entry, Gap | BrokenError):
        result.faults.append(entry)
        return None
    if schema := next((key for key in _FRAMEWORK_SCHEMAS if key in as_object(entry)), None):
        entry = Record("", {key: entry.get(key) for key in ("name", "description")} | {"parameters": entry[schema]})
    definition, gaps = settle(entry)
    if vital := [gap for steps, gap in gaps if _is_vital(steps)]:
        result.faults.append(vital[0])
        return None
    # A tool's handler is code too, but is no part of what is sent.
    result.gaps += [gap for steps, gap in gaps if gap.is_elided or {"description", *_SCHEMAS}.intersection(steps)]
    return definition


def _is_vital(steps: Steps) -> bool:
    return all(isinstance(step, int) or step in _VITAL for step in steps)


def _identity(definition: Any) -> str:
    groups = [as_object(definition).get(key) for key in _DECLARATIONS]
    declared = next((group[0] for group in groups if isinstance(group, list) and group), definition)
    return as_string(_unwrapped(declared).get("name")) or dump_json(definition)
