"""Decorators that put a session's views behind the one access check."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_POST, require_safe

from playground.access.sessions import Access, Visitor, is_token, needs_sign_in, open_as_owner, open_session
from playground.base.refusal import Refusal
from playground.pages.support.errors import show_refusal
from playground.pages.support.responses import is_htmx

SessionView = Callable[Concatenate[HttpRequest, Access, ...], HttpResponseBase]
View = Callable[..., HttpResponseBase]
_VIEWER_READS: set[View] = set()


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


def _guard(view: SessionView, opener: Callable[[Visitor, str], Access]) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, key: str, **arguments: Any) -> HttpResponseBase:
        if needs_sign_in(request.user) and not is_token(key) and request.method == "GET" and not is_htmx(request):
            # Whether or not the session exists, so that the answer tells a stranger nothing.
            return redirect_to_login(request.get_full_path())
        access = opener(request.user, key)
        try:
            response = view(request, access, **arguments)
        except Refusal as refusal:
            # Answered here, so that a page which is refused for being behind learns the revision.
            response = show_refusal(request, refusal)
        if not access.can_edit and not access.is_snapshot and request.method == "GET":
            # The view may have read a run that began, with a credential in it, after the check.
            opener(request.user, key)
        if access.can_edit:
            # By these a page tells its own edits from those of another tab.
            response["X-Revision"] = access.session.revision
            if access.session.is_edited:
                response["X-Edited"] = "1"
        return response

    return guarded
