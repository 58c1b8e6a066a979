"""Files an app's exchange in a recording, as a turn of one of its conversations. Call these in a thread."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime

from playground.base import database
from playground.base.raw_text import show_controls
from playground.base.severity import worst_first
from playground.captures.codes import CAPTURE_NOTE
from playground.engine.planning import place_run, prepare_run
from playground.engine.recorder import save_result
from playground.runs.costing import freeze_cost
from playground.runs.models import Exchange, Run, holder_of
from playground.sessions.draft import SIMULATOR, Draft
from playground.sessions.models import Session
from playground.traffic.examining import Examined, StoredTurn, find_novelty
from playground.traffic.helper import work_on
from playground.traffic.linking import link_in
from playground.traffic.models import Summary
from playground.traffic.summaries import REPLY_FIELDS, fields_of, note_reply, summarise_request
from translators.turns import drop_explained, outline_request

LANE_ID = "app"


@dataclass(frozen=True)
class _Place:
    # None starts a conversation.
    run: Run | None = None
    parent: Exchange | None = None
    turn: int = 1
    linked_id: int | None = None


def changing_recording(session_id: str) -> AbstractContextManager[None]:
    """Whoever adds to a recording's pieces or lets them go takes turns, in every process."""
    return database.exclusive(f"recording {session_id}")


def exchange_of(examined: Examined, label: str, started_at: datetime, scenario: str = "") -> Exchange:
    """In memory its conversation has only the tools. The whole of it is stored."""
    capture, lane = examined.capture, examined.lane.model_copy(update={"id": LANE_ID})
    if scenario:
        lane.connection, lane.provider, lane.model = SIMULATOR, None, scenario
    exchange = Exchange(
        lane_id=LANE_ID,
        lane=lane,
        connection_label=show_controls(label)[:100],
        is_pasted=True,
        target=examined.turn.target,
        url=show_controls(capture.url),
        request_headers=capture.request_headers,
        started_at=started_at,
    )
    return exchange.with_values(conversation=examined.tools, request_body=capture.request_body or b"")


def file_exchange(session: Session, examined: Examined, exchange: Exchange) -> Summary:
    """Save an exchange that is under way or has ended."""
    with changing_recording(session.id):
        place = _place_for(session, examined)
        earlier = _turn_of(place.parent)
        novelty = work_on(len(exchange.request_body), find_novelty, earlier, examined.turn)
        findings = [*novelty.findings, *drop_explained(examined.findings, novelty.findings)]
        exchange.request_findings = [*worst_first(findings), *map(CAPTURE_NOTE.found, examined.capture.notes)]
        summary = summarise_request(exchange, examined.outline, novelty, place.turn)
        if not exchange.is_active:
            note_reply(summary, exchange)
            freeze_cost(exchange, session.owner_id)
        Exchange.conversation.store_whole(exchange, examined.turn.conversation, holder_of(session))
        exchange.store_values(holder_of(session))
        run = place.run or prepare_run(session, Draft(lanes=[exchange.lane]))
        database.transact(_save, run, exchange, summary, place)
        run.session = session
    return summary


def file_reply(summary: Summary, exchange: Exchange) -> None:
    """Save the result of an exchange that was filed while it was under way."""
    if summary.answer is None:
        note_reply(summary, exchange)
    with changing_recording(summary.session_id):
        # The summary comes first, so that whoever finds the exchange ended also finds its answer.
        database.in_turn(Summary.objects.filter(pk=exchange.id).update, **fields_of(summary, REPLY_FIELDS))
        save_result(exchange)


def summarise_copy(session: Session) -> None:
    """For a recording that was restored from a file, whose exchanges already have their places and findings."""
    turns: dict[int | None, int] = {None: 0}
    asked: set[tuple[int, int | None]] = set()
    exchanges = Exchange.objects.filter(run__session=session).order_by("id")
    followed = set(exchanges.values_list("parent_id", flat=True))
    for exchange_id in list(exchanges.values_list("id", flat=True)):
        exchange = exchanges.select_related("parent").get(id=exchange_id)
        later = StoredTurn(Exchange.conversation.as_bytes(exchange), exchange.target, exchange.request_body)
        novelty = find_novelty(_turn_of(exchange.parent), later)
        exchange.conversation = later.read().conversation
        turns[exchange_id] = turns[exchange.parent_id] + 1
        outline = outline_request(exchange.conversation, exchange.target, {})
        summary = summarise_request(exchange, outline, novelty, turns[exchange_id])
        note_reply(summary, exchange)
        summary.exchange, summary.session, summary.is_followed = exchange, session, exchange_id in followed
        summary.is_again = (exchange.run_id, exchange.parent_id) in asked
        asked.add((exchange.run_id, exchange.parent_id))
        database.in_turn(summary.save, force_insert=True)


def _place_for(session: Session, examined: Examined) -> _Place:
    if (link := link_in(session.id, examined.outline)) is None:
        return _Place()
    linked = Exchange.objects.select_related("run").get(id=link.key)
    turn = Summary.objects.values_list("turn", flat=True).get(pk=link.key)
    if link.kind == "retry":
        return _Place(linked.run, linked.parent, turn, linked.id)
    return _Place(linked.run, linked, turn + 1, linked.id)


def _turn_of(exchange: Exchange | None) -> StoredTurn | None:
    if exchange is None:
        return None
    reply = None if exchange.is_active else exchange.reply
    return StoredTurn(Exchange.conversation.as_bytes(exchange), exchange.target, reply=reply)


def _save(run: Run, exchange: Exchange, summary: Summary, place: _Place) -> None:
    exchange.run = run if place.run else place_run(run)
    exchange.parent_id = place.parent.id if place.parent else None
    summary.is_again = bool(place.run) and run.exchanges.filter(parent_id=exchange.parent_id).exists()
    exchange.save()
    summary.exchange, summary.session_id = exchange, run.session_id
    summary.save(force_insert=True)
    if place.linked_id:
        Summary.objects.filter(pk=place.linked_id).update(is_followed=True)
