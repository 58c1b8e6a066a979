"""The panel that makes and lists a recording's taps. Only the owner ever sees their addresses."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.panels import fill_panel, show_panel
from playground.pages.support.responses import partial, respond
from playground.pages.traffic.views import check_is_recording
from playground.taps.opening import change_taps, open_tap
from playground.taps.sdk_lines import lines_for
from translators.providers import PROVIDERS

_TEMPLATE = "traffic/_taps.html"


@owner_reads
def show(request: HttpRequest, access: Access) -> HttpResponse:
    check_is_recording(access)
    return show_panel(request, access, "dock", _TEMPLATE, _context(request, access))


@owner_writes
def add(request: HttpRequest, access: Access) -> HttpResponse:
    check_is_recording(access)
    try:
        open_tap(access.session, request.POST.get("provider", ""), request.POST.get("upstream", ""))
    except Refusal as refusal:
        return respond(partial("upstream-error", str(refusal), "innerHTML"), status=400)
    return _redraw(request, access)


@owner_writes
def close(request: HttpRequest, access: Access, tap_id: int) -> HttpResponse:
    change_taps(access.session, access.session.taps.filter(id=tap_id), is_closed=True)
    return _redraw(request, access)


@owner_writes
def pause(request: HttpRequest, access: Access) -> HttpResponse:
    change_taps(access.session, access.session.taps.all(), is_paused=request.POST.get("paused") == "on")
    return respond()


def _redraw(request: HttpRequest, access: Access) -> HttpResponse:
    html = render_to_string(_TEMPLATE, {"access": access, **_context(request, access)}, request)
    return respond(fill_panel("dock", html, "taps/"))


def _context(request: HttpRequest, access: Access) -> dict[str, object]:
    site = (settings.PUBLIC_URL or request.build_absolute_uri("/")).rstrip("/")
    taps = access.session.taps.filter(is_closed=False).order_by("-id")
    return {
        "providers": PROVIDERS.values(),
        "taps": [(tap, site + tap.path, lines_for(tap.provider, site + tap.path)) for tap in taps],
    }
