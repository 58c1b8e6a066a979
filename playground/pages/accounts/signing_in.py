"""One's own account: the first admin, signing in and out, and a new password."""

from django.contrib.auth import login, logout, update_session_auth_hash
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods, require_POST

from playground.access.team_mode import adopt_local_work, setup_token
from playground.base.refusal import Refusal
from playground.pages.accounts.forms import ChangePasswordForm, FirstAdminForm, SignInForm
from playground.pages.accounts.guards import for_anyone, for_members
from playground.pages.accounts.throttling import Throttled, remember_browser, try_password
from playground.pages.support.responses import go_to

shows_form = require_http_methods(["GET", "HEAD", "POST"])


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


@shows_form
@for_anyone
def set_up(request: HttpRequest) -> HttpResponse:
    if (token := setup_token()) is None:
        return redirect("sign-in")
    if not constant_time_compare(request.GET.get("token", ""), token):
        raise Refusal("To make the first admin, open the whole address that `toolwire serve` printed.", status=403)
    form = FirstAdminForm(posted(request), instance=User(is_superuser=True, is_staff=True))
    if form.is_valid():
        return _enter(request, form.save())
    return render(request, "accounts/set_up.html", {"form": form})


@shows_form
@for_anyone
def sign_in(request: HttpRequest) -> HttpResponse:
    form, username = SignInForm(request, posted(request)), request.POST.get("username", "")
    try:
        if form.is_bound and try_password(request, username, form.is_valid):
            return _enter(request, form.get_user())
    except Throttled as throttled:
        # Unbound, because rendering a bound form would check the password after all.
        context = {"form": SignInForm(request, initial={"username": username}), "refusal": throttled}
        return render(request, "accounts/sign_in.html", context, status=429)
    return render(request, "accounts/sign_in.html", {"form": form, "has_no_accounts": not User.objects.exists()})


def _enter(request: HttpRequest, user: User) -> HttpResponse:
    login(request, user)
    request.session.clear_expired()
    # `createsuperuser` may have made the first admin while the server was running.
    adopt_local_work()
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and wanted.isprintable() and url_has_allowed_host_and_scheme(wanted, None)
    response = redirect(wanted if is_ours else "home")
    remember_browser(response, user.username)
    return response


@require_POST
@for_members
def sign_out(request: HttpRequest, user: User) -> HttpResponse:
    logout(request)
    return go_to(request, reverse("sign-in"))


@shows_form
@for_members
def change_password(request: HttpRequest, user: User) -> HttpResponse:
    form = ChangePasswordForm(user, posted(request))
    try:
        if form.is_bound:
            try_password(request, user.username, lambda: not form.has_error("old_password"))
    except Throttled as throttled:
        context = {"form": ChangePasswordForm(user), "refusal": throttled}
        return render(request, "accounts/password.html", context, status=429)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        return redirect(f"{reverse('password')}?changed")
    return render(request, "accounts/password.html", {"form": form, "is_changed": "changed" in request.GET})
