"""In team mode every view needs a login, unless it says otherwise or a session's access check guards it."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin

from playground.pages.support.responses import is_htmx, notice, respond
from playground.pages.support.users import SignInRequired
from playground.sessions.models import Session

_SESSION_ROUTES = "s/<slug:key>/"


class LoginCookieMiddleware(SessionMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # All ports of a host share their cookies. One that this server does not know may be another server's login.
        if request.session.is_empty() and not request.session.modified:
            patch_vary_headers(response, ["Cookie"])
            return response
        return super().process_response(request, response)


class SignInMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable[..., Any], *arguments: Any) -> HttpResponse | None:
        is_open = not getattr(view, "login_required", True) or _session_key(request) is not None
        return _ask_to_sign_in(request) if not is_open and _is_stranger(request) else None

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        # Its owner's login may have run out. Only the key's form is looked at, so nothing is given away.
        is_owners_address = len(_session_key(request) or "") == Session._meta.get_field("id").max_length
        may_be_owner = isinstance(exception, Http404) and is_owners_address and _is_stranger(request)
        return _ask_to_sign_in(request) if may_be_owner or isinstance(exception, SignInRequired) else None


def _is_stranger(request: HttpRequest) -> bool:
    return settings.TEAM_MODE and not request.user.is_authenticated


def _session_key(request: HttpRequest) -> str | None:
    match = request.resolver_match
    return match.kwargs["key"] if match and match.route.startswith(_SESSION_ROUTES) else None


def _ask_to_sign_in(request: HttpRequest) -> HttpResponse:
    is_page = request.method == "GET" and not is_htmx(request)
    url = f"{reverse('sign-in')}?{urlencode({'next': request.get_full_path() if is_page else _page_of(request)})}"
    if not is_htmx(request):
        return redirect(url)
    # Not a success, or the page would take an edit for saved.
    response = respond(notice("You are signed out. Sign in again to go on.", "error"), status=401)
    response["HX-Redirect"] = url
    return response


def _page_of(request: HttpRequest) -> str:
    try:
        return urlsplit(request.headers.get("Referer", ""))._replace(scheme="", netloc="").geturl() or "/"
    except ValueError:
        return "/"
