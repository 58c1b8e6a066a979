"""The Share dialog: making, listing and revoking links."""

from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from playground.access.sessions import Access
from playground.base import database
from playground.base.bus import SessionChanged, bus
from playground.base.environment import is_loopback
from playground.base.refusal import Refusal
from playground.engine.deleting import delete_session
from playground.pages.support.guards import owner_writes
from playground.pages.support.panels import fill_panel
from playground.pages.support.responses import respond
from playground.session_files.packing import pack
from playground.session_files.restoring import freeze
from playground.sharing.models import Link

MAX_LINKS = 50
LIFETIMES = {
    "never": ("Never", None),
    "hour": ("In an hour", timedelta(hours=1)),
    "day": ("In a day", timedelta(days=1)),
    "week": ("In a week", timedelta(weeks=1)),
    "month": ("In 30 days", timedelta(days=30)),
}


@owner_writes
def share(request: HttpRequest, access: Access) -> HttpResponse:
    """Show the newest live link, or a new one."""
    # The lock keeps a double click from making two.
    with database.exclusive(f"links {access.session.id}"):
        link = _links_of(access).filter(snapshot=None).first() or Link.objects.create(session=access.session)
    return _show_dialog(request, access, link)


@owner_writes
def create(request: HttpRequest, access: Access) -> HttpResponse:
    kind, expiry = request.POST.get("kind", "live"), request.POST.get("expiry", "never")
    if kind not in {"live", "snapshot"} or expiry not in LIFETIMES:
        raise Refusal(f"A link's kind is live or snapshot, and its expiry one of: {', '.join(LIFETIMES)}.")
    if _links_of(access).count() >= MAX_LINKS:
        raise Refusal(f"A session can have up to {MAX_LINKS} links. Revoke one first.")
    lifetime = LIFETIMES[expiry][1]
    link = Link(session=access.session, expires_at=timezone.now() + lifetime if lifetime else None)
    if kind == "snapshot":
        freeze(pack(access.session), link)
    else:
        link.save()
    return _show_dialog(request, access, link)


@owner_writes
def revoke(request: HttpRequest, access: Access, link_id: int) -> HttpResponse:
    _delete(access.session.links.filter(id=link_id))
    return _show_dialog(request, access, _links_of(access).first())


def _links_of(access: Access) -> QuerySet[Link]:
    return Link.active().filter(session=access.session).order_by("-id")


def _delete(links: QuerySet[Link]) -> None:
    for link in links:
        if link.snapshot_id:
            delete_session(link.snapshot_id)
        else:
            link.delete()
            # Each room checks its access again, in whichever process it is.
            bus.publish(SessionChanged(link.session_id))


def _show_dialog(request: HttpRequest, access: Access, shown: Link | None) -> HttpResponse:
    # Anyone's, so that the copies behind expired snapshots do not wait for their own session to be shared again.
    _delete(Link.objects.filter(expires_at__lte=timezone.now()))
    site = (settings.PUBLIC_URL or request.build_absolute_uri("/")).rstrip("/")
    urls = {link: site + reverse("session", args=[link.token]) for link in _links_of(access)}
    context = {
        "access": access,
        "shown": shown,
        "shown_url": urls.get(shown) if shown else None,
        "links": list(urls.items()),
        "lifetimes": {name: label for name, (label, _) in LIFETIMES.items()},
        "is_loopback": is_loopback(urlsplit(site).hostname or ""),
    }
    return respond(fill_panel("dialog", render_to_string("sharing/_dialog.html", context, request)))
