"""Sorts one connection's messages into the calls that they belong to, and bounds what a server may send."""

import asyncio
from contextvars import ContextVar
from time import perf_counter
from typing import Any

from playground.base.limits import MAX_MCP_BYTES, MAX_MCP_MESSAGES
from playground.mcp.masking import MASKED, secrets_of
from playground.mcp.values import Message, Server
from translators.json_text import JsonError, load_json
from translators.limits import MEGABYTE
from translators.redaction import redact_text
from translators.untyped import as_object
from translators.values import JsonObject

TOO_MUCH = f"The server sent more than the limit of {MAX_MCP_BYTES // MEGABYTE} MB."
STDERR_CHARACTERS = 4_000
_NOISE_CHARACTERS = 200
_LARGE_BYTES = 100_000


class Call:
    """One thing that was asked of a server. A listing sends a request for each page."""

    def __init__(self, log: list[Message]) -> None:
        self.log = log
        self.request_ids: set[str] = set()
        self.notes: list[str] = []
        self.failure = ""
        # The last result, before the SDK judged it.
        self.result: JsonObject | None = None
        # What was wrong with the last HTTP response, if anything.
        self.refusal = ""
        # Whether the server no longer knew the session that the request named, and so ran nothing.
        self.is_forgotten = False
        self.deadline: asyncio.Timeout | None = None
        self.received_bytes = 0
        self._started = perf_counter()

    @property
    def elapsed_ms(self) -> float:
        return round((perf_counter() - self._started) * 1000, 1)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def fail(self, message: str) -> None:
        """End the wait for an answer. The first cause is the one reported."""
        self.failure = self.failure or message
        if self.deadline and not self.deadline.expired():
            self.deadline.reschedule(0)


# The SDK carries a caller's context into the task that sends its request.
current_call: ContextVar[Call | None] = ContextVar("current_call", default=None)


class Monitor:
    def __init__(self, server: Server) -> None:
        self.calls: list[Call] = []
        self.secrets = secrets_of(server)
        # Set to the reason once the connection is of no more use.
        self.ended: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.has_died = False
        self._stderr = b""
        self._first_noise = ""
        self._noise_count = self._bytes_since_answer = 0

    @property
    def stderr(self) -> str:
        return self.mask(self._stderr.decode(errors="replace"))[-STDERR_CHARACTERS:].strip()

    @property
    def notes(self) -> list[str]:
        if not self._noise_count:
            return []
        lines = "a line that is not" if self._noise_count == 1 else f"{self._noise_count:,} lines that are not"
        return [
            f"The program has printed {lines} JSON-RPC on standard output, starting with {self._first_noise!r}. "
            "Other clients may fail on that. Print to standard error instead."
        ]

    def mask(self, text: str) -> str:
        return redact_text(text, self.secrets) if self.secrets else text

    def end(self, reason: str) -> None:
        if not self.ended.done():
            self.ended.set_result(reason)
            for call in self.calls:
                call.fail(reason)

    def sent(self, text: str, request_id: object) -> None:
        if (call := current_call.get()) in self.calls and call:
            call.log.append(Message(direction="sent", at_ms=call.elapsed_ms, text=self.mask(text)))
            if request_id is not None:
                call.request_ids.add(str(request_id))

    async def received(self, data: bytes, call: Call | None = None) -> JsonObject | None:
        """Log a message, and return it. None if it is not JSON-RPC. `call` is given where the transport knows it."""
        message, text, is_masked = (
            await asyncio.to_thread(self._read, data) if len(data) > _LARGE_BYTES else self._read(data)
        )
        is_answer = message is not None and "method" not in message
        concerned = [call] if call else self._concerned_by(message)
        if is_answer and concerned:
            self._bytes_since_answer = 0
        else:
            self.count_unasked(len(data))
        for each in concerned:
            if is_masked:
                each.note(MASKED)
            each.received_bytes += len(data)
            if each.received_bytes > MAX_MCP_BYTES:
                each.fail(TOO_MUCH)
            elif is_answer or len(each.log) < MAX_MCP_MESSAGES:
                each.log.append(Message(direction="received", at_ms=each.elapsed_ms, text=text))
            else:
                each.note(f"Only the first {MAX_MCP_MESSAGES:,} messages and the answer were kept.")
        return message

    def heard_noise(self, line: bytes) -> None:
        self.count_unasked(len(line))
        if line.strip():
            self._noise_count += 1
            if not self._first_noise:
                opening = self.mask(line[: 8 * _NOISE_CHARACTERS].decode(errors="replace"))
                self._first_noise = opening.strip()[:_NOISE_CHARACTERS]

    def heard_stderr(self, chunk: bytes) -> None:
        self._stderr = (self._stderr + chunk)[-5 * STDERR_CHARACTERS :]

    def owner_of(self, request_id: object) -> list[Call]:
        return [call for call in self.calls if str(request_id) in call.request_ids]

    def count_unasked(self, size: int) -> None:
        """A server that talks without end would keep the event loop busy, also between calls."""
        self._bytes_since_answer += size
        if self._bytes_since_answer > MAX_MCP_BYTES:
            self.end(TOO_MUCH)

    def _read(self, data: bytes) -> tuple[JsonObject | None, str, bool]:
        try:
            value: Any = load_json(data, lenient=True, surrogates="replace")
        except JsonError:
            value = None
        is_message = isinstance(value, dict) and (
            "jsonrpc" in value or ("id" in value and value.keys() & {"result", "error"})
        )
        text = data.decode(errors="replace").strip()
        masked = self.mask(text)
        return value if is_message else None, masked, masked != text

    def _concerned_by(self, message: JsonObject | None) -> list[Call]:
        if message is None:
            return []
        if "method" not in message and message.get("id") is not None:
            return self.owner_of(message["id"])
        if message.get("method") == "notifications/progress":
            return self.owner_of(as_object(message.get("params")).get("progressToken"))
        # A log line does not say which request it is about.
        return [call for call in self.calls if call.request_ids]
