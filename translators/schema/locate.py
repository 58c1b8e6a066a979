"""Points a provider's error message at the authored tool and field that it is about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from translators.aliases import tool_aliases
from translators.json_schema.keywords import CONSTRAINTS, all_schemas, listed_types
from translators.json_schema.translate import translate_schema
from translators.pointers import join_pointer, nearest_existing, resolve_pointer
from translators.profiles import resolve_profile
from translators.reply import ReplyError
from translators.target import Target
from translators.tool import Tool
from translators.values import JsonObject

Field = Literal["parameters", "name", "description"]

_MAX_LOCATIONS = 100
_MAX_MESSAGE = 100_000
_SCHEMA_KEYS = ("parameters", "parametersJsonSchema", "parameters_json_schema", "input_schema", "inputSchema")
_SEPARATORS = "./[]'\", "
# tools[3], tools.3, tools/3, or a validator's ["tools", 3]. AWS counts from 1 where it adds "member".
_INDEXED = re.compile(
    r"\b(?P<list>tools|functions)(?:[\[./]|['\"], ?)(?P<index>\d{1,6})\]?(?P<member>\.member)?"
    r"(?:\.function_?[dD]eclarations[\[.](?P<declaration>\d{1,6})\]?)?"
)
_NAMED = re.compile(
    r"(?i:function|tool)(?: name)?(?: was| found)?:? (?:['\"`]([^'\"`]{1,200})['\"`]|([\w.:-]{0,200}\w)(?:[,:]| but|$))"
    r"|(?<![\w.-])([\w.-]{1,200}): tool parameter|(?i:duplicate function declaration found): ([\w.:-]{0,200}\w)"
)
_VERTEX = re.compile(r"`?([\w.:-]{1,200})`? functionDeclaration `?parameters((?:\.[\w-]+)*)")
_SCHEMA_PATH = re.compile(r"[Ii]n context=\(|(?<![\w/])#?(?=/(?:properties|\$defs|definitions)/)")
_UNKNOWN_FIELD = re.compile(r'Unknown name "([^"]+)"')
_MISSING_PROPERTY = re.compile(r"Missing '([^']+)'")
_REFUSED_KEYWORDS = re.compile(
    r"'(\$?\w+)' is not (?:permitted|supported)|is not a valid (format)|'(additionalProperties)' is required"
    r"|propert(?:y|ies) ([\w', ]{1,200}) (?:is|are) not supported|does not support ([\w, ]{1,40}) at the top level"
)
_FOR_TYPE = re.compile(r"For '(\w+)' type")


@dataclass(frozen=True)
class Location:
    # The authored name.
    tool: str
    # Into the authored schema. Empty for the whole schema, and for the other fields.
    pointer: str = ""
    field: Field = "parameters"


@dataclass(frozen=True)
class _Sent:
    name: str
    schema: Any


def locate_error(error: ReplyError, body: JsonObject, tools: Sequence[Tool], target: Target) -> list[Location]:
    """Find the places that `error` names. `body` is the request that was refused."""
    aliases = tool_aliases(tools, target)
    authored = {tool.name: tool for tool in tools} | {aliases[tool.name]: tool for tool in tools}
    # Gateways quote the upstream error as JSON text.
    message = (error.message or "")[:_MAX_MESSAGE].replace('\\"', '"').replace("\\n", "\n")
    lines = re.sub(r"(In context=\([^)]*\),) *\n", r"\1 ", message).split("\n")
    if error.param:
        lines[0] += f" ; {error.param}"
    found: dict[Location, None] = {}
    for line in lines[:_MAX_LOCATIONS]:
        for sent, path in _tools_in(line, body):
            if tool := authored.get(sent.name):
                found |= dict.fromkeys(_locations(tool, sent, path, line, target))
    precise = {each.tool for each in found if each != Location(each.tool)}
    return [each for each in found if each != Location(each.tool) or each.tool not in precise][:_MAX_LOCATIONS]


def _tools_in(line: str, body: JsonObject) -> Iterator[tuple[_Sent, str]]:
    """Yield each tool that a line names, with the path that follows it."""
    indexed = [(_at_index(match, body), line[match.end() :]) for match in _INDEXED.finditer(line)][:_MAX_LOCATIONS]
    if any(sent for sent, _ in indexed):
        yield from ((sent, path) for sent, path in indexed if sent)
        return
    every = [sent for entry in (*_listed(body, "tools"), *_listed(body, "functions")) for sent in _definitions(entry)]
    names = {name for match in _NAMED.finditer(line) for name in match.groups() if name}
    if vertex := _VERTEX.search(line):
        # Vertex AI names the properties alone, without the keywords between them.
        yield from ((sent, vertex[2].replace(".", ".properties.")) for sent in every if sent.name == vertex[1])
    elif named := [sent for sent in every if sent.name in names]:
        yield from ((sent, ".name" if re.search("(?i)(function|tool) name|duplicate", line) else "") for sent in named)
    elif start := _SCHEMA_PATH.search(line):
        # xAI gives a path and no tool, so the tools in which it goes furthest are the suspects.
        depths = [_follow(sent.schema, line[start.end() :]).count("/") for sent in every]
        deepest = max([2, *depths])
        yield from ((sent, "") for sent, depth in zip(every, depths, strict=True) if depth == deepest)


def _listed(body: JsonObject, key: str) -> list[Any]:
    config = body.get("toolConfig")
    listed = body.get(key, config.get(key) if isinstance(config, dict) else None)
    return listed if isinstance(listed, list) else []


def _at_index(match: re.Match[str], body: JsonObject) -> _Sent | None:
    entries = _listed(body, match["list"])
    if not match.string.endswith("toolConfig.", 0, match.start()):
        # A model behind Bedrock counts the tools without Bedrock's cache points.
        entries = [entry for entry in entries if not (isinstance(entry, dict) and "cachePoint" in entry)]
    index, declaration = int(match["index"]) - bool(match["member"]), int(match["declaration"] or 0)
    found = _definitions(entries[index]) if 0 <= index < len(entries) else []
    if match["declaration"] and declaration >= len(found) and index == 0:
        # A gateway put the flat list that we sent into one list of declarations.
        found = [sent for entry in entries for sent in _definitions(entry)]
    return found[declaration] if declaration < len(found) else None


def _definitions(entry: Any) -> list[_Sent]:
    if not isinstance(entry, dict):
        return []
    declarations = entry.get("functionDeclarations", entry.get("function_declarations"))
    if isinstance(declarations, list):
        return [sent for declaration in declarations for sent in _definitions(declaration)]
    if wrapped := entry.get("function", entry.get("toolSpec")):
        return _definitions(wrapped)
    schema = next((entry[key] for key in _SCHEMA_KEYS if key in entry), None)
    if "inputSchema" in entry and isinstance(schema, dict):
        schema = schema.get("json", schema)
    return [_Sent(str(entry.get("name")), schema)]


def _locations(tool: Tool, sent: _Sent, path: str, line: str, target: Target) -> Iterator[Location]:
    path = re.sub(r"^(?:['\", .]+(?:function|custom|toolSpec)\b)*", "", path, flags=re.IGNORECASE)
    for field in ("name", "description"):
        if re.match(rf"['\", .]+{field}\b", path):
            yield Location(tool.name, field=field)
            return
    if start := _SCHEMA_PATH.search(line):
        pointer = _follow(sent.schema, line[start.end() :])
    else:
        pointer = _follow(sent.schema, re.sub(rf"^['\", .]+(?:{'|'.join(_SCHEMA_KEYS)})\b(?:\.json)?", "", path))
    for place in _refined(sent.schema, pointer, line) or [pointer]:
        yield Location(tool.name, _authored_pointer(place, tool, sent, target))


def _follow(schema: Any, path: str) -> str:
    """Walk down a schema for as long as the text spells its keys, in any provider's notation."""
    pointer = ""
    while (step := _next_step(schema, path := path.lstrip(_SEPARATORS))) is not None:
        key, length = step
        pointer, path = join_pointer(pointer, key), path[length:]
        schema = schema[key]
        # OpenAI walks into each member of a list of types.
        path = re.sub(r"^', 'type', '\d+'", "", path)
    return pointer


def _next_step(value: Any, path: str) -> tuple[str | int, int] | None:
    number = re.match(r"(\d{1,6})\b(\]\.value)?", path)
    if isinstance(value, list):
        return (int(number[1]), number.end(1)) if number and int(number[1]) < len(value) else None
    if not isinstance(value, dict):
        return None
    # Protobuf reads a map as a list of entries: properties[2].value is the third property.
    if number and number[2] and int(number[1]) < len(value):
        return list(value)[int(number[1])], number.end()
    spellings = {spelling: key for key in value for spelling in (_snake(key), join_pointer("", key)[1:], key)}
    matches = (s for s in spellings if s and path.startswith(s) and not re.match(r"[\w-]", path[len(s) : len(s) + 1]))
    longest = max(matches, key=len, default=None)
    return None if longest is None else (spellings[longest], len(longest))


def _snake(key: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), key)


def _refined(root: Any, pointer: str, line: str) -> list[str]:
    """Narrow a place down to the keywords or the property that the sentence names."""
    schema = resolve_pointer(root, pointer)
    if not isinstance(schema, dict):
        return []
    if unknown := _UNKNOWN_FIELD.search(line):
        return [join_pointer(pointer, unknown[1])]
    if missing := _MISSING_PROPERTY.search(line):
        return [join_pointer(pointer, "properties", missing[1])]
    refused = _REFUSED_KEYWORDS.search(line)
    named = re.findall(r"[$\w]+", refused[refused.lastindex or 0]) if refused else []
    if for_type := _FOR_TYPE.search(line):
        # Anthropic names the type and the keywords, but not the place.
        holders = [pair for pair in all_schemas(schema, pointer) if for_type[1] in listed_types(pair[0].get("type"))]
        named = named or [word for word in re.findall(r"'(\w+)'", line) if word in CONSTRAINTS]
    else:
        holders = [(schema, pointer)]
    return [join_pointer(place, keyword) for holder, place in holders for keyword in named if keyword in holder]


def _authored_pointer(pointer: str, tool: Tool, sent: _Sent, target: Target) -> str:
    """Undo whichever translation gave the sent schema. A captured request went through none of ours."""
    if sent.schema != tool.parameters:
        profile = resolve_profile(target)
        for rules_id in (profile.schema_rules, profile.lenient_schema_rules):
            translated = translate_schema(tool, rules_id)
            if translated.schema == sent.schema:
                pointer = translated.authored_pointer(pointer)
                break
    return nearest_existing(tool.parameters, pointer)
