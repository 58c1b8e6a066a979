"""Keeps the row that shows that a lane's repeat, or a search, is under way."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from playground.base import database
from playground.base.bus import SessionChanged, bus
from playground.base.endings import Ending
from playground.engine.planning import Job, place_job
from playground.engine.recorder import end_from_storage
from playground.engine.sweeping import keep_beating
from playground.runs.models import Run
from playground.trials.models import Series

# For a 429 that names no wait.
DEFAULT_PAUSE_S = 5
MAX_PAUSE_S = 600


@asynccontextmanager
async def under_way(series: Series) -> AsyncIterator[None]:
    heartbeat = asyncio.create_task(keep_beating(Series.objects.filter(id=series.id)))
    try:
        yield
    finally:
        heartbeat.cancel()
        await database.write(Series.objects.filter(id=series.id).delete)


async def show_pause(series: Series, pause_s: float) -> None:
    until = timezone.now() + timedelta(seconds=pause_s)
    await database.write(Series.objects.filter(id=series.id).update, paused_until=until)
    bus.publish(SessionChanged(series.run.session_id))


async def place(prepared: Job, run: Run, trial: int = 0) -> Job:
    planning = asyncio.ensure_future(database.write(transaction.atomic(place_job), prepared, run, trial=trial))
    try:
        return await asyncio.shield(planning)
    except asyncio.CancelledError:
        # The row is written all the same, and would otherwise wait for the sweep.
        await database.work(end_from_storage, (await planning).exchange, Ending.CANCELLED)
        raise
