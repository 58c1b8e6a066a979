"""The one access check, for views and websockets alike.

A session's address is `/s/<key>/`. Everything under it is reached through `open_session`, and every link on
its pages is built from `Access.key`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from playground.sessions.models import Session

Visitor = AbstractBaseUser | AnonymousUser


@dataclass(frozen=True)
class Access:
    session: Session
    key: str
    can_edit: bool

    @property
    def url(self) -> str:
        return reverse("session", args=[self.key])


SessionView = Callable[Concatenate[HttpRequest, Access, ...], HttpResponseBase]
View = Callable[..., HttpResponseBase]


def sessions_of(visitor: Visitor) -> QuerySet[Session]:
    if not settings.TEAM_MODE:
        return Session.objects.filter(owner=None)
    return Session.objects.filter(owner=visitor) if isinstance(visitor, User) else Session.objects.none()


def open_session(visitor: Visitor, key: str) -> Access:
    """Raise `Http404` unless the visitor may see what `key` names."""
    return Access(get_object_or_404(sessions_of(visitor), id=key), key, can_edit=True)


def open_as_owner(visitor: Visitor, key: str) -> Access:
    access = open_session(visitor, key)
    if not access.can_edit:
        raise PermissionDenied("This link is read-only. Fork the session to change or run it.")
    return access


def viewer_reads(view: SessionView) -> View:
    """A GET view for anyone who may see the session. It gets an `Access` in place of the key."""
    return require_safe(_guard(view, open_session))


def owner_reads(view: SessionView) -> View:
    return require_safe(_guard(view, open_as_owner))


def owner_writes(view: SessionView) -> View:
    return require_POST(_guard(view, open_as_owner))


def _guard(view: SessionView, opener: Callable[[Visitor, str], Access]) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, key: str, **arguments: Any) -> HttpResponseBase:
        return view(request, opener(request.user, key), **arguments)

    return guarded
