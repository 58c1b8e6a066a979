"""Holds the failure that is studied, and gives the verdict on each response."""

from dataclasses import replace
from typing import Literal

from translators.parts import ToolCall, ToolResult
from translators.requests import parse_request
from translators.shrinking.responses import Response, ResponseReader, Verdict
from translators.target import Target
from translators.values import JsonObject

# The original shows the failure. A control is a request that only an outage would make fail alike.
Role = Literal["original", "control", "candidate"]


class Judge:
    def __init__(self, body: JsonObject, target: Target, refusal: Response | None) -> None:
        self._target = replace(target, recover_leaked_calls=False)
        self._names = _names_in(body, target)
        self._reader: ResponseReader | None = None
        # The refusal in the latest response, if any.
        self.latest = self._read(refusal).refusal(self._names) if refusal and refusal.status else None
        self.studied = self.latest if self.latest and (self.latest.obstacle or not self.latest.is_busy) else None
        self._was_given = self.studied is not None

    def is_settled(self, status: int, bytes_so_far: bytes) -> bool:
        studied = self.studied
        if status >= 300:
            return False
        if studied and studied.status >= 300:
            return True
        self._reader = reader = self._read(Response(status, bytes_so_far), self._reader)
        return reader.has_ended or bool(studied and reader.has_output and not studied.follows_output)

    def verdict(self, response: Response, role: Role) -> Verdict:
        studied, earlier = self.studied, self.latest
        self.latest = self._reader = None
        if response.status is None:
            return "unavailable"
        if response.status < 300 and (studied.status >= 300 if studied else not response.body):
            return "accepted"
        reader = self._read(response)
        self.latest = refusal = reader.refusal(self._names)
        if refusal is None:
            is_past_failure = reader.has_output and not (studied and studied.follows_output)
            return "accepted" if is_past_failure or reader.close().stop_reason else "unavailable"
        if refusal.is_busy or refusal.obstacle:
            return "unavailable"
        if studied and refusal.is_like(studied):
            return "unavailable" if role == "control" else "same"
        # A server's error is studied once it has come twice, and only until the request gets a refusal instead.
        is_lasting = not refusal.may_be_outage or (not studied and earlier is not None and refusal.is_like(earlier))
        if role == "original" and is_lasting and not self._was_given:
            self.studied = refusal
            return "same"
        if refusal.may_be_outage:
            return "unavailable"
        # The request got as far as the model.
        return "accepted" if refusal.blame == "model" and studied and studied.blame != "model" else "different"

    def _read(self, response: Response, reader: ResponseReader | None = None) -> ResponseReader:
        if reader is None or reader.status != response.status or reader.bytes_read > len(response.body):
            reader = ResponseReader(self._target, response.status or 0)
        reader.read(response.body)
        return reader


def _names_in(body: JsonObject, target: Target) -> frozenset[str]:
    conversation = parse_request(body, target)
    parts = [part for message in conversation.messages for part in message.parts]
    return frozenset(
        [
            *(tool.name for tool in conversation.tools),
            *(part.provider_id or "" for part in parts if isinstance(part, ToolCall)),
            *(part.call_id for part in parts if isinstance(part, ToolResult)),
        ]
    )
