"""The neutral request beside the one that was sent, with what the translation changed marked in both."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from typing import Any

from django.utils.safestring import SafeString

from playground.inspector.showing import Shown, encodable, read_json, show_bytes, show_value
from playground.runs.models import Exchange
from translators.errors import InputError
from translators.findings import Finding
from translators.parts import ToolCall
from translators.pointers import is_within, join_pointer, nearest_existing, resolve_pointer
from translators.requests import SentRequest, encode_request
from translators.values import JsonObject

_NOTE_CHARACTERS = 400
_NOTES_PER_PLACE = 3
_FOCUS = ' aria-current="true"'


@dataclass
class Side:
    """One of the two documents, with the explanation of each marked place."""

    document: Any
    tones: dict[str, str] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)
    # The place that a link asked for.
    focus: str = ""

    def mark(self, pointer: str, tone: str, note: str) -> None:
        if pointer:
            self.notes.setdefault(pointer, []).append(note[:_NOTE_CHARACTERS])
            self.tones[pointer] = min(tone, self.tones.get(pointer, tone), key=["error", "warning", "info"].index)

    def show(self) -> Shown:
        """A long document is cut, so a place past the cut is shown with only what is around it."""
        root, parent = "", self.focus.rpartition("/")[0] or self.focus
        for root in dict.fromkeys(["", parent, self.focus]):
            html = self._render(root)
            if not self.focus or _FOCUS in html:
                break
        return Shown("pretty", SafeString(html), f"Only {root} is shown, since the whole is long." if root else "")

    def _render(self, root: str) -> str:
        tones = {place.removeprefix(root): tone for place, tone in self.tones.items() if is_within(place, root)}
        # Text is escaped, quotes included, so only a real attribute can match.
        head, *marked = show_value(resolve_pointer(self.document, root), tones).split(' data-pointer="')
        places = {encodable(escape(place)): root + place for place in tones}
        pieces = [head]
        for piece in marked:
            pointer, _, rest = piece.partition('"')
            place = places[pointer]
            note = encodable(escape(" ".join(list(dict.fromkeys(self.notes[place]))[:_NOTES_PER_PLACE])))
            pieces.append(f'{_FOCUS if place == self.focus else ""} data-note="{note}"{rest}')
        return "".join(pieces)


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
    # None if today's translator would not write these bytes, as with a pasted request.
    encoded: SentRequest | None


def neutral_request(exchange: Exchange) -> JsonObject:
    """The conversation without the fields that say nothing."""
    document = exchange.conversation.model_dump(exclude={"findings"}, exclude_defaults=True)
    for message, dumped in zip(exchange.conversation.messages, document.get("messages", ()), strict=True):
        parts = zip(message.parts, dumped["parts"], strict=True)
        dumped["parts"] = [{"type": part.type, **fields} for part, fields in parts]
    return {name: list(value) if isinstance(value, tuple) else value for name, value in document.items()}


def compare_request(exchange: Exchange, view: str, focus: Finding | None) -> Translation:
    body, encoded = bytes(exchange.request_body), _encode_again(exchange)
    neutral, sent = Side(neutral_request(exchange)), Side(None)
    with suppress(ValueError):
        sent.document = read_json(body)
    tools = {tool.name: position for position, tool in enumerate(exchange.conversation.tools)}
    for finding in exchange.request_findings:
        for side, wanted in zip((neutral, sent), _places(finding, tools, encoded), strict=True):
            place = nearest_existing(side.document, wanted)
            side.mark(place, finding.severity, finding.message)
            if finding is focus:
                side.focus = place
    if encoded:
        _mark_unexplained(exchange, encoded, sent)
    shown = sent.show() if view == "pretty" and sent.document is not None else show_bytes(body, view)
    return Translation(neutral.show(), shown, list(_aliases(exchange, encoded)) if encoded else [], encoded)


def _encode_again(exchange: Exchange) -> SentRequest | None:
    with suppress(InputError):
        encoded = encode_request(exchange.conversation, exchange.target)
        if encoded.content == bytes(exchange.request_body):
            return encoded
    return None


def _places(finding: Finding, tools: dict[str, int], encoded: SentRequest | None) -> tuple[str, str]:
    """Where a finding points in the neutral request and in the body. Empty where it has no place."""
    if finding.tool in tools:
        schema = encoded.tool_pointers.get(finding.tool, "") if encoded else ""
        return f"/tools/{tools[finding.tool]}/parameters{finding.pointer}", schema and schema + finding.pointer
    # The findings of a pasted request come from checking its body, and point into that.
    return (finding.pointer, "") if encoded else ("", finding.pointer)


def _mark_unexplained(exchange: Exchange, encoded: SentRequest, sent: Side) -> None:
    """A finding names a place in the authored schema. What the rewrite put in its stead may stand elsewhere."""
    for tool in exchange.conversation.tools:
        if schema := encoded.tool_pointers.get(tool.name):
            for pointer, note in _differences(tool.parameters, resolve_pointer(encoded.body, schema), schema):
                if pointer not in sent.notes:
                    sent.mark(pointer, "info", note)


def _differences(authored: Any, sent: Any, pointer: str) -> Iterator[tuple[str, str]]:
    if isinstance(authored, dict) and isinstance(sent, dict):
        for key, value in sent.items():
            if key in authored:
                yield from _differences(authored[key], value, join_pointer(pointer, key))
            else:
                yield join_pointer(pointer, key), "Added in translation."
    elif authored != sent:
        yield pointer, "Rewritten in translation."


def _aliases(exchange: Exchange, encoded: SentRequest) -> Iterator[Alias]:
    for authored, alias in encoded.tool_aliases.items():
        if authored != alias:
            yield Alias(authored, alias)
    for message in exchange.conversation.messages:
        for part in message.parts:
            if isinstance(part, ToolCall):
                yield Alias(part.provider_id, encoded.call_ids.get(part.id), part.name or part.id)
