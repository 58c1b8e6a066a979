"""Heartbeats for the exchanges that a process is sending, and the sweep for those whose process died."""

import asyncio
from collections.abc import Container
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import Error
from django.db.models import QuerySet
from django.utils import timezone

from playground.base import database
from playground.base.bus import SessionChanged, bus
from playground.base.endings import Ending
from playground.engine.recorder import end_from_storage
from playground.runs.models import ACTIVE_STATES, Exchange, ToolRun

HEARTBEAT_S = 3
ORPHANED_AFTER_S = 15


def beat(exchange_ids: list[int]) -> None:
    if exchange_ids:
        Exchange.objects.filter(id__in=exchange_ids).update(heartbeat_at=timezone.now())


async def keep_beating(rows: QuerySet[Any]) -> None:
    """For work that is no exchange. Run it as a task, and cancel that when the work ends."""
    while True:
        await asyncio.sleep(HEARTBEAT_S)
        with suppress(Error):
            await database.write(rows.update, heartbeat_at=timezone.now())


def sweep(silent_for_s: float = ORPHANED_AFTER_S, sending: Container[int] = ()) -> None:
    """Those that this process is `sending` are alive, however late their heartbeats are."""
    last_beat = timezone.now() - timedelta(seconds=silent_for_s)
    for exchange in Exchange.objects.filter(state__in=ACTIVE_STATES, heartbeat_at__lte=last_beat):
        if exchange.id in sending:
            continue
        if end_from_storage(exchange, Ending.INTERRUPTED, "The server stopped before the reply had ended."):
            bus.publish(SessionChanged(exchange.run.session_id))
    silent = ToolRun.objects.filter(ending="", heartbeat_at__lte=last_beat)
    for session_id in set(silent.values_list("session_id", flat=True)):
        database.in_turn(silent.filter(session_id=session_id).update, ending=Ending.INTERRUPTED)
        bus.publish(SessionChanged(session_id))
