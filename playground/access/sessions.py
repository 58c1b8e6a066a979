"""The one access check, for views and websockets alike.

A session's address is `/s/<key>/`. Everything under it is reached through `open_session`, and every link on
its pages is built from `Access.key`. The key is the session's id for its owner, and a link's token for anyone
else, who must never learn the id.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db import OperationalError
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.crypto import salted_hmac

from playground.base import database
from playground.base.bus import Alert, bus
from playground.runs.credentials import Credential, RunsState, credentials_in
from playground.sessions.models import Session
from playground.sharing.models import TOKEN_LENGTH, Link

Visitor = AbstractBaseUser | AnonymousUser

# A later version may recognise more credentials.
_VERSION = version("toolwire")
_TOLD_TO_VIEWER = (
    "This link is paused, because the session holds what may be a key or a password. "
    "Ask its owner to press Share, and to choose what you may see."
)
_TOLD_TO_OWNER = "A viewer was turned away, because the session holds what may be a credential. Share has the details."


class LinkPaused(Http404):
    """To everything but the page that explains it, the link is gone."""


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


def sessions_of(visitor: Visitor) -> QuerySet[Session]:
    sessions = Session.objects.filter(snapshot_of=None, hidden_at=None)
    if not settings.TEAM_MODE:
        return sessions.filter(owner=None)
    # A socket keeps its user for hours, so the account's state is read afresh.
    return sessions.filter(owner=visitor, owner__is_active=True) if isinstance(visitor, User) else sessions.none()


def open_session(visitor: Visitor, key: str) -> Access:
    """Raise `Http404` unless the visitor may see what `key` names."""
    if not is_token(key):
        return Access(get_object_or_404(sessions_of(visitor), id=key), key, can_edit=True)
    link = get_object_or_404(Link.active(), token=key)
    session = get_object_or_404(Session, id=link.snapshot_id or link.session_id)
    if withheld_credentials(link, session):
        bus.publish(Alert(link.session_id, _TOLD_TO_OWNER))
        raise LinkPaused(_TOLD_TO_VIEWER)
    return Access(session, key, can_edit=False, expires_at=link.expires_at)


def withheld_credentials(link: Link, shown: Session, *, remembers: bool = False) -> list[Credential]:
    """While there are any, the link is paused. `shown` is its session, or its snapshot.

    Only the owner's request `remembers` that there were none, since a viewer never changes a row.
    """
    runs, allowed = RunsState.of(shown), set(link.allowed_credentials.split())
    searched = (_VERSION, shown.id, shown.title, shown.revision, runs, link.allowed_credentials)
    state = salted_hmac(__name__, repr(searched), algorithm="sha256").hexdigest()
    if state == link.cleared_state:
        return []
    withheld = [credential for credential in credentials_in(shown, runs) if credential.fingerprint not in allowed]
    if remembers and not withheld and not runs.active_count:
        # It only saves time, so a database that is full or locked is no reason to fail.
        with suppress(OperationalError):
            database.in_turn(Link.objects.filter(id=link.id).update, cleared_state=state)
    return withheld


def needs_sign_in(visitor: Visitor) -> bool:
    return settings.TEAM_MODE and not visitor.is_authenticated


def open_as_owner(visitor: Visitor, key: str) -> Access:
    access = open_session(visitor, key)
    if not access.can_edit:
        raise PermissionDenied("This link is read-only. Fork the session to change or run it.")
    return access


def is_token(key: str) -> bool:
    # By a wide margin, so that a link which lost its end in a chat is still answered as a link.
    return len(key) > TOKEN_LENGTH // 2
