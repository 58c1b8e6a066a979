"""Reads a session file or a HAR into a matcher."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO

from playground.base.endings import Ending, ExchangeEnded
from playground.replay.answers import Answer, headers_for
from playground.replay.requests import RequestBody
from playground.session_files.reading import read_session_file
from playground.session_files.shared_values import SharedReader
from translators.captures import looks_like_har, stream_har
from translators.captures.har_stream import HEAD_BYTES
from translators.errors import InputError
from translators.limits import MAX_IMPORT_BYTES
from translators.registry import DIALECTS
from translators.replay import Matcher

# When the app hung up, the provider did nothing wrong.
_CLEAN_ENDINGS = (Ending.FINISHED, Ending.CANCELLED)
_UNANSWERED_ENDINGS = (Ending.UNSENT, Ending.NO_RESPONSE)
_FINAL_STATUSES = range(200, 600)


@dataclass
class Recordings:
    matcher: Matcher[Answer]
    count: int = 0
    # Who answered, and the vendors of the dialects that were spoken.
    providers: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def add(self, name: str, url: str, headers: Mapping[str, str], body: bytes | None, answer: Answer | None) -> None:
        if not body or answer is None or (answer.status or 200) not in _FINAL_STATUSES:
            self.left_out.append(name)
        else:
            self.matcher.add(url, _inflated(body, headers), answer, name)
            self.count += 1


def read_recordings(file: BinaryIO, matcher: Matcher[Answer]) -> Recordings:
    """`file` is seekable."""
    recordings, head = Recordings(matcher), file.read(HEAD_BYTES)
    if looks_like_har(head):
        _add_har(recordings, file)
    else:
        _add_session(recordings, head + file.read(MAX_IMPORT_BYTES + 1))
    if left_out := recordings.left_out:
        recordings.notes.append(f"Left out, for lack of a request or a response: {list_some(left_out)}.")
    if not recordings.count:
        raise InputError(" ".join(["The file holds no exchange to replay.", *recordings.notes]))
    return recordings


def list_some(names: Sequence[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _inflated(body: bytes, headers: Mapping[str, str]) -> bytes:
    """Some recorders keep a request as it was sent, and others inflate it and keep the header."""
    if encoding := headers.get("content-encoding"):
        with suppress(ExchangeEnded):
            inflated = RequestBody(encoding)
            inflated.feed(body)
            return bytes(inflated) or body
    return body


def _add_har(recordings: Recordings, file: BinaryIO) -> None:
    calls = stream_har(file)
    for call in calls:
        body = call.response_body or b""
        answer = Answer(
            call.status or (200 if body else None),
            headers_for(call.response_headers, body, call.dialect),
            body,
            call.chunks,
            call.wait_ms,
            call.duration_ms,
        )
        # With a status, a missing body is the exporter's doing. With neither, the connection failed.
        is_left_out = call.status is not None and call.status < 300 and call.response_body is None
        name = f"/log/entries/{calls.entry_count - 1}"
        recordings.add(name, call.url, call.request_headers, call.request_body, None if is_left_out else answer)
        recordings.providers.update(filter(None, [call.provider, call.dialect and DIALECTS[call.dialect].vendor]))
    recordings.notes += calls.notes


def _add_session(recordings: Recordings, data: bytes) -> None:
    try:
        file = read_session_file(data)
    except InputError as error:
        # Its own advice is about the pages that take other files.
        if error.reason.startswith("This is not a session file"):
            raise InputError("This is neither a session file nor a HAR. `toolwire record --save` makes one.") from None
        raise
    values = SharedReader(file)
    turns = [(run, number, each) for run in file.runs for number, each in enumerate(run.exchanges, 1)]
    for run, number, exchange in sorted(turns, key=lambda turn: turn[2].started_at):
        target, body = exchange.target, values.read(exchange, "response_body")
        answer = Answer(
            exchange.status or (200 if body else None),
            headers_for(exchange.response_headers, body, target.dialect),
            body,
            exchange.chunks,
            # When the headers came is not recorded.
            exchange.chunks[0][1] if exchange.chunks else exchange.duration_ms,
            exchange.duration_ms,
            breaks=exchange.ending not in _CLEAN_ENDINGS,
        )
        dialect = DIALECTS[target.dialect]
        recordings.add(
            f"exchange {number} of run {run.number}",
            # A pasted capture may have no address.
            exchange.url or dialect.prefix + dialect.route.write(target.model, stream=target.stream),
            exchange.request_headers,
            values.read(exchange, "request_body"),
            None if exchange.ending in _UNANSWERED_ENDINGS else answer,
        )
        recordings.providers.update(filter(None, [target.provider, dialect.vendor]))
