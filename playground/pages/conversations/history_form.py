"""The fields of a history's editor.

What was typed is laid over the messages. So whatever has no control (opaque state, files, the issuer) survives,
and so does an entry that is folded or was not posted. A field that was not touched keeps its exact value.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.http import QueryDict
from pydantic import TypeAdapter, ValidationError

from playground.base.refusal import Refusal
from playground.engine.result_content import as_typed, json_problem, read_content
from playground.pages.conversations.folding import OUT_OF_DATE
from playground.pages.conversations.held_files import HeldFiles
from playground.pages.conversations.history import History
from playground.pages.support.fields import Fields, Texts, save_fields, tick
from playground.runs.lines import text_of
from translators.conversation import Message
from translators.parts import Part, Text, ToolCall, ToolResult
from translators.request_codec.wire import parse_arguments
from translators.requests.pairing import Pairing, Place, pair_results

# A pair stands for the source's entries from one index up to another.
_Piece = tuple[int, int] | Message
_PIECES = TypeAdapter(list[_Piece])


def wire_ids(pairing: Pairing) -> dict[Place, str]:
    """The id that each call and result shows: the provider's own where there is one, as in the inspector."""
    ids = {place: call.provider_id or call.id for place, call in pairing.calls.items()}
    calls = _calls_by_result(pairing)
    return ids | {at: ids[calls[at]] if at in calls else result.call_id for at, result in pairing.results.items()}


def _calls_by_result(pairing: Pairing) -> dict[Place, Place]:
    return {result: call for call, result in pairing.answers.items()} | pairing.updates


@dataclass
class HistoryFields(Fields):
    history: History
    # Only the parts that a request is about, since a history can have thousands.
    places: dict[str, Place]

    @classmethod
    def posted(cls, history: History, data: QueryDict) -> "HistoryFields":
        return cls(history, history.places_of(data))

    def texts(self) -> Texts:
        ids = wire_ids(pair_results(self.history.messages)) if self.places else {}
        return {
            f"{name}-{field}": text
            for name, place in self.places.items()
            for field, text in _texts_of(self._part(place), ids.get(place)).items()
        }

    def in_whole_form(self, data: QueryDict) -> Iterable[str]:
        return [name for name in self.texts() if name in data or name.endswith("-error")]

    def store(self, texts: Texts) -> Texts:
        shown = self.texts()
        changed = {name: as_typed(text) for name, text in texts.items() if as_typed(text) != as_typed(shown[name])}
        ids = {}
        for name, text in changed.items():
            stem, _, field = name.rpartition("-")
            place = self.places[stem]
            if field == "id":
                ids[place] = text.strip()
            else:
                self.history.put(place, _edited(self._part(place), field, text))
        if ids:
            self._store_ids(ids)
        return {}

    def _store_ids(self, typed: dict[Place, str]) -> None:
        """Pair the results again by the ids that they show, so that no field changes but those that were typed in."""
        pairing = pair_results(self.history.messages)
        shown, calls = wire_ids(pairing) | typed, _calls_by_result(pairing)
        neutral_ids: dict[str, str] = {}
        for place in sorted(shown):
            part = self._part(place)
            if isinstance(part, ToolCall):
                if place in typed:
                    self.history.put(place, part.model_copy(update={"id": typed[place], "provider_id": None}))
                neutral_ids[shown[place]] = typed.get(place, part.id)
            elif place in typed or place not in calls or calls[place] in typed:
                call_id = neutral_ids.get(shown[place], shown[place])
                self.history.put(place, part.model_copy(update={"call_id": call_id}))

    def _part(self, place: Place) -> Part:
        return self.history.messages[place[0]].parts[place[1]]


def _texts_of(part: Part, wire_id: str | None) -> Texts:
    if isinstance(part, ToolCall):
        return {"name": part.name, "id": wire_id or part.id, "text": text_of(part)}
    if isinstance(part, ToolResult):
        return {"id": wire_id or part.call_id, "error": tick(part.is_error), "text": text_of(part)}
    return {"text": part.text} if isinstance(part, Text) else {}


def _edited(part: Part, field: str, text: str) -> Part:
    changes: dict[str, Any] = {"text": text}
    if isinstance(part, ToolResult):
        if field == "text":
            return part.with_content(read_content(text))
        changes = {"is_error": bool(text)}
    elif field == "name":
        changes = {"name": text.strip()}
    elif isinstance(part, ToolCall):
        is_readable = not (text.strip() and json_problem(text))
        changes = {"arguments_text": text, "arguments": parse_arguments(text) if is_readable else None}
    return part.model_copy(update=changes)


def write_pieces(messages: Sequence[Message], source: Sequence[Message], held: HeldFiles) -> str:
    """A branch is not stored until it is sent, so its form says how it differs from the history that it came from."""
    indexes = {id(message): index for index, message in enumerate(source)}
    pieces: list[_Piece] = []
    for message in messages:
        last = pieces[-1] if pieces else None
        if isinstance(last, tuple) and [message] == list(source[last[1] : last[1] + 1]):
            pieces[-1] = last[0], last[1] + 1
        elif (index := indexes.get(id(message))) is not None:
            pieces.append((index, index + 1))
        else:
            pieces.append(held.with_tokens(message))
    return _PIECES.dump_json(pieces).decode()


def read_posted_history(data: QueryDict, source: Sequence[Message], held: HeldFiles) -> History:
    """The history of a form that carries its own, in `pieces` or whole in `base`, with what was typed."""
    try:
        pieces = _PIECES.validate_json(data.get("base", data.get("pieces", "")))
    except ValidationError as error:
        raise Refusal(OUT_OF_DATE) from error
    spans = [piece for piece in pieces if isinstance(piece, tuple)]
    if any(not 0 <= start < stop <= len(source) for start, stop in spans) or sum(b - a for a, b in spans) > len(source):
        raise Refusal(OUT_OF_DATE)
    history = History.of(
        each
        for piece in pieces
        for each in (source[slice(*piece)] if isinstance(piece, tuple) else [held.with_bytes(piece)])
    )
    save_fields(_without_untouched_ids(data, history) if "base" in data else data, HistoryFields.posted(history, data))
    return history


def _without_untouched_ids(data: QueryDict, history: History) -> QueryDict:
    """A form with a `base` shows the neutral ids."""
    kept = data.copy()
    for name, (index, position) in history.places_of(data).items():
        part = history.messages[index].parts[position]
        neutral_id = part.id if isinstance(part, ToolCall) else part.call_id if isinstance(part, ToolResult) else None
        if data.get(f"{name}-id") == neutral_id:
            kept.pop(f"{name}-id", None)
    return kept
