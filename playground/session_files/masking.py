"""Masks a session's credentials in a copy of it. The mask keeps lengths, so chunks and frames stay where they were."""

from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import blake2b
from typing import Any, TypeVar

from pydantic import TypeAdapter

from playground.base.endings import Ending
from playground.connections.endpoints import HIDDEN
from playground.engine.recorder import Recorder
from playground.runs.credentials import Credential, credentials_of, credentials_of_tool, exposed_headers, stretches_of
from playground.runs.models import Exchange, ToolRun, split_body
from translators.cache import SizedCache
from translators.findings import Finding
from translators.findings.tool_codes import CREDENTIAL_REMOVED
from translators.limits import MEGABYTE
from translators.redaction import Redaction, Removal, describe_removals

T = TypeVar("T")

# These are large and shared by many rows, so they go through `data` once, and `exchange` leaves them alone.
INPUT_FIELDS = ("inputs", "conversation", "request_body")
_SMALL_FIELDS = ("lane", "target", "url", "connection_label", "request_headers", "response_headers", "ending_detail")
_ENTRY_BYTES = 200
# Its list of removals is not used, so no place needs a name.
_ANYWHERE = ""


class Masking:
    def __init__(self, credentials: Sequence[Credential] | None) -> None:
        """With None it changes nothing. Until it knows of a credential, it costs next to nothing."""
        self._is_wanted = credentials is not None
        self._redaction = Redaction(keeps_length=True)
        self._known: set[str] = set()
        self._learn(credential.value for credential in credentials or ())

    def data(self, data: bytes) -> bytes:
        return b"".join(map(self._stretch, stretches_of(data))) if self._known else data

    def value(self, value: T) -> T:
        if not self._known:
            return value
        kind: type = type(value)
        data = _adapter(kind).dump_json(value)
        masked: T = value if (changed := self.data(data)) == data else _adapter(kind).validate_json(changed)
        return masked

    def exchange(self, exchange: Exchange) -> None:
        """Change a row that has ended and will not be saved. A finding lists what it held."""
        # A reply that was still arriving when the session was searched may bring more.
        found = credentials_of(exchange) if self._is_wanted else {}
        self._learn(found)
        if not self._known:
            return
        removals = list(found.values())
        exchange.request_headers = exchange.request_headers | dict.fromkeys(exposed_headers(exchange), HIDDEN)
        for name in _SMALL_FIELDS:
            setattr(exchange, name, self.value(getattr(exchange, name)))
        frozen, body = exchange.reply, self._redaction.body(exchange.response_body, _ANYWHERE, is_reply=True)
        if body != exchange.response_body or self.value(frozen) is not frozen:
            # What a lane shows is kept in fragments, which no search would join.
            duration_ms = exchange.duration_ms
            chunks = split_body(body, exchange.chunks)
            Recorder(exchange).record_whole(chunks, Ending(exchange.ending), exchange.ending_detail)
            exchange.duration_ms = duration_ms
            removals = removals or [Removal("a repeat of a credential", "the reply")]
        # The verdict stays that of the bytes that were received.
        reply = self.value(exchange.reply.model_copy(update={"findings": self._findings(frozen.findings)}))
        notes = [CREDENTIAL_REMOVED.found(describe_removals(removals))] if removals else []
        exchange.with_values(reply=reply, request_findings=[*self._findings(exchange.request_findings), *notes])

    def learn_from(self, row: ToolRun) -> None:
        """It may have ended since the session was searched."""
        if self._is_wanted:
            self._learn(credentials_of_tool(row))

    def _learn(self, values: Iterable[str]) -> None:
        if new := set(values) - self._known:
            self._known |= new
            self._redaction.learn(new)
            # An agent sends its whole history again on every turn. Empty for a stretch that has nothing to mask.
            self._masked: SizedCache[bytes] = SizedCache(20 * MEGABYTE)

    def _findings(self, findings: Sequence[Finding]) -> tuple[Finding, ...]:
        quotation = self._redaction.quotation
        quoted = (each.model_copy(update={"message": quotation(each.message, _ANYWHERE)}) for each in findings)
        return tuple(map(self.value, quoted))

    def _stretch(self, stretch: bytes) -> bytes:
        key = blake2b(stretch).digest()
        if (masked := self._masked.get(key)) is None:
            masked = self._redaction.body(stretch, _ANYWHERE)
            masked = b"" if masked is stretch else masked
            self._masked.put(key, masked, _ENTRY_BYTES + len(masked))
        return masked or stretch


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
