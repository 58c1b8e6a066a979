"""The grammars in which each parameter stands between tags, as text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from translators.leaks.cursor import NoCallError, Reading, Watch
from translators.leaks.grammars import json_envelope
from translators.leaks.literals import read_members
from translators.leaks.preview import Members, without_first_break
from translators.leaks.source import Calls, Source, one_call
from translators.leaks.typing_by_schema import read_json_or_text

MINIMAX_PREFIX = "]<]minimax[>["
_IN_TAG = re.compile(r"[^<>\n]*")
_ATTRIBUTE = re.compile(r"""(\w*)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_WORDS = re.compile(r"(?!name)[\w ]+")
_OTHER_THAN_STRINGS = ("1", "true", "[]", "{}")


def json_or_key_tags(source: Source) -> Calls:
    """What `<tool_call>` opens: Hermes's JSON, GLM's name with key and value tags, or a blend that models invent."""
    if (yield from source.peek("{", "[")):
        return (yield from json_envelope(source))
    if (yield from source.take("<name>", "<tool_name>")):
        return (yield from _name_and_arguments(source))
    name, members = (yield from source.name()), Members(source.preview)
    if (yield from source.take("(")):
        return one_call(name, (yield from read_members(source, ")")))
    yield from source.space()
    if (yield from source.peek("{")):
        return (yield from source.call_with_json(name, "GLM"))
    while (yield from source.take("<arg_key>")):
        source.preview.begin(name, "GLM")
        key = (yield from source.run(_IN_TAG)).strip()
        yield from source.expect("</arg_key>")
        yield from source.space()
        yield from source.expect("<arg_value>")
        members.open(key)
        convert = partial(source.typed, name, key)
        members.close(convert((yield from source.until("</arg_value>", watch=_watch_for(members, convert)))))
        yield from source.take("</arg_value>")
        yield from source.space()
    yield from _end_of_tags(source, ("</tool_call>", "</longcat_tool_call>"), has_arguments=bool(members))
    return one_call(name, members.text, "GLM")


def _name_and_arguments(source: Source) -> Calls:
    name = yield from source.name()
    for tags in (("</name>", "</tool_name>"), ("<arguments>", "<parameters>")):
        yield from source.space()
        yield from source.expect(*tags)
    calls = yield from source.call_with_json(name)
    yield from source.space()
    yield from source.take("</arguments>", "</parameters>")
    return calls


def _watch_for(members: Members, convert: Callable[[str], Any]) -> Watch:
    """Only a value that can be nothing but a string is shown before its tag closes."""
    return members.write_string if all(convert(text) == text for text in _OTHER_THAN_STRINGS) else None


def _end_of_tags(source: Source, closers: tuple[str, ...], *, has_arguments: bool) -> Reading[None]:
    """A stop sequence often eats the closing tag, so the end of the text closes a call that has arguments."""
    is_closed = yield from source.peek(*closers)
    has_ended = source.at == len(source.text) and source.is_final and not source.is_cut
    if not is_closed and not (has_arguments and has_ended):
        raise NoCallError(f"`{closers[0]}` is missing where it is expected")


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
    # With no namespace, a tag that names no tool may be a placeholder in prose: `<invoke method>`.
    is_plain_word: bool = False

    def __call__(self, source: Source) -> Calls:
        name, _, is_empty = yield from self._read_tag(source, "tool")
        if is_empty:
            return one_call(name, {})
        yield from _skip_gap(source)
        if (yield from source.peek("{")):
            return (yield from source.call_with_json(name, self.json_family))
        members = Members(source.preview)
        while not (yield from source.peek(*self.closers)) and (yield from source.peek("<")):
            source.preview.begin(name)
            is_parameter = yield from source.take(*self.parameter_openers)
            yield from (self._read_parameter if is_parameter else _read_element)(source, name, members)
            yield from _skip_gap(source)
        yield from _end_of_tags(source, self.closers, has_arguments=bool(members))
        return one_call(name, members.text)

    def _read_tag(self, source: Source, subject: str) -> Reading[tuple[str, dict[str, str], bool]]:
        """Return the name, all attributes, and whether the tag closes itself."""
        inside = yield from source.run(_IN_TAG)
        inside, is_empty = inside.removesuffix("/"), inside.endswith("/")
        attributes = {key: "".join(values) for key, *values in _ATTRIBUTE.findall(inside)}
        if self.pads_values and not attributes:
            attributes["name"] = inside.strip(" \"'")
        name = next((attributes[key] for key in ("name", "tool", "key", "") if attributes.get(key)), "")
        if not name:
            raise NoCallError("" if self.is_plain_word and _WORDS.fullmatch(inside) else f"a tag names no {subject}")
        yield from source.expect(self.tag_end)
        return name, attributes, is_empty

    def _read_parameter(self, source: Source, tool: str, members: Members) -> Reading[None]:
        key, attributes, is_empty = yield from self._read_tag(source, "parameter")
        convert: Callable[[str], Any] = partial(source.typed, tool, key)
        if attributes.get("string") == "true" or attributes.get("type") == "string":
            convert = str
        elif "string" in attributes or "type" in attributes:
            convert = read_json_or_text
        members.open(key, is_padded=self.pads_values)
        members.close(convert("" if is_empty else (yield from self._read_value(source, _watch_for(members, convert)))))

    def _read_value(self, source: Source, watch: Watch) -> Reading[str]:
        implied = tuple(f"\n{tag}" for tag in self.parameter_openers + self.closers) if self.pads_values else ()
        text = yield from source.until(*self.parameter_closers, *implied, watch=watch)
        is_closed = yield from source.take(*self.parameter_closers)
        if not self.pads_values:
            return text
        line_break = "\r\n" if text.startswith("\r\n") else "\n"
        return without_first_break(text).removesuffix(line_break if is_closed else line_break[:-1])


def _read_element(source: Source, tool: str, members: Members) -> Reading[None]:
    """`<a>1</a>`: the tag is the parameter's name."""
    yield from source.take("<")
    key = yield from source.run(_IN_TAG)
    if not re.fullmatch(r"[\w.-]+", key):
        raise NoCallError("it holds a tag that is not a parameter")
    yield from source.expect(">")
    members.open(key)
    text = yield from source.until(f"</{key}>")
    yield from source.take(f"</{key}>")
    members.close(source.typed(tool, key, text.replace(MINIMAX_PREFIX, "")))


def _skip_gap(source: Source) -> Reading[None]:
    yield from source.space()
    yield from source.take(MINIMAX_PREFIX)
