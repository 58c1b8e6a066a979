"""A history as one row of parts, since dialects and apps group the same parts into different messages."""

from collections.abc import Sequence
from dataclasses import dataclass

from translators.conversation import Message
from translators.parts import Media, Native, Part, Text, ToolCall, ToolResult
from translators.requests.pairing import Place, pair_results
from translators.turns.digests import digest, digest_call, sorted_json, without_cache_marks


@dataclass(frozen=True, slots=True)
class Entry:
    place: Place
    part: Part
    is_models: bool
    # A digest of what it says. Empty for what apps freely leave out or move: reasoning, state and cache marks.
    content: str

    @property
    def shape(self) -> str:
        """The same, except that results all look alike, so that it outlasts blanking them."""
        return "result" if isinstance(self.part, ToolResult) else self.content

    @property
    def call_id(self) -> str:
        return (self.part.provider_id or "") if isinstance(self.part, ToolCall) else ""


class History:
    def __init__(self, messages: Sequence[Message]) -> None:
        self.messages = messages
        self.pairing = pair_results(messages)
        self.entries = [
            Entry((index, position), part, message.role == "assistant", _digest_part(part, message.role))
            for index, message in enumerate(messages)
            for position, part in enumerate(message.parts)
        ]

    def step_at(self, start: int) -> list[Entry]:
        """The model's parts in a row from there: what one reply became."""
        end = start
        while end < len(self.entries) and self.entries[end].is_models:
            end += 1
        return self.entries[start:end]

    def results_from(self, start: int) -> list[tuple[Place, ToolResult]]:
        """The results from there to the model's next step, or to the one after it if it stands there."""
        results = []
        for entry in self.entries[start + len(self.step_at(start)) :]:
            if entry.is_models:
                break
            if isinstance(entry.part, ToolResult):
                results.append((entry.place, entry.part))
        return results

    def step_starts(self) -> list[int]:
        """Where each reply stands. Results that answer no call show where one was left out."""
        starts: list[int] = []
        is_first_orphan = True
        for at, entry in enumerate(self.entries):
            if entry.is_models and not (at and self.entries[at - 1].is_models):
                starts.append(at)
                is_first_orphan = True
            elif entry.place in self.pairing.orphans and is_first_orphan:
                starts.append(at)
                is_first_orphan = False
        return starts

    def end_of(self, earlier: "History") -> int | None:
        """Where `earlier` ends in this history, if this one starts with all of it."""
        wanted = [entry for entry in earlier.entries if entry.content]
        own = [at for at, entry in enumerate(self.entries) if entry.content][: len(wanted)]
        if [_identity(self.entries[at]) for at in own] != [_identity(entry) for entry in wanted]:
            return None
        end = own[-1] + 1 if own else 0
        # A cache mark may stand there still.
        while end < len(self.entries) and not (self.entries[end].content or self.entries[end].is_models):
            end += 1
        return end


def _identity(entry: Entry) -> tuple[str, str]:
    return entry.content, entry.call_id


def _digest_part(part: Part, role: str) -> str:
    if isinstance(part, ToolCall):
        return digest_call(part)
    if isinstance(part, ToolResult):
        text = part.content if isinstance(part.content, str) else sorted_json(part.content)
        return digest("result", text, *(media.source for media in part.media))
    if isinstance(part, Media):
        return digest("media", part.source)
    if isinstance(part, Text) and (text := part.text.strip()):
        return digest(role, text)
    if isinstance(part, Native) and role != "assistant" and (fields := without_cache_marks(part.opaque)):
        return digest(sorted_json(fields))
    return ""
