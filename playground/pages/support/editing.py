"""The one way to change a session's draft. Two tabs never overwrite each other in silence."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils import timezone

from playground.access.sessions import Access
from playground.base import database
from playground.base.bus import SessionChanged, bus
from playground.base.refusal import Refusal
from playground.pages.support.responses import partial, respond
from playground.sessions.draft import Draft, Lane, ToolEntry
from playground.sessions.models import Session

Item = TypeVar("Item", Lane, ToolEntry)

_EDITED_FIELDS = ("draft", "title", "revision", "edited_by", "updated_at")


class Conflict(Refusal):
    def __init__(self, revision: int) -> None:
        super().__init__("This session was changed in another tab, so your last edit is not saved.", status=409)
        self.revision = revision

    def as_banner(self) -> HttpResponse:
        html = render_to_string("sessions/_conflict.html", {"message": str(self), "revision": self.revision})
        return respond(partial("banner", html, "innerHTML"), status=self.status)


@contextmanager
def editing(request: HttpRequest, access: Access) -> Iterator[Draft]:
    """Yield the current draft and save it afterwards, unless the block raises. `access.session` is kept current."""
    tab, seen_revision = request.headers.get("X-Tab", "")[:16], request.headers.get("X-Revision")
    session = access.session
    rows = Session.objects.filter(id=session.id, hidden_at=None)
    with database.exclusive(f"draft {session.id}"):
        current = get_object_or_404(rows)
        if tab and tab != current.edited_by and seen_revision != str(current.revision):
            raise Conflict(current.revision)
        session.draft, session.title = current.draft, current.title
        yield session.draft
        session.revision, session.edited_by, session.updated_at = current.revision + 1, tab, timezone.now()
        if not rows.update(**{name: getattr(session, name) for name in _EDITED_FIELDS}):
            raise Http404
    bus.publish(SessionChanged(session.id))


def find_by_id(items: list[Item], item_id: str) -> Item:
    for item in items:
        if item.id == item_id:
            return item
    raise Http404
