"""Which result answers which call. Encoding mends what this finds; checking a raw request only reports it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from translators.conversation import Message
from translators.parts import ToolCall, ToolResult
from translators.registry import DIALECTS
from translators.values import JsonObject

# A message's index and a part's.
Place = tuple[int, int]

_STORED_HISTORY_FIELDS = [name for dialect in DIALECTS.values() for name in dialect.stored_history_fields]


@dataclass
class Pairing:
    calls: dict[Place, ToolCall] = field(default_factory=dict)
    results: dict[Place, ToolResult] = field(default_factory=dict)
    # From a call's place to its result's.
    answers: dict[Place, Place] = field(default_factory=dict)
    # Each with the reason.
    orphans: dict[Place, str] = field(default_factory=dict)
    # Results with something other than results between them and their call's message.
    misplaced: list[Place] = field(default_factory=list)


def pair_results(messages: Sequence[Message]) -> Pairing:
    pairing = Pairing()
    waiting: dict[str, list[Place]] = {}
    last_speaker = -1
    for index, message in enumerate(messages):
        for position, part in enumerate(message.parts):
            place = (index, position)
            if not isinstance(part, ToolResult):
                last_speaker = index
                if isinstance(part, ToolCall) and message.role == "assistant":
                    pairing.calls[place] = part
                    waiting.setdefault(part.id, []).append(place)
                continue
            pairing.results[place] = part
            candidates = waiting.get(part.call_id)
            if not candidates:
                pairing.orphans[place] = _orphan_reason(part, was_called=candidates is not None)
                continue
            call = min(candidates, key=lambda at: (-at[0], at[1]))
            candidates.remove(call)
            pairing.answers[call] = place
            if call[0] != last_speaker:
                pairing.misplaced.append(place)
    return pairing


def _orphan_reason(result: ToolResult, *, was_called: bool) -> str:
    if was_called:
        return f"The call {result.call_id!r} already has a result."
    return f"The result for {result.call_id or result.name!r} answers no earlier call."


def pointer_to(place: Place) -> str:
    return f"/messages/{place[0]}/parts/{place[1]}"


def continues_stored_history(fields: JsonObject) -> bool:
    """Whether the provider holds the earlier turns, so that a result may answer a call that is not here."""
    return any(fields.get(name) for name in _STORED_HISTORY_FIELDS)
