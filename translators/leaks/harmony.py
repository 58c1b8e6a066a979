"""OpenAI's Harmony: a header that names a recipient, then JSON. Hosts strip all of its tokens, some, or none."""

import re
from collections.abc import Container
from typing import Any

from translators.leaks.cursor import NoCallError, Reading
from translators.leaks.results import LeakedCall
from translators.leaks.source import Calls, Source, load_call_json, one_call
from translators.untyped import as_list, as_object, as_string

_NAMESPACE = "functions."
_PARALLEL = "multi_tool_use.parallel"
_RECIPIENT = re.compile(r"to=([\w.-]+)")
_HEADER_WORDS = re.compile(r"[\w .=-]*")
_ASCII_NAME = re.compile(r"[\w.-]*", re.ASCII)
# Where a token was stripped, a model in this state often writes a few stray characters of other scripts.
_STRIPPED_HEADER = re.compile(r"[^{<`\[]*")
_PROSE_WORD = re.compile(r"(?<!\S)(?![a-z]*(?:commentary|analysis|assistant|final|json|code)\b)[A-Za-z']+[,.:]?(?!\S)")
# With no token between them, the words after the name run into it.
_GLUED_WORDS = (re.compile(r"(?<![_.-])(?:json|code)$"), re.compile(r"(?<![_.-])(?:commentary|analysis)$"))
_LONGEST_HEADER = 400


def harmony(source: Source) -> Calls:
    """The recipient may stand before or after the channel. A header without one opens an ordinary message."""
    recipient = _RECIPIENT.search((yield from _read_header(source, _HEADER_WORDS)))
    if not recipient:
        raise NoCallError
    name = recipient[1].removeprefix(_NAMESPACE)
    unglued = _unglued(name, source.tools)
    return (yield from _read_body(source, unglued if unglued in source.tools else name))


def stripped_harmony(source: Source) -> Calls:
    """What follows `to=`."""
    recipient = yield from source.run(_ASCII_NAME)
    name = _unglued(recipient.removeprefix(_NAMESPACE), source.tools)
    if not (name in source.tools or name == _PARALLEL or (name and recipient.startswith(_NAMESPACE))):
        raise NoCallError
    if _PROSE_WORD.search((yield from _read_header(source, _STRIPPED_HEADER))):
        raise NoCallError
    return source.declared_only((yield from _read_body(source, name)))


def _read_header(source: Source, words: re.Pattern[str]) -> Reading[str]:
    header = yield from source.run(words)
    while (yield from source.take("<|channel|>", "<|constrain|>")) and len(header) < _LONGEST_HEADER:
        header += " " + (yield from source.run(words))
    return header


def _unglued(name: str, tools: Container[str]) -> str:
    for word in _GLUED_WORDS:
        name = name if name in tools else word.sub("", name) or name
    return name


def _read_body(source: Source, name: str) -> Calls:
    yield from source.take("<|message|>")
    if name != _PARALLEL or name in source.tools:
        return (yield from source.call_with_json(name))
    yield from source.space()
    yield from source.expect("{")
    uses = as_list(load_call_json("{" + (yield from source.bracketed(1))).get("tool_uses"))
    return [call for use in uses or [None] for call in _from_tool_use(use)]


def _from_tool_use(use: Any) -> list[LeakedCall]:
    if name := as_string(as_object(use).get("recipient_name")).removeprefix(_NAMESPACE):
        return one_call(name, use.get("parameters", {}))
    raise NoCallError("its JSON names no tool")
