"""Which result answers which call. Encoding mends what this finds; checking a raw request only reports it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from translators.conversation import Message
from translators.parts import Native, ToolCall, ToolResult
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
    # From each result that follows an interim one to its call.
    updates: dict[Place, Place] = field(default_factory=dict)
    # From a result to the block that it answers, where that is a call to one of the provider's own tools.
    native_answers: dict[Place, Place] = field(default_factory=dict)


def is_async(call: ToolCall) -> bool:
    """Such a call may be answered turns later, or not yet."""
    return call.opaque.get("async") is True


def _is_interim(result: ToolResult) -> bool:
    return result.opaque.get("status") == "running" or result.opaque.get("willContinue") is True


def continues_turn(messages: Sequence[Message], index: int) -> bool:
    """Whether a message adds more calls to the assistant message before it."""
    is_second = index > 0 and messages[index - 1].role == messages[index].role == "assistant"
    return is_second and any(isinstance(part, ToolCall) for part in messages[index].parts)


def pair_results(messages: Sequence[Message], *, joins_messages: bool = False) -> Pairing:
    pairing = Pairing()
    waiting: dict[str, list[Place]] = {}
    running: dict[str, Place] = {}
    natives: dict[str, Place] = {}
    turn_start = -1
    for index, message in enumerate(messages):
        is_joined = joins_messages and continues_turn(messages, index)
        for position, part in enumerate(message.parts):
            place = (index, position)
            if not isinstance(part, ToolResult):
                turn_start = turn_start if is_joined else index
                if isinstance(part, ToolCall) and message.role == "assistant":
                    pairing.calls[place] = part
                    waiting.setdefault(part.id, []).append(place)
                elif isinstance(part, Native) and isinstance(call_id := part.opaque.get("call_id"), str):
                    natives.setdefault(call_id, place)
                continue
            pairing.results[place] = part
            if candidates := waiting.get(part.call_id):
                call = min(candidates, key=lambda at: (-at[0], at[1]))
                candidates.remove(call)
                pairing.answers[call] = place
                if call[0] < turn_start:
                    pairing.misplaced.append(place)
            elif part.call_id in running:
                call = pairing.updates[place] = running.pop(part.call_id)
            elif part.call_id in natives:
                call = pairing.native_answers[place] = natives.pop(part.call_id)
            else:
                pairing.orphans[place] = _orphan_reason(part, was_called=candidates is not None)
                continue
            if _is_interim(part) and call in pairing.calls:
                running[part.call_id] = call
    return pairing


def _orphan_reason(result: ToolResult, *, was_called: bool) -> str:
    if was_called:
        return f"The call {result.call_id!r} already has a result."
    return f"The result for {result.call_id or result.name!r} matches no earlier call."


def pointer_to(place: Place) -> str:
    return f"/messages/{place[0]}/parts/{place[1]}"


def continues_stored_history(fields: JsonObject) -> bool:
    """Whether the provider holds the earlier turns, so that a result may answer a call that is not here."""
    return any(fields.get(name) for name in _STORED_HISTORY_FIELDS)
