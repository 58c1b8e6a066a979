"""Estimates the input tokens of a request from its text, with no tokenizer. Media and files count as nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from translators.json_text import JsonError, dump_json, load_json
from translators.registry import DIALECTS, dialect_named
from translators.reply_codec.wire_values import as_count
from translators.request_codec.tool_shapes import Listed, functions_of
from translators.text import well_formed
from translators.untyped import as_object, as_string
from translators.values import JsonObject

# About one token each: a short word, three digits, three signs, a line break, or a character beyond ASCII.
_PIECE = re.compile(r"[A-Za-z]{1,9}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,3}|\n+|[^\x00-\x7f]")
# Media, signatures and encrypted reasoning.
_ENCODED = re.compile(r"data:[\w/+.-]+;base64,|[A-Za-z0-9+/=_-]{100,}+$")
# Of a longer text, only this much is counted, and the rest is taken to be like it.
_SAMPLE_LENGTH = 100_000
_TOOL_FIELDS = ("tools", "toolConfig", "functions")

# The tokens that a model's own prompt template adds, always and for having tools. Medians of recorded traffic.
_TEMPLATE_TOKENS = {
    "claude": (8, 540),
    "command": (500, 930),
    "deepseek": (5, 240),
    "gemini-": (0, 0),
    "grok": (190, 10),
    "nova": (0, 860),
    "stral": (10, 25),
}
_USUAL_TEMPLATE_TOKENS = (7, 0)


@dataclass(frozen=True)
class ToolShare:
    # As it was sent, which may be an alias.
    name: str
    tokens: int
    # Of the input tokens, from 0 to 1.
    share: float


def estimate_input_tokens(body: bytes, model: str = "") -> int:
    """Give `model` where the dialect names it in the address instead of the body."""
    request = _read(body)
    if not request:
        return estimate_text_tokens(body.decode(errors="replace"))
    fields = {name for dialect in DIALECTS.values() for name in dialect.parser.CONVERSATION_FIELDS}
    name, tools = (model or as_string(request.get("model"))).lower(), functions_of(request)
    family = next((family for family in _TEMPLATE_TOKENS if family in name), "")
    always, for_tools = _TEMPLATE_TOKENS.get(family, _USUAL_TEMPLATE_TOKENS)
    return always + (for_tools if tools else 0) + _count_history(request, fields) + sum(map(_count_tool, tools))


def tool_shares(body: bytes, dialect: str, input_tokens: int | None) -> list[ToolShare]:
    """What each function's own definition takes, in the order sent. What a provider adds around them is in no share.

    With no `input_tokens`, the shares are of the estimate.
    """
    request = _read(body)
    tools = functions_of(request)
    counts = [_count_tool(tool) for tool in tools]
    written = sum(counts) + _count_history(request, set(dialect_named(dialect).parser.CONVERSATION_FIELDS))
    whole = max(as_count(input_tokens) or estimate_input_tokens(body), 1)
    # Never scaled up: a larger count may be due to media, a template or a history that the provider holds.
    scale = min(1.0, whole / max(written, 1))
    return [
        ToolShare(well_formed(tool.name), round(count * scale), count * scale / whole)
        for tool, count in zip(tools, counts, strict=True)
    ]


def _read(body: bytes) -> JsonObject:
    try:
        return as_object(load_json(body, lenient=True))
    except JsonError:
        return {}


def _count_tool(tool: Listed) -> int:
    # A deferred tool stays out of the prompt until the model searches for it.
    if tool.fields.get("defer_loading") is True:
        return 0
    return estimate_text_tokens(dump_json([tool.name, tool.fields.get("description"), tool.schema[0]]))


def _count_history(request: JsonObject, fields: set[str]) -> int:
    texts = _texts([request.get(name) for name in fields.difference(_TOOL_FIELDS)])
    return sum(estimate_text_tokens(text) for text in texts if not _ENCODED.match(text))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif value is not None:
        yield str(value)


def estimate_text_tokens(text: str) -> int:
    return round(len(_PIECE.findall(text, 0, _SAMPLE_LENGTH)) * max(1, len(text) / _SAMPLE_LENGTH))
