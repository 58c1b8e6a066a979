"""The inputs that a board shows, with what is worked out from them. A room keeps this until they are edited."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from playground.pages.conversations.folding import size_of
from playground.pages.conversations.history import digest_of
from playground.sessions.draft import Draft

# Measured against reading the same JSON. A schema is walked in Python, several times.
_ENCODING_FACTOR = 4
_TRANSLATING_FACTOR = 50


@dataclass(frozen=True, eq=False)
class Inputs:
    draft: Draft

    @cached_property
    def history_digest(self) -> str:
        return digest_of(self.draft.messages)

    @cached_property
    def conversation_digest(self) -> bytes:
        return sha256(self.history_digest.encode() + self._beside_history).digest()

    @cached_property
    def digest(self) -> bytes:
        return sha256(self.history_digest.encode() + self.draft.model_dump_json(exclude={"messages"}).encode()).digest()

    @cached_property
    def reading_cost(self) -> int:
        return size_of(self.draft.messages) + len(self._beside_history)

    @property
    def encoding_cost(self) -> int:
        return _ENCODING_FACTOR * self.reading_cost + _TRANSLATING_FACTOR * len(self._beside_history)

    @cached_property
    def _beside_history(self) -> bytes:
        return self.draft.conversation().model_dump_json(exclude={"messages"}).encode()
