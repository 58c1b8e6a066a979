"""The one way to change a session's inputs. Changes take turns, and each makes one new revision."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from playground.base import database
from playground.base.bus import SessionChanged, bus
from playground.sessions.draft import Draft
from playground.sessions.models import Session

_EDITED_FIELDS = ("draft", "title", "entry_keys", "earlier_models", "revision", "edited_by", "updated_at")


@contextmanager
def changing(session: Session) -> Iterator[Draft]:
    """Bring the session up to date, yield its draft, and save it afterwards unless the block raises."""
    rows = Session.objects.filter(id=session.id, hidden_at=None)
    with database.exclusive(f"draft {session.id}"):
        current = get_object_or_404(rows)
        for name in _EDITED_FIELDS:
            setattr(session, name, getattr(current, name))
        yield session.draft
        session.revision, session.updated_at = current.revision + 1, timezone.now()
        if not rows.update(**{name: getattr(session, name) for name in _EDITED_FIELDS}):
            raise Http404
    session.is_edited = True
    bus.publish(SessionChanged(session.id))
