"""Continue: sends the next turn of one lane, or of all that are waiting."""

from django.http import HttpRequest, HttpResponse

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.connections.endpoints import endpoint_of, list_endpoints
from playground.engine.planning import Job, check_lane_is_idle, plan_exchange
from playground.engine.starting import start_job
from playground.engine.turns import check_can_go_on, with_current_inputs
from playground.pages.conversations.results import typed_history
from playground.pages.support.editing import check_is_shown
from playground.pages.support.guards import owner_writes
from playground.pages.support.responses import notice, respond
from playground.runs.models import Exchange, State


@owner_writes
def continue_lane(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    check_is_shown(request, access)
    start_job(_plan_next(request, access, find_exchange(access, exchange_id)))
    return respond()


@owner_writes
def continue_all(request: HttpRequest, access: Access) -> HttpResponse:
    """One lane that cannot go on does not hold up the others."""
    check_is_shown(request, access)
    posted = [int(text) for text in request.POST.getlist("exchange") if text.isdecimal() and len(text) < 16]
    refusals = []
    for exchange in Exchange.objects.filter(id__in=posted, run__session=access.session).order_by("id"):
        if exchange.reply.tool_calls or request.POST.get(f"x{exchange.id}-follow-up", "").strip():
            try:
                start_job(_plan_next(request, access, exchange))
            except Refusal as refusal:
                refusals.append(notice(f"{exchange.lane.model} was not continued. {refusal}", "error"))
    return respond(*refusals)


def _plan_next(request: HttpRequest, access: Access, last: Exchange) -> Job:
    draft, run = access.session.draft, last.run
    if last.state != State.DONE:
        raise Refusal("This turn has no whole reply to answer. Retry it, or continue in another lane.")
    messages = typed_history(last, request.POST, access.session)
    if messages[-1].role == "assistant":
        raise Refusal("There is no call to answer. Type a message first.")
    check_can_go_on(run, messages)
    lane = draft.find_lane(last.lane_id)
    if lane is None:
        raise Refusal("Its lane has been removed. Choose “Try another model…” to go on in another.")
    endpoint = endpoint_of(lane, list_endpoints(access.session.owner))

    def check() -> None:
        check_lane_is_idle(run, lane.id)
        if run.exchanges.filter(lane_id=lane.id, id__gt=last.id).exists():
            raise Refusal("This turn has been answered already. Branch from it to try another answer.", status=409)

    return plan_exchange(run, lane, with_current_inputs(messages, draft), endpoint, parent_id=last.id, check=check)
