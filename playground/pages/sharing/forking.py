"""A viewer's own copy of a shared session."""

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from playground.access.sessions import Access, needs_sign_in
from playground.base.limits import MAX_TITLE_LENGTH
from playground.pages.support.guards import viewer_posts, viewer_reads
from playground.pages.support.panels import show_panel
from playground.pages.support.responses import go_to
from playground.pages.support.users import acting_user
from playground.session_files.packing import pack
from playground.session_files.restoring import restore

SUFFIX = " (fork)"


@viewer_posts
def fork(request: HttpRequest, access: Access) -> HttpResponse:
    if needs_sign_in(request.user):
        return go_to(request, redirect_to_login(reverse("session-fork-offer", args=[access.key])).url)
    # The link would be paused if it held any that its owner has not chosen to show.
    file = pack(access.session, keeps_credentials=True)
    file.title = file.title[: MAX_TITLE_LENGTH - len(SUFFIX)] + SUFFIX
    return go_to(request, restore(file, acting_user(request)).get_absolute_url())


@viewer_reads
def offer(request: HttpRequest, access: Access) -> HttpResponse:
    """Where signing in leads back to. It is a GET, so it cannot make the copy itself."""
    return show_panel(request, access, "dialog", "sharing/_fork.html", {})
