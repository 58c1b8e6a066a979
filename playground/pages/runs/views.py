"""Run, Stop and Retry. They only start or stop work: the result reaches the page over its websocket."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from playground.access.lookup import find_exchange, find_run
from playground.access.sessions import Access
from playground.base.bus import StopRequested, bus
from playground.connections.endpoints import endpoint_of, list_endpoints
from playground.connections.lanes import follow_connections
from playground.engine.planning import check_lane_is_idle, plan_exchange
from playground.engine.starting import start_job, start_run
from playground.engine.turns import check_is_open
from playground.pages.support.editing import check_is_shown, editing
from playground.pages.support.guards import owner_writes, viewer_reads
from playground.pages.support.panels import close_panel, show_panel
from playground.pages.support.responses import go_to, partial, respond

HISTORY_PAGE_SIZE = 30


@owner_writes
def start(request: HttpRequest, access: Access) -> HttpResponse:
    check_is_shown(request, access)
    start_run(access.session)
    return respond(close_panel("sheet"))


@owner_writes
def stop(request: HttpRequest, access: Access, number: int, lane_id: str | None = None) -> HttpResponse:
    bus.publish(StopRequested(access.session.id, find_run(access, number).id, lane_id))
    return respond()


@owner_writes
def stop_everything(request: HttpRequest, access: Access) -> HttpResponse:
    bus.publish(StopRequested(access.session.id))
    return respond(partial(f"running-{access.session.id}", "", "delete"))


@owner_writes
def retry(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    """Send the same conversation again, with the lane's settings as they are now: a fixed key or model counts."""
    earlier = find_exchange(access, exchange_id)
    check_is_shown(request, access)
    check_is_open(earlier.run)
    lane = access.session.draft.find_lane(earlier.lane_id) or earlier.lane
    endpoint = endpoint_of(lane, list_endpoints(access.session.owner))
    job = plan_exchange(
        earlier.run,
        lane,
        earlier.conversation,
        endpoint,
        parent_id=earlier.parent_id,
        trial=earlier.trial,
        check=lambda: check_lane_is_idle(earlier.run, lane.id),
    )
    start_job(job)
    return respond()


@viewer_reads
def history(request: HttpRequest, access: Access) -> HttpResponse:
    runs = access.session.runs.order_by("-number")
    page = Paginator(runs, HISTORY_PAGE_SIZE).get_page(request.GET.get("page"))
    latest = runs.values_list("number", flat=True).first()
    return show_panel(request, access, "dialog", "runs/_history.html", {"page": page, "latest": latest})


@owner_writes
def restore(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    with editing(request, access):
        session, run = access.session, find_run(access, number)
        now, then = session.draft, run.inputs.editable_copy()
        # Cases that were added since exist nowhere else, and a run of cases holds no prompt.
        then.cases = now.cases or then.cases
        if run.case_count:
            then.messages, then.expectation = now.messages, now.expectation
        session.draft, session.entry_keys = then, []
        follow_connections(session.draft, list_endpoints(session.owner))
    return go_to(request, access.url)
