"""User management, for admins. No change may leave the team without an active admin."""

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session as Login
from django.db import transaction
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from playground.accounts.allowance import WINDOW
from playground.accounts.models import ProviderRequest
from playground.base.bus import SessionChanged, StopRequested, bus
from playground.base.refusal import Refusal
from playground.pages.accounts.forms import NewUserForm, ResetPasswordForm
from playground.pages.accounts.guards import for_admins
from playground.pages.accounts.signing_in import posted, shows_form
from playground.pages.accounts.throttling import forget_failures
from playground.pages.support.responses import go_to
from playground.sessions.models import Session

_CHANGES = {
    "deactivate": ("is_active", False),
    "activate": ("is_active", True),
    "promote": ("is_superuser", True),
    "demote": ("is_superuser", False),
}


@require_safe
@for_admins
def list_users(request: HttpRequest, admin: User) -> HttpResponse:
    recent = ProviderRequest.objects.filter(user=OuterRef("id"), made_at__gt=timezone.now() - WINDOW)
    spent = Subquery(recent.values("user").annotate(count=Count("id")).values("count"))
    context = {
        "members": User.objects.annotate(spent=spent).order_by("-is_active", "username"),
        "limit": settings.REQUESTS_PER_HOUR,
        "just_saved": request.GET.get("saved"),
    }
    return render(request, "accounts/users.html", context)


@shows_form
@for_admins
def add_user(request: HttpRequest, admin: User) -> HttpResponse:
    form = NewUserForm(posted(request))
    if form.is_valid():
        return redirect(_list_showing(form.save()))
    return render(request, "accounts/new_user.html", {"form": form})


@shows_form
@for_admins
def reset_password(request: HttpRequest, admin: User, user_id: int) -> HttpResponse:
    if user_id == admin.id:
        return redirect("password")
    member = get_object_or_404(User, id=user_id)
    form = ResetPasswordForm(member, posted(request))
    if form.is_valid():
        forget_failures(member.username)
        return redirect(_list_showing(form.save()))
    return render(request, "accounts/reset_password.html", {"form": form, "member": member})


@require_POST
@for_admins
def change_user(request: HttpRequest, admin: User, user_id: int) -> HttpResponse:
    if (change := _CHANGES.get(request.POST.get("change", ""))) is None:
        raise Refusal(f"Choose a change: {', '.join(_CHANGES)}.")
    field, value = change
    admins = User.objects.filter(is_superuser=True, is_active=True)
    with transaction.atomic():
        # The lock keeps two admins from removing each other at the same moment.
        list(admins.select_for_update(no_key=True).order_by("id"))
        member = get_object_or_404(User, id=user_id)
        if field == "is_active" and not (member.is_active and value):
            _end_logins_of(member)
        setattr(member, field, value)
        member.save(update_fields=[field])
        if not admins.exists():
            raise Refusal(f"{member.username} is the last admin. Make someone else an admin first.")
    if not member.is_active:
        _close_sessions_of(member)
    return go_to(request, _list_showing(member) if member != admin else reverse("home"))


def _end_logins_of(member: User) -> None:
    """Django only ignores an inactive user's logins, so they would all work again once the user is active."""
    logins = Login.objects.filter(expire_date__gt=timezone.now())
    theirs = [login.pk for login in logins.iterator() if login.get_decoded().get(SESSION_KEY) == str(member.id)]
    Login.objects.filter(pk__in=theirs).delete()


def _close_sessions_of(member: User) -> None:
    """Stop their runs. On a change, each room checks access again and lets its viewers go."""
    for session_id in Session.objects.filter(owner=member).values_list("id", flat=True):
        bus.publish(StopRequested(session_id))
        bus.publish(SessionChanged(session_id))


def _list_showing(member: User) -> str:
    return f"{reverse('users')}?saved={member.id}"
