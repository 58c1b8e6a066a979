"""Finds runs and exchanges inside the session that a visitor has opened, and never outside it."""

from django.shortcuts import get_object_or_404

from playground.runs.models import ACTIVE_STATES, Exchange, Run
from playground.sessions.access import Access
from playground.web.errors import Refusal


def find_run(access: Access, number: int) -> Run:
    return get_object_or_404(access.session.runs, number=number)


def find_exchange(access: Access, exchange_id: int) -> Exchange:
    return get_object_or_404(Exchange, id=exchange_id, run__session=access.session)


def lock_idle_lane(run: Run, lane_id: str) -> None:
    """Call in the transaction that plans the lane's next exchange, so that a double click never pays twice."""
    Run.objects.select_for_update().only("id").get(id=run.id)
    if run.exchanges.filter(lane_id=lane_id, state__in=ACTIVE_STATES).exists():
        raise Refusal("This lane is still running. Wait for it, or stop it first.", status=409)
