"""Stores a capture as a run of one exchange. What it did not record, such as timings, stays unknown."""

from django.contrib.auth.models import User
from django.utils.text import Truncator

from playground.base import database
from playground.base.endings import Ending
from playground.base.raw_text import show_controls
from playground.base.severity import rank
from playground.captures import codes
from playground.captures.request import read_request
from playground.engine.filling import filling
from playground.engine.planning import place_run, prepare_run
from playground.engine.recorder import Recorder
from playground.runs.costing import freeze_cost
from playground.runs.models import Chunk, Exchange, Run, split_body
from playground.sessions.draft import Draft
from playground.sessions.models import Session
from translators.captures import Capture
from translators.registry import DIALECTS

_TITLE_LENGTH = 90


def store_capture(owner: User | None, capture: Capture, dialect: str) -> Exchange:
    exchange, draft = _read(capture, dialect)
    session = Session(owner=owner, title=_title(exchange), draft=draft)
    with filling(session):
        _save(exchange, prepare_run(session, draft))
    return exchange


def read_again(earlier: Exchange, dialect: str) -> Exchange:
    """The same bytes in another dialect, as a new run, since a link may already show the earlier reading."""
    exchange, draft = _read(_capture_of(earlier), dialect)
    _save(exchange, prepare_run(earlier.run.session, draft))
    return exchange


def record_response(exchange: Exchange, capture: Capture) -> None:
    recorder, body = Recorder(exchange), capture.response_body or b""
    recorder.begin(capture.status, capture.response_headers)
    has_response = capture.response_body is not None or capture.status is not None
    is_timed = sum(length for length, _ in capture.chunks) == len(body)
    chunks = split_body(body, capture.chunks) if is_timed else [Chunk(body, None)]
    recorder.record_whole(chunks, Ending.FINISHED if has_response else Ending.NO_RESPONSE)
    exchange.duration_ms = capture.duration_ms or exchange.duration_ms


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


def _read(capture: Capture, dialect: str) -> tuple[Exchange, Draft]:
    request = read_request(capture, dialect)
    exchange = Exchange(
        connection_label="Pasted capture",
        is_pasted=True,
        target=request.target,
        url=show_controls(capture.url),
        request_headers=capture.request_headers,
    ).with_values(conversation=request.conversation, request_body=capture.request_body or b"")
    record_response(exchange, capture)
    notes = list(capture.notes)
    if unrecorded := sorted(capture.response_headers.keys() - exchange.response_headers):
        notes.append(f"Response headers that are not recorded: {', '.join(unrecorded)}.")
    findings = [*sorted(request.findings, key=rank), *map(codes.CAPTURE_NOTE.found, notes)]
    if dialect != capture.dialect:
        findings.append(codes.DIALECT_CHOSEN.found(f"You chose to read this as {DIALECTS[dialect].label}."))
    exchange.request_findings = findings
    return exchange, Draft.of(request.conversation, [request.make_lane()])


def _save(exchange: Exchange, run: Run) -> None:
    (lane,) = run.inputs.lanes
    exchange.lane, exchange.lane_id = lane, lane.id
    freeze_cost(exchange, run.session.owner_id)
    exchange.store_values(run.holder)

    def place() -> None:
        exchange.run = place_run(run)
        exchange.save()

    database.transact(place)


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
