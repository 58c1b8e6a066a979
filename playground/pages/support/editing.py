"""Editing a session from a request, and the check that a tab shows what it is about to send."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.http import Http404, HttpRequest

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.sessions.case import Case
from playground.sessions.changing import changing
from playground.sessions.draft import Draft, Lane, ToolEntry

Item = TypeVar("Item", Case, Lane, ToolEntry)


@contextmanager
def editing(request: HttpRequest, access: Access) -> Iterator[Draft]:
    """Yield the current draft and save it afterwards, unless the block raises. `access.session` is kept current."""
    session, tab = access.session, request.headers.get("X-Tab", "")[:16]
    with changing(session) as draft:
        # A whole form cannot be merged, so a client that posts them can ask to be refused when it is behind.
        if tab and tab != session.edited_by and request.headers.get("X-Revision") != str(session.revision):
            raise Refusal("This session was changed in another tab, so your last edit is not saved.", status=409)
        session.edited_by = tab
        yield draft


def check_is_shown(request: HttpRequest, access: Access) -> None:
    """Call this before a request goes to a provider. What is then sent must come from `access.session`."""
    revision = str(access.session.revision)
    if request.headers.get("X-Shown-Revision", revision) != revision:
        raise Refusal("Nothing was sent, because the session has just changed. Check it and try again.", status=409)


def find_by_id(items: list[Item], item_id: str) -> Item:
    for item in items:
        if item.id == item_id:
            return item
    raise Http404
