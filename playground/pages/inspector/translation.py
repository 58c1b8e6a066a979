"""The neutral request beside the one that was sent, with what the translation changed marked in both."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playground.base.json_values import flatten
from playground.base.raw_text import read_json
from playground.pages.support.marking import MarkedDocument
from playground.pages.support.showing import Shown, show_bytes
from playground.runs.models import Exchange
from translators.errors import InputError
from translators.findings import Finding
from translators.parts import ToolCall
from translators.pointers import join_pointer, nearest_existing, resolve_pointer
from translators.requests import SentRequest, encode_request
from translators.values import JsonObject


@dataclass(frozen=True)
class Alias:
    """A tool's name or a call's id, before and after translation."""

    original: str | None
    sent: str | None
    # For an id, the tool that was called.
    call: str = ""


@dataclass(frozen=True)
class Translation:
    neutral: Shown
    sent: Shown
    aliases: list[Alias]
    # None for a pasted request, and if this version of the translator would write other bytes.
    encoded: SentRequest | None


def neutral_request(exchange: Exchange) -> JsonObject:
    """The conversation without the fields that say nothing."""
    document = exchange.conversation.model_dump(exclude={"findings"}, exclude_defaults=True)
    for message, dumped in zip(exchange.conversation.messages, document.get("messages", ()), strict=True):
        parts = zip(message.parts, dumped["parts"], strict=True)
        dumped["parts"] = [{"type": part.type, **fields} for part, fields in parts]
    return {name: list(value) if isinstance(value, tuple) else value for name, value in document.items()}


def compare_request(exchange: Exchange, view: str, focus: Finding | None, pointer: str = "") -> Translation:
    """`pointer` is a place in the body to show, where no finding leads to it."""
    body, encoded = bytes(exchange.request_body), _encode_again(exchange)
    neutral, sent = MarkedDocument(neutral_request(exchange)), MarkedDocument(None)
    with suppress(ValueError):
        sent.value = read_json(body)
    tools = {tool.name: position for position, tool in enumerate(exchange.conversation.tools)}
    for finding in exchange.request_findings:
        # The findings of a pasted request come from checking its body, and point into that.
        places = ("", finding.pointer) if exchange.is_pasted else _places(finding, tools, encoded)
        for side, wanted in zip((neutral, sent), places, strict=True):
            place = nearest_existing(side.value, wanted)
            side.explain(place, finding.severity, finding.message)
            if finding is focus:
                side.focus = place
    if pointer:
        sent.focus = nearest_existing(sent.value, pointer)
        sent.explain(sent.focus, "error", "The search points here.")
    aliases = list(_aliases(exchange, encoded)) if encoded else []
    if encoded:
        _mark_schemas(exchange, encoded, neutral, sent)
        _mark_aliases(aliases, sent)
    shown = sent.show() if view == "pretty" and sent.value is not None else show_bytes(body, view)
    return Translation(neutral.show(), shown, aliases, encoded)


def _encode_again(exchange: Exchange) -> SentRequest | None:
    """The record holds the bytes but not the mapping, which encoding gives again."""
    with suppress(InputError):
        encoded = None if exchange.is_pasted else encode_request(exchange.conversation, exchange.target)
        if encoded and encoded.content == bytes(exchange.request_body):
            return encoded
    return None


def _places(finding: Finding, tools: dict[str, int], encoded: SentRequest | None) -> tuple[str, str]:
    """Where a finding points in the neutral request and in the body. Empty where it has no place."""
    if finding.tool not in tools:
        return finding.pointer, ""
    schema = encoded.tool_pointers.get(finding.tool, "") if encoded else ""
    return f"/tools/{tools[finding.tool]}/parameters{finding.pointer}", schema and schema + finding.pointer


def _mark_schemas(exchange: Exchange, encoded: SentRequest, neutral: MarkedDocument, sent: MarkedDocument) -> None:
    """A finding names a place in the authored schema. What the rewrite touched may stand elsewhere."""
    for position, tool in enumerate(exchange.conversation.tools):
        schema = encoded.tool_pointers.get(tool.name)
        if not schema or nearest_existing(encoded.body, schema) != schema:
            continue
        for pointer, change in _differences(tool.parameters, resolve_pointer(encoded.body, schema), ""):
            if change == "Left out":
                neutral.mark_change(f"/tools/{position}/parameters{pointer}", "Left out in translation.")
            else:
                sent.mark_change(schema + pointer, f"{change} in translation.")


def _differences(authored: Any, sent: Any, pointer: str) -> Iterator[tuple[str, str]]:
    if isinstance(authored, dict) and isinstance(sent, dict):
        for key in authored | sent:
            if key in authored and key in sent:
                yield from _differences(authored[key], sent[key], join_pointer(pointer, key))
            else:
                yield join_pointer(pointer, key), "Added" if key in sent else "Left out"
    elif authored != sent:
        yield pointer, "Rewritten"


def _mark_aliases(aliases: list[Alias], sent: MarkedDocument) -> None:
    changed = {alias.sent: alias.original for alias in aliases if alias.sent != alias.original}
    for pointer, value in flatten(sent.value) if changed else ():
        if isinstance(value, str) and value in changed:
            original = changed[value]
            sent.mark_change(pointer, f"Stands for {original}." if original else "Made up: the call had no id.")


def _aliases(exchange: Exchange, encoded: SentRequest) -> Iterator[Alias]:
    for authored, alias in encoded.tool_aliases.items():
        if authored != alias:
            yield Alias(authored, alias)
    for message in exchange.conversation.messages:
        for part in message.parts:
            if isinstance(part, ToolCall):
                yield Alias(part.provider_id, encoded.call_ids.get(part.id), part.name or part.id)
