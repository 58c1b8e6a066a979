"""Makes a recording of exchanges that were captured elsewhere, such as those of a HAR."""

from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.utils import timezone

from playground.base.limits import MAX_RECORDED_EXCHANGES
from playground.captures.storing import record_response
from playground.engine.filling import filling
from playground.sessions.draft import Draft
from playground.sessions.models import Kind, Session
from playground.traffic.examining import examine
from playground.traffic.filing import exchange_of, file_exchange
from playground.traffic.helper import work_on
from translators.captures import Capture, HarCalls
from translators.errors import InputError


def new_recording(owner: User | None, title: str) -> Session:
    """It is not saved yet."""
    return Session(owner=owner, title=title, draft=Draft(), kind=Kind.RECORDING)


def store_captures(session: Session, captures: Iterable[Capture], dialect: str = "") -> None:
    """Save a new recording with them. `dialect` overrides what was detected."""
    common: tuple[str, ...] = ()
    with filling(session):
        for count, capture in enumerate(captures, 1):
            if count > MAX_RECORDED_EXCHANGES:
                raise InputError(f"This holds more than the limit of {MAX_RECORDED_EXCHANGES:,} calls to a model.")
            if not (dialect or capture.dialect):
                raise InputError(f"The bytes of call {count} do not tell their dialect. Choose one.")
            known = replace(capture, dialect=dialect or capture.dialect)
            examined = work_on(len(capture.request_body or b""), examine, known)
            label = examined.turn.target.host or urlsplit(capture.url.partition("[")[0]).netloc
            exchange = exchange_of(examined, label, capture.started_at or timezone.now())
            record_response(exchange, capture)
            file_exchange(session, examined, exchange)
            common = capture.notes if count == 1 else tuple(note for note in common if note in capture.notes)
        notes = captures.notes if isinstance(captures, HarCalls) else [n for n in common if not n.startswith("Removed")]
        Session.objects.filter(id=session.id).update(notes=notes)
