"""Stores a capture as a run of one exchange. What it did not record, such as timings, stays unknown."""

from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max
from django.utils.text import Truncator

from playground.base.endings import Ending
from playground.base.raw_text import show_controls
from playground.base.severity import rank
from playground.captures import codes
from playground.captures.request import read_request
from playground.engine.recorder import Recording
from playground.engine.sending import RECORDED_HEADER
from playground.runs.models import Chunk, ChunkBatch, Exchange, Run
from playground.sessions.draft import Draft
from playground.sessions.models import Session
from translators.captures import Capture
from translators.registry import DIALECTS

_TITLE_LENGTH = 90


def store_capture(owner: User | None, capture: Capture, dialect: str) -> Exchange:
    exchange, draft = _read(_with_recorded_headers(capture), dialect)
    with transaction.atomic():
        session = Session.objects.create(owner=owner, title=_title(exchange), draft=draft)
        _save(exchange, Run.objects.create(session=session, number=1, inputs=draft), capture)
    return exchange


def read_again(earlier: Exchange, dialect: str) -> Exchange:
    """The same bytes in another dialect, as a new run, since a link may already show the earlier reading."""
    capture = _capture_of(earlier)
    exchange, draft = _read(capture, dialect)
    with transaction.atomic():
        session = Session.objects.select_for_update().get(id=earlier.run.session_id)
        number = session.runs.aggregate(last=Max("number"))["last"] + 1
        _save(exchange, Run.objects.create(session=session, number=number, inputs=draft), capture)
    return exchange


def _capture_of(exchange: Exchange) -> Capture:
    return Capture(
        url=exchange.url,
        request_headers=exchange.request_headers,
        request_body=bytes(exchange.request_body) or None,
        status=exchange.status,
        response_headers=exchange.response_headers,
        response_body=None if exchange.ending == Ending.NO_RESPONSE else exchange.read_body(),
        provider=exchange.target.provider,
        model=exchange.target.model,
        notes=tuple(f.message for f in exchange.request_findings if f.code == codes.CAPTURE_NOTE.code),
    )


def _with_recorded_headers(capture: Capture) -> Capture:
    """A response's other headers can name the account, and the session may be shared."""
    kept = {name: value for name, value in capture.response_headers.items() if RECORDED_HEADER.fullmatch(name)}
    if kept == capture.response_headers:
        return capture
    note = f"Response headers that are not recorded: {', '.join(sorted(capture.response_headers.keys() - kept))}."
    return replace(capture, response_headers=kept, notes=(*capture.notes, note))


def _read(capture: Capture, dialect: str) -> tuple[Exchange, Draft]:
    request = read_request(capture, dialect)
    findings = sorted(request.findings, key=rank)
    findings += map(codes.CAPTURE_NOTE.found, capture.notes)
    if dialect != capture.dialect:
        findings.append(codes.DIALECT_CHOSEN.found(f"You chose to read this as {DIALECTS[dialect].label}."))
    exchange = Exchange(
        connection_label="Pasted capture",
        is_pasted=True,
        target=request.target,
        conversation=request.conversation,
        url=show_controls(capture.url),
        request_headers=capture.request_headers,
        request_body=capture.request_body or b"",
        request_findings=findings,
        status=capture.status,
        response_headers=capture.response_headers,
    )
    recording = Recording(exchange)
    if capture.response_body:
        recording.feed(Chunk(capture.response_body, None))
    has_response = capture.response_body is not None or capture.status is not None
    recording.end(Ending.FINISHED if has_response else Ending.NO_RESPONSE)
    return exchange, request.make_draft()


def _save(exchange: Exchange, run: Run, capture: Capture) -> None:
    (lane,) = run.inputs.lanes
    exchange.run, exchange.lane, exchange.lane_id = run, lane, lane.id
    exchange.save()
    if capture.response_body:
        ChunkBatch.of(exchange.id, 0, [Chunk(capture.response_body, None)]).save()


def _title(exchange: Exchange) -> str:
    if exchange.ending == Ending.NO_RESPONSE:
        kind = "request to"
    elif exchange.reply.error:
        kind = "error from"
    else:
        kind = "reply from"
    source = exchange.target.model or DIALECTS[exchange.target.dialect].label
    names = ", ".join(dict.fromkeys(call.name for call in exchange.reply.tool_calls if call.name))
    title = f"Captured {kind} {source}: {names}" if names else f"Captured {kind} {source}"
    return Truncator(" ".join(show_controls(title[: 2 * _TITLE_LENGTH]).split())).chars(_TITLE_LENGTH)
