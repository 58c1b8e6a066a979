"""The Share dialog: making, listing and revoking links."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from playground.access.sessions import Access, withheld_credentials
from playground.base import database
from playground.base.bus import SessionChanged, bus
from playground.base.environment import is_loopback
from playground.base.refusal import Refusal
from playground.engine.deleting import delete_session
from playground.pages.support.guards import owner_writes
from playground.pages.support.panels import fill_panel
from playground.pages.support.responses import respond
from playground.runs.credentials import Credential, credentials_in, list_credentials
from playground.session_files.packing import pack
from playground.session_files.restoring import freeze
from playground.sessions.models import Session
from playground.sharing.models import Link

MAX_LINKS = 50
LIFETIMES = {
    "never": ("Never", None),
    "hour": ("In an hour", timedelta(hours=1)),
    "day": ("In a day", timedelta(days=1)),
    "week": ("In a week", timedelta(weeks=1)),
    "month": ("In 30 days", timedelta(days=30)),
}
USUAL_LIFETIME = "week"


@owner_writes
def share(request: HttpRequest, access: Access) -> HttpResponse:
    """Show the newest link, a live one if there is any. Only a session that never had a link gets one unasked."""
    # The lock keeps a double click from making two.
    with database.exclusive(f"links {access.session.id}"):
        link = _links_of(access).filter(snapshot=None).first() or _links_of(access).first()
        if Session.objects.filter(id=access.session.id, has_had_link=False, links=None).exists():
            link = _new_link(access, USUAL_LIFETIME)
            link.save()
    return _show_dialog(request, access, link)


@owner_writes
def create(request: HttpRequest, access: Access) -> HttpResponse:
    kind, expiry = request.POST.get("kind", "live"), request.POST.get("expiry", "never")
    if kind not in {"live", "snapshot"} or expiry not in LIFETIMES:
        raise Refusal(f"A link's kind is live or snapshot, and its expiry one of: {', '.join(LIFETIMES)}.")
    if _links_of(access).count() >= MAX_LINKS:
        raise Refusal(f"A session can have up to {MAX_LINKS} links. Revoke one first.")
    link = _new_link(access, expiry)
    if kind == "snapshot":
        freeze(pack(access.session), link)
    else:
        link.save()
    return _show_dialog(request, access, link, credentials_in(access.session) if link.snapshot_id else ())


@owner_writes
def revoke(request: HttpRequest, access: Access, link_id: int) -> HttpResponse:
    _delete(access.session.links.filter(id=link_id))
    return _show_dialog(request, access, _links_of(access).first())


@owner_writes
def allow(request: HttpRequest, access: Access, link_id: int) -> HttpResponse:
    """Let a link show the credentials that the dialog listed. Any that have come since still pause it."""
    link = get_object_or_404(_links_of(access), id=link_id)
    listed = set(request.POST.get("fingerprints", "").split())
    chosen = [each.fingerprint for each in _withheld_by(link, access) if each.fingerprint in listed]
    link.allowed_credentials = " ".join([*link.allowed_credentials.split(), *chosen])
    database.in_turn(partial(link.save, update_fields=["allowed_credentials"]))
    return _show_dialog(request, access, link)


def _new_link(access: Access, expiry: str) -> Link:
    lifetime = LIFETIMES[expiry][1]
    return Link(session=access.session, expires_at=timezone.now() + lifetime if lifetime else None)


def _withheld_by(link: Link, access: Access) -> list[Credential]:
    return withheld_credentials(link, link.snapshot or access.session, remembers=True)


def _links_of(access: Access) -> QuerySet[Link]:
    return Link.active().filter(session=access.session).order_by("-id")


def _delete(links: QuerySet[Link]) -> None:
    for link in links:
        Session.objects.filter(id=link.session_id).update(has_had_link=True)
        if link.snapshot_id:
            delete_session(link.snapshot_id)
        else:
            link.delete()
            # Each room checks its access again, in whichever process it is.
            bus.publish(SessionChanged(link.session_id))


def _show_dialog(
    request: HttpRequest, access: Access, shown: Link | None, masked: Sequence[Credential] = ()
) -> HttpResponse:
    # Anyone's, so that the copies behind expired snapshots do not wait for their own session to be shared again.
    _delete(Link.objects.filter(expires_at__lte=timezone.now()))
    site = (settings.PUBLIC_URL or request.build_absolute_uri("/")).rstrip("/")
    urls = {link: site + reverse("session", args=[link.token]) for link in _links_of(access)}
    withheld = {link: found for link in urls if (found := _withheld_by(link, access))}
    # The one shown comes first. Any other waits while the dialog says what a new snapshot lacks.
    paused = shown if shown in withheld else None if masked else next(iter(withheld), None)
    context = {
        "paused": paused,
        "paused_links": withheld,
        "listed_credentials": list_credentials(withheld[paused] if paused else masked),
        "fingerprints": " ".join(each.fingerprint for each in withheld[paused]) if paused else "",
        "access": access,
        "shown": shown,
        "shown_url": urls.get(shown) if shown else None,
        "links": list(urls.items()),
        "lifetimes": {name: label for name, (label, _) in LIFETIMES.items()},
        "usual_lifetime": USUAL_LIFETIME,
        "is_loopback": is_loopback(urlsplit(site).hostname or ""),
    }
    return respond(fill_panel("dialog", render_to_string("sharing/_dialog.html", context, request)))
