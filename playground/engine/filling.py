"""Makes a new session that already has runs. That takes many short steps, so it is hidden until the last."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error
from django.utils import timezone

from playground.base import database
from playground.engine.deleting import delete_session
from playground.sessions.draft import Draft
from playground.sessions.models import Session
from playground.storage.pieces import SessionGone


@contextmanager
def filling(session: Session) -> Iterator[None]:
    """Save the session, and let the block add its runs. If that fails, nothing is left."""
    draft, session.draft, session.hidden_at = session.draft, Draft(), timezone.now()
    database.in_turn(session.save, force_insert=True)
    try:
        session.draft = draft
        yield
        session.hidden_at = None
        # The draft comes last, since SQLite writes a changed row again whole.
        if not Session.objects.filter(id=session.id).update(hidden_at=None, draft=draft):
            raise SessionGone
    except BaseException:
        # If this fails too, the engine clears it away later.
        with suppress(Error):
            delete_session(session.id)
        raise
