"""The few shapes that every family's calls take. Each reads what follows an opening marker."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from translators.leaks.cursor import Cursor, NoCallError, Reading
from translators.leaks.literals import read_members
from translators.leaks.results import LeakedCall
from translators.leaks.typing_by_schema import read_json_or_text, type_parameter
from translators.tool import Tool
from translators.values import JsonObject

MINIMAX_PREFIX = "]<]minimax[>["
_NAME_KEYS = ("name", "tool_name")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")
_IN_TAG = re.compile(r"[^<>\n]*")
_ATTRIBUTE = re.compile(r"""(\w*)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_RECIPIENT = re.compile(r"to=(?:functions\.)?([\w.-]+)")
_HARMONY_WORDS = re.compile(r"[\w .=-]*")


class Source(Cursor):
    def __init__(self, tools: Mapping[str, Tool]) -> None:
        super().__init__()
        self.tools = tools
        # The text ended early, so its end closes nothing.
        self.is_cut = False

    def typed(self, tool: str, key: str, text: str) -> Any:
        return type_parameter(text, key, self.tools[tool].parameters if tool in self.tools else {})


Calls = Reading[list[LeakedCall]]
Grammar = Callable[[Source], Calls]


def _call(name: str, arguments: Any, family: str = "") -> list[LeakedCall]:
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return [LeakedCall(family, name, text)]


def _load(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise NoCallError(f"its JSON does not parse at {place} ({error.msg.removesuffix(' at')})") from error
    except (ValueError, RecursionError) as error:
        raise NoCallError("its JSON nests too deep or has too long a number") from error


def _from_envelopes(text: str) -> list[LeakedCall]:
    value, calls = _load(text), []
    for envelope in value if isinstance(value, list) and value else [value]:
        fields = envelope if isinstance(envelope, dict) else {}
        fields = fields["function"] if isinstance(fields.get("function"), dict) else fields
        name = next((fields[key] for key in _NAME_KEYS if key in fields), None)
        if not name or not isinstance(name, str):
            raise NoCallError("its JSON names no tool")
        arguments = [fields[key] for key in _ARGUMENT_KEYS if key in fields]
        if not arguments and fields.keys() - {*_NAME_KEYS, "id", "type", "tool_call_id"}:
            raise NoCallError("its JSON has no `arguments` field")
        calls += _call(name, arguments[0] if arguments else {})
    return calls


def _json_arguments(source: Source) -> Reading[str]:
    yield from source.space()
    yield from source.expect("{")
    text = "{" + (yield from source.bracketed(1))
    _load(text)
    return text


def json_envelope(source: Source) -> Calls:
    """`{"name": …, "arguments": …}`, or a list of them."""
    yield from source.space()
    if not (yield from source.peek("{", "[")):
        raise NoCallError("no call follows it")
    return _from_envelopes((yield from source.bracketed()))


def open_json_list(source: Source) -> Calls:
    """The same, where the marker ends with the list's bracket."""
    yield from source.space()
    if not (yield from source.peek("{")):
        raise NoCallError
    return _from_envelopes("[" + (yield from source.bracketed(1)))


def name_then_json(*separators: str) -> Grammar:
    """`add[ARGS]{…}`, or an envelope. Kimi spells the name `functions.add:0`."""

    def read(source: Source) -> Calls:
        yield from source.space()
        if (yield from source.peek("{", "[")):
            return (yield from json_envelope(source))
        name = yield from source.name()
        yield from source.space()
        if (yield from source.take("[CALL_ID]")):
            yield from source.name()
        yield from source.take(*separators)
        if name not in source.tools:
            name = re.sub(r"^functions\.|:\d+$", "", name)
        return _call(name, (yield from _json_arguments(source)))

    return read


def deepseek(source: Source) -> Calls:
    """V3 writes `function`, the separator, the name and a code fence; V3.1 the name, the separator and the JSON."""
    name = yield from source.name()
    yield from source.space()
    yield from source.expect("<｜tool▁sep｜>")
    yield from source.space()
    if (yield from source.peek("{")):
        return _call(name, (yield from _json_arguments(source)))
    name = yield from source.name()
    yield from source.space()
    if fence := (yield from source.take("```")):
        yield from source.take("json")
    arguments = yield from _json_arguments(source)
    if fence:
        yield from source.space()
        yield from source.take(fence)
    return _call(name, arguments)


def harmony(source: Source) -> Calls:
    """The recipient may stand before or after the channel. A header without one opens an ordinary message."""
    header = yield from source.run(_HARMONY_WORDS)
    while (yield from source.take("<|channel|>", "<|constrain|>")) and len(header) < 400:
        header += " " + (yield from source.run(_HARMONY_WORDS))
    recipient = _RECIPIENT.search(header)
    if not recipient:
        raise NoCallError
    yield from source.take("<|message|>")
    return _call(recipient[1], (yield from _json_arguments(source)))


def python_calls(source: Source) -> Calls:
    """`add(a=1)`, one a line, or a list of them."""
    yield from source.space()
    if (yield from source.take("[")):
        return (yield from _python_list(source, (yield from source.name())))
    name = yield from source.name()
    yield from source.expect("(")
    return _call(name, (yield from read_members(source, ")")))


def _python_list(source: Source, name: str) -> Calls:
    calls: list[LeakedCall] = []
    while True:
        yield from source.expect("(")
        calls += _call(name, (yield from read_members(source, ")")))
        yield from source.space()
        if (yield from source.expect("]", ",")) == "]":
            return calls
        name = yield from source.name()


def python_or_json(source: Source) -> Calls:
    yield from source.space()
    return (yield from (json_envelope if (yield from source.peek("{")) else python_calls)(source))


def gemma(source: Source) -> Calls:
    yield from source.space()
    yield from source.expect("call:")
    name = yield from source.name()
    yield from source.expect("{")
    return _call(name, (yield from read_members(source, "}")))


def untagged(source: Source) -> Calls:
    """Llama's forms have no marker, so they count only when they name a declared tool."""
    depth = 0
    if (yield from source.take("[")):
        depth = 1
        yield from source.space()
        if not (yield from source.peek("{")):
            name = yield from source.name()
            if name not in source.tools:
                raise NoCallError
            return (yield from _python_list(source, name))
    yield from source.expect("{")
    if (yield from _quoted_member(source, "type")) == "function":
        yield from source.space()
        yield from source.expect(",")
    if (yield from _quoted_member(source, "name")) not in source.tools:
        raise NoCallError
    yield from source.bracketed(depth + 1)
    value = _load(text := source.held())
    # A tool's definition has a name and `parameters` too.
    for envelope in value if isinstance(value, list) else [value]:
        if not isinstance(envelope, dict) or "description" in envelope or not envelope.keys() & _ARGUMENT_KEYS:
            raise NoCallError
    return _from_envelopes(text)


def _quoted_member(source: Source, key: str) -> Reading[str]:
    yield from source.space()
    if not (yield from source.take(f'"{key}"')):
        return ""
    for mark in ':"':
        yield from source.space()
        yield from source.expect(mark)
    value = yield from source.name()
    yield from source.expect('"')
    return value


def json_or_key_tags(source: Source) -> Calls:
    """What else `<tool_call>` opens: Hermes's JSON, or GLM's name with key and value tags."""
    if (yield from source.peek("{", "[")):
        return (yield from json_envelope(source))
    name, arguments = (yield from source.name()), {}
    yield from source.space()
    if (yield from source.peek("{")):
        return _call(name, (yield from _json_arguments(source)), "GLM")
    while (yield from source.take("<arg_key>")):
        key = (yield from source.run(_IN_TAG)).strip()
        yield from source.expect("</arg_key>")
        yield from source.space()
        yield from source.expect("<arg_value>")
        arguments[key] = source.typed(name, key, (yield from source.until("</arg_value>")))
        yield from source.take("</arg_value>")
        yield from source.space()
    yield from _end_of_tags(source, ("</tool_call>",), has_arguments=bool(arguments))
    return _call(name, arguments, "GLM")


def _end_of_tags(source: Source, closers: tuple[str, ...], *, has_arguments: bool) -> Reading[None]:
    """A stop sequence often eats the closing tag, so the end of the text closes a call that has arguments."""
    is_closed = yield from source.peek(*closers)
    has_ended = source.at == len(source.text) and source.is_final and not source.is_cut
    if not is_closed and not (has_arguments and has_ended):
        raise NoCallError(f"`{closers[0]}` does not follow where it should")


@dataclass(frozen=True)
class Tags:
    """A tag that names the tool, then one tag for each parameter. The marker has read the first tag's start."""

    parameter_openers: tuple[str, ...]
    parameter_closers: tuple[str, ...]
    closers: tuple[str, ...]
    tag_end: str = ">"
    # Qwen puts each value on a line of its own, and sometimes forgets to close it.
    pads_values: bool = False
    # The family to name when the body is JSON instead of tags.
    json_family: str = ""

    def __call__(self, source: Source) -> Calls:
        name, _ = yield from self._read_tag(source, "tool")
        yield from _skip_gap(source)
        if (yield from source.peek("{")):
            return _call(name, (yield from _json_arguments(source)), self.json_family)
        arguments: JsonObject = {}
        while not (yield from source.peek(*self.closers)) and (yield from source.peek("<")):
            if (yield from source.take(*self.parameter_openers)):
                key, value = yield from self._read_parameter(source, name)
            else:
                key, value = yield from _read_element(source, name)
            arguments[key] = value
            yield from _skip_gap(source)
        yield from _end_of_tags(source, self.closers, has_arguments=bool(arguments))
        return _call(name, arguments)

    def _read_tag(self, source: Source, subject: str) -> Reading[tuple[str, dict[str, str]]]:
        inside = yield from source.run(_IN_TAG)
        attributes = {key: "".join(values) for key, *values in _ATTRIBUTE.findall(inside)}
        if self.pads_values and not attributes:
            attributes["name"] = inside.strip(" \"'")
        name = next((attributes[key] for key in ("name", "tool", "key", "") if attributes.get(key)), "")
        if not name:
            raise NoCallError(f"a tag names no {subject}")
        yield from source.expect(self.tag_end)
        return name, attributes

    def _read_parameter(self, source: Source, tool: str) -> Reading[tuple[str, Any]]:
        key, attributes = yield from self._read_tag(source, "parameter")
        implied = tuple(f"\n{tag}" for tag in self.parameter_openers + self.closers) if self.pads_values else ()
        text = yield from source.until(*self.parameter_closers, *implied)
        is_closed = yield from source.take(*self.parameter_closers)
        if self.pads_values:
            text = text.removeprefix("\n").removesuffix("\n" if is_closed else "")
        if attributes.get("string") == "true" or attributes.get("type") == "string":
            return key, text
        if "string" in attributes or "type" in attributes:
            return key, read_json_or_text(text)
        return key, source.typed(tool, key, text)


def _read_element(source: Source, tool: str) -> Reading[tuple[str, Any]]:
    """`<a>1</a>`: the tag is the parameter's name."""
    yield from source.take("<")
    key = yield from source.run(_IN_TAG)
    if not re.fullmatch(r"[\w.-]+", key):
        raise NoCallError("it holds a tag that is not a parameter")
    yield from source.expect(">")
    text = yield from source.until(f"</{key}>")
    yield from source.take(f"</{key}>")
    return key, source.typed(tool, key, text.replace(MINIMAX_PREFIX, ""))


def _skip_gap(source: Source) -> Reading[None]:
    yield from source.space()
    yield from source.take(MINIMAX_PREFIX)
