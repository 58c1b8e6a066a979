"""The one access check, for views and websockets alike.

A session's address is `/s/<key>/`. Everything under it is reached through `open_session`, and every link on
its pages is built from `Access.key`. The key is the session's id for its owner, and a link's token for anyone
else, who must never learn the id.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import wraps
from typing import Any, Concatenate

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser, User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from playground.sessions.models import Session
from playground.sharing.models import TOKEN_LENGTH, Link
from playground.web.responses import is_htmx

Visitor = AbstractBaseUser | AnonymousUser


@dataclass(frozen=True)
class Access:
    session: Session
    key: str
    can_edit: bool
    expires_at: datetime | None = None

    @property
    def url(self) -> str:
        return reverse("session", args=[self.key])

    @property
    def is_snapshot(self) -> bool:
        return self.session.snapshot_of_id is not None


SessionView = Callable[Concatenate[HttpRequest, Access, ...], HttpResponseBase]
View = Callable[..., HttpResponseBase]
_VIEWER_READS: set[View] = set()


def sessions_of(visitor: Visitor) -> QuerySet[Session]:
    sessions = Session.objects.filter(snapshot_of=None)
    if not settings.TEAM_MODE:
        return sessions.filter(owner=None)
    # A socket keeps its user for hours, so the account's state is read afresh.
    return sessions.filter(owner=visitor, owner__is_active=True) if isinstance(visitor, User) else sessions.none()


def open_session(visitor: Visitor, key: str) -> Access:
    """Raise `Http404` unless the visitor may see what `key` names."""
    if not _is_token(key):
        return Access(get_object_or_404(sessions_of(visitor), id=key), key, can_edit=True)
    link = get_object_or_404(Link.active(), token=key)
    session = get_object_or_404(Session, id=link.snapshot_id or link.session_id)
    return Access(session, key, can_edit=False, expires_at=link.expires_at)


def needs_sign_in(visitor: Visitor) -> bool:
    return settings.TEAM_MODE and not visitor.is_authenticated


def open_as_owner(visitor: Visitor, key: str) -> Access:
    access = open_session(visitor, key)
    if not access.can_edit:
        raise PermissionDenied("This link is read-only. Fork the session to change or run it.")
    return access


def viewer_reads(view: SessionView) -> View:
    """A GET view for anyone who may see the session. It gets an `Access` in place of the key."""
    guarded = require_safe(_guard(view, open_session))
    _VIEWER_READS.add(guarded)
    return guarded


def is_open_to_viewers(view: View) -> bool:
    return view in _VIEWER_READS


def viewer_posts(view: SessionView) -> View:
    """A POST view for anyone who may see the session. It must leave that session as it is."""
    return require_POST(_guard(view, open_session))


def owner_reads(view: SessionView) -> View:
    return require_safe(_guard(view, open_as_owner))


def owner_writes(view: SessionView) -> View:
    return require_POST(_guard(view, open_as_owner))


def _is_token(key: str) -> bool:
    # By a wide margin, so that a link which lost its end in a chat is still answered as a link.
    return len(key) > TOKEN_LENGTH // 2


def _guard(view: SessionView, opener: Callable[[Visitor, str], Access]) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, key: str, **arguments: Any) -> HttpResponseBase:
        if needs_sign_in(request.user) and not _is_token(key) and request.method == "GET" and not is_htmx(request):
            # Whether or not the session exists, so that the answer tells a stranger nothing.
            return redirect_to_login(request.get_full_path())
        return view(request, opener(request.user, key), **arguments)

    return guarded
