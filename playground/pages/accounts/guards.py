"""Who may reach the account pages. In local mode they do not exist."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse

from playground.accounts.roles import is_admin
from playground.pages.support.users import acting_user

View = Callable[..., HttpResponse]
UserView = Callable[Concatenate[HttpRequest, User, ...], HttpResponse]


def for_anyone(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if not settings.TEAM_MODE:
            raise Http404
        return view(request)

    return login_not_required(guarded)


def for_members(view: UserView) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if (user := acting_user(request)) is None:
            raise Http404
        return view(request, user, **arguments)

    return guarded


def for_admins(view: UserView) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, user: User, **arguments: Any) -> HttpResponse:
        if not is_admin(user):
            raise PermissionDenied("Only an admin can manage users.")
        return view(request, user, **arguments)

    return for_members(guarded)
