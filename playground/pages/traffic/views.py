"""The traffic page, and what can be done with a recording's exchanges."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.ids import new_short_id
from playground.base.limits import MAX_TITLE_LENGTH
from playground.base.refusal import Refusal
from playground.pages.board.board import read_run_number
from playground.pages.live.audience import AudienceBadge
from playground.pages.support.guards import owner_writes, viewer_reads
from playground.pages.support.panels import close_panel
from playground.pages.support.responses import go_to, respond
from playground.pages.support.users import acting_user
from playground.pages.traffic.listing import Traffic
from playground.pages.traffic.rows import read_rows
from playground.pages.traffic.selection import HAS_PROBLEM, Selection
from playground.runs.models import Exchange
from playground.sessions.draft import CAPTURED, Draft, Origin
from playground.sessions.models import Session
from playground.traffic.archives import new_recording
from playground.traffic.models import Summary
from playground.traffic.trimming import trim
from translators.limits import MAX_TOOLS


def traffic_page(request: HttpRequest, access: Access) -> HttpResponse:
    traffic = Traffic(access, Selection.of(request.GET))
    context = {"access": access, "traffic": traffic, "audience": AudienceBadge.of(access)}
    return render(request, "traffic/page.html", context)


def check_is_recording(access: Access) -> None:
    if not access.session.is_recording:
        raise Refusal("This session is no recording. Start one with Record an app, on the Sessions page.")


@require_POST
def create(request: HttpRequest) -> HttpResponse:
    session = new_recording(acting_user(request), f"Recording of {timezone.now():%d %b %Y}")
    session.save()
    return go_to(request, f"{session.get_absolute_url()}?dock=taps/")


@viewer_reads
def next_problem(request: HttpRequest, access: Access) -> HttpResponse:
    """The first after the exchange `after` that the page's filters match, or else the first of all."""
    selection, after = Selection.of(request.GET), read_run_number(request.GET, "after") or 0
    problems = selection.matches_in(access.session).filter(HAS_PROBLEM).order_by("pk")
    for row in read_rows(problems.filter(pk__gt=after)[:1]) or read_rows(problems[:1]):
        # A few more, so that what followed is in view too.
        later = selection.matches_in(access.session).filter(pk__gte=row.id).order_by("pk")
        until = max(later.values_list("pk", flat=True)[:10], default=row.id)
        dock = row.address + (row.worst.address if row.worst else "")
        return JsonResponse({"id": row.id, "dock": dock, "page": selection.query(until=until)})
    return JsonResponse({"id": None})


@owner_writes
def clear(request: HttpRequest, access: Access) -> HttpResponse:
    check_is_recording(access)
    access.session.taps.update(other_count=0, missed_count=0)
    trim(access.session.id, 0)
    return respond(close_panel("dock"))


@owner_writes
def open_as_session(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    return go_to(request, session_from_turn(access, find_exchange(access, exchange_id)).get_absolute_url())


def session_from_turn(access: Access, exchange: Exchange) -> Session:
    """A new session whose Run sends what the app sent in this turn."""
    check_is_recording(access)
    if len(exchange.conversation.tools) > MAX_TOOLS or not (
        exchange.conversation.messages or exchange.conversation.tools
    ):
        raise Refusal("The tools and the prompt of this request could not be read. Its Findings tab says why.")
    origin = Origin(name=exchange.connection_label) if exchange.lane.connection == CAPTURED else None
    lane = exchange.lane.model_copy(update={"id": new_short_id(), "origin": origin})
    turn = get_object_or_404(Summary.objects.only("turn"), pk=exchange.id).turn
    place = f": conversation {exchange.run.number}, turn {turn}"
    title = access.session.title[: MAX_TITLE_LENGTH - len(place)] + place
    return Session.objects.create(
        owner=access.session.owner, title=title, draft=Draft.of(exchange.conversation, [lane])
    )
