"""Heartbeats for the exchanges that a process is sending, and the sweep for those whose process died."""

from collections.abc import Container
from datetime import timedelta

from django.utils import timezone

from playground.base.bus import SessionChanged, bus
from playground.base.endings import Ending
from playground.engine.recorder import end_from_storage
from playground.runs.models import ACTIVE_STATES, Exchange

HEARTBEAT_S = 3
ORPHANED_AFTER_S = 15


def beat(exchange_ids: list[int]) -> None:
    if exchange_ids:
        Exchange.objects.filter(id__in=exchange_ids).update(heartbeat_at=timezone.now())


def sweep(silent_for_s: float = ORPHANED_AFTER_S, sending: Container[int] = ()) -> None:
    """Those that this process is `sending` are alive, however late their heartbeats are."""
    last_beat = timezone.now() - timedelta(seconds=silent_for_s)
    for exchange in Exchange.objects.filter(state__in=ACTIVE_STATES, heartbeat_at__lte=last_beat):
        if exchange.id in sending:
            continue
        if end_from_storage(exchange, Ending.INTERRUPTED, "The server stopped before the reply had ended."):
            bus.publish(SessionChanged(exchange.run.session_id))
