"""The units that the error's words or our own findings point at. They are tried first."""

import re
from collections.abc import Iterable, Iterator

from translators.errors import InputError
from translators.findings import Finding
from translators.pointers import enclosing_pointers, join_pointer, nearest_existing
from translators.reply import ReplyError
from translators.request_codec.tool_shapes import functions_of
from translators.requests import check_request
from translators.schema.locate import locate_error
from translators.shrinking.outline import Outline, Unit
from translators.shrinking.responses import ProviderRefusal
from translators.target import Target
from translators.tool import Tool
from translators.untyped import as_object
from translators.values import JsonObject

_MAX_CHARACTERS = 100_000
# Such as messages.3.content.0, input[3].output or messages/2.
_INDEXED_PATH = re.compile(r"\b([A-Za-z]+)[./\[](\d{1,6})\]?")
# Errors use these as plain words.
_COMMON_WORDS = ("type", "description", "content", "arguments", "required", "items", "not", "if", "default", "user")


def objections(body: JsonObject, target: Target) -> list[Finding]:
    """The findings that say that the provider may refuse the request."""
    try:
        findings = check_request(body, target)
    except InputError:
        return []
    return [each for each in findings if each.severity != "info" and each.change in (None, "refused")]


def suspects_by_findings(outline: Outline, findings: Iterable[Finding]) -> list[Unit]:
    return _units_at(outline, {finding.pointer for finding in findings})


def suspects_by_error(outline: Outline, body: JsonObject, target: Target, refusal: ProviderRefusal) -> list[Unit]:
    text = f"{refusal.words[:_MAX_CHARACTERS]} {refusal.error.param or ''}"
    places = set(_places_in_tools(body, target, refusal))
    places.update(nearest_existing(body, join_pointer("", *path)) for path in _INDEXED_PATH.findall(text) if not places)
    if found := _units_at(outline, places - {join_pointer("", name) for name in body}):
        return found
    words = set(re.findall(r"[\w$]+", text)).difference(_COMMON_WORDS)
    return _units_at(outline, {unit.pointer for unit in outline.units if unit.name in words})


def _places_in_tools(body: JsonObject, target: Target, refusal: ProviderRefusal) -> Iterator[str]:
    functions = [function for function in functions_of(body) if function.name]
    tools = [Tool(name=function.name, parameters=as_object(function.schema[0])) for function in functions]
    locations = locate_error(ReplyError(message=refusal.words, param=refusal.error.param), body, tools, target)
    for location in locations:
        for function in functions:
            if function.name == location.tool:
                yield function.schema[1] + location.pointer if location.pointer else function.pointer


def _units_at(outline: Outline, places: set[str]) -> list[Unit]:
    places = places - {""}
    around = set(map(outline.unit_around, places))
    if not places:
        return []
    return [unit for unit in outline.units if unit in around or not places.isdisjoint(enclosing_pointers(unit.pointer))]
