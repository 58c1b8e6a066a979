"""Reads a provider's response to a probe: accepted, refused and how, or no answer to the question at all."""

import re
from collections.abc import Set
from dataclasses import dataclass
from typing import Literal

from translators.decoding import Decoder
from translators.events import ArgumentsDelta, CallStarted, Failed, ReasoningDelta, Stopped, TextDelta
from translators.findings import Blame
from translators.findings.reply_codes import PROVIDER_ERROR
from translators.reply import Reply, ReplyError
from translators.reply_codec.wire_values import excerpt
from translators.shrinking.wording import are_among, blank_out, violations_in
from translators.target import Target

Verdict = Literal["same", "accepted", "different", "unavailable"]

_QUOTED_CHARACTERS = 1000
_BUSY_STATUSES = ("408", "409", "429", "499", "503", "504", "529")
_BUSY = re.compile(
    r"overload|rate.?limit|throttl|resource.?exhausted|unavailable|timed?.?out|high demand|too many requests",
    re.IGNORECASE,
)
# Some providers answer 429 to a request that no wait would let through.
_TOO_LARGE = re.compile(r"(?:request|prompt|input|message|payload) (?:is )?too (?:large|long|big)\b", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient.?(?:quota|balance|credit)|credit balance|spend.?limit", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"model.not.found|invalid.model\b|unknown model|not a valid model|model identifier is invalid|supported API model"
    r"|\bmodels?[/ ]\S+ (?:is not found|not found|does not exist)|not_found_error model: ",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Response:
    # None if there was no answer.
    status: int | None
    body: bytes = b""


@dataclass(frozen=True)
class ProviderRefusal:
    status: int
    error: ReplyError
    blame: Blame
    # The error's message, and what else the body says, such as the words of the host behind a gateway.
    words: str
    # Whether the model had begun to write.
    follows_output: bool
    violations: tuple[str, ...]
    field: str

    def is_like(self, studied: "ProviderRefusal") -> bool:
        if (self.status, self.error.code) != (studied.status, studied.error.code):
            return False
        # The rest quotes what the model wrote, which is new each time.
        if self.blame == studied.blame == "model":
            return True
        # The field is that of the first violation, which may have gone.
        is_same_field = self.field == studied.field or len(studied.violations) > 1
        return is_same_field and are_among(self.violations, studied.violations)

    @property
    def is_busy(self) -> bool:
        """Whether it says to come back later, which tells nothing about the request."""
        if self._is_too_large:
            return False
        is_busy_status = str(self.status) in _BUSY_STATUSES or self.error.code in _BUSY_STATUSES
        return is_busy_status or (self.blame == "provider" and bool(_BUSY.search(self._labelled)))

    @property
    def may_be_outage(self) -> bool:
        return self.blame == "provider" and not self._is_too_large

    @property
    def may_be_chance(self) -> bool:
        return self.may_be_outage or self.blame == "model"

    @property
    def obstacle(self) -> str:
        """What keeps any request from being answered, if anything."""
        if self.status == 401 or self.error.refuses_key:
            return "refuses the key"
        if self.status == 402 or _NO_CREDIT.search(self._labelled):
            return "says that the account has no credit"
        return "does not have the model" if _NO_MODEL.search(self._labelled) else ""

    @property
    def _is_too_large(self) -> bool:
        return self.status == 413 or bool(_TOO_LARGE.search(self._labelled))

    @property
    def _labelled(self) -> str:
        return f"{self.error.code or ''} {self.words[:_QUOTED_CHARACTERS]}"

    def __str__(self) -> str:
        return f"HTTP {self.status}: {excerpt(self.words, 300)}" if self.words else f"HTTP {self.status}"


class ResponseReader:
    """Reads one response as it arrives."""

    def __init__(self, target: Target, status: int) -> None:
        self.status = status
        self.has_output = False
        self.has_ended = False
        self.bytes_read = 0
        self._decoder = Decoder(target, status=status)

    def read(self, bytes_so_far: bytes) -> None:
        for event in self._decoder.feed(bytes(bytes_so_far[self.bytes_read :])):
            self.has_ended |= isinstance(event, Failed | Stopped)
            self.has_output |= isinstance(event, CallStarted) or (
                isinstance(event, TextDelta | ReasoningDelta | ArgumentsDelta) and bool(event.text)
            )
        self.bytes_read = len(bytes_so_far)

    def close(self) -> Reply:
        self._decoder.close()
        return self._decoder.reply

    def refusal(self, names: Set[str]) -> ProviderRefusal | None:
        reply = self.close()
        finding = next((each for each in reply.findings if each.code == PROVIDER_ERROR.code), None)
        if reply.error is None or finding is None:
            return None
        words = reply.error.message or ""
        if finding.blame != "model":
            # The finding ends with what the body says beside its message.
            said = excerpt(words, _QUOTED_CHARACTERS) if words else "."
            words = f"{words} {finding.message.partition(f': {said}' if words else said)[2].strip()}".strip()
        field = blank_out(reply.error.param or "", names)
        violations = violations_in(words, names)
        return ProviderRefusal(self.status, reply.error, finding.blame, words, self.has_output, violations, field)
