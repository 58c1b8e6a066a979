"""Sends a run's first turn many times in each lane, a few at once, pausing when the provider asks."""

import asyncio
import logging
from time import monotonic

from django.db import Error

from playground.base import database
from playground.base.bus import Alert, bus
from playground.base.endings import Ending
from playground.base.refusal import Refusal
from playground.engine.engine import engine
from playground.engine.planning import Job, place_run, prepare_lanes, prepare_run
from playground.runs.models import Exchange, Run
from playground.sessions.models import Session
from playground.trials.models import Series
from playground.trials.series import DEFAULT_PAUSE_S, MAX_PAUSE_S, place, show_pause, under_way

logger = logging.getLogger(__name__)

DEFAULT_CONCURRENCY = 3
MAX_CONCURRENCY = 8
# No later trial would fare better after one of these, or after a refused key.
_HOPELESS_STATUSES = {402, 403, 404, 407}


def start_repeat(session: Session, trials: int, concurrency: int = DEFAULT_CONCURRENCY) -> Run:
    if not session.draft.lanes:
        raise Refusal("There is no lane to repeat. Add one first.")
    run = prepare_run(session, session.draft, trials)
    prepared = prepare_lanes(run)
    for job, series in zip(prepared, database.transact(_place, run), strict=True):
        engine.launch(run, series.lane_id, _Repeat(run, job, series, concurrency).run)
    return run


def _place(run: Run) -> list[Series]:
    place_run(run)
    return [Series.objects.create(run=run, lane_id=lane.id) for lane in run.inputs.lanes]


class _Repeat:
    """Every trial sends the same prepared job, so a lane's request is encoded and stored once."""

    def __init__(self, run: Run, prepared: Job, series: Series, concurrency: int) -> None:
        self._run, self._prepared, self._concurrency = run, prepared, concurrency
        self._series = series
        self._waiting = list(range(run.trials))
        self._resume_at = 0.0

    async def run(self) -> None:
        async with under_way(self._series):
            # Unlike a task group, `gather` hands the reason for a cancellation on to the exchanges.
            await asyncio.gather(*(self._work() for _ in range(self._concurrency)), return_exceptions=True)

    async def _work(self) -> None:
        while self._waiting:
            if (pause_s := self._resume_at - monotonic()) > 0:
                await asyncio.sleep(pause_s)
                continue
            try:
                await self._heed(await engine.perform(await place(self._prepared, self._run, self._waiting.pop(0))))
            except Refusal as refusal:
                self._give_up(str(refusal))
            except Error as error:
                self._give_up(f"The database failed ({error}).")
            except Exception:
                logger.exception("A repeat failed inside Toolwire")
                self._give_up("Toolwire itself failed. The server's log has the details.")

    async def _heed(self, exchange: Exchange) -> None:
        pause_s = exchange.wait_s if (exchange.status or 0) >= 400 else None
        if pause_s is None and exchange.status == 429:
            pause_s = DEFAULT_PAUSE_S
        failure = exchange.failure
        is_hopeless = exchange.ending == Ending.UNSENT or exchange.status in _HOPELESS_STATUSES
        if failure and (is_hopeless or failure.is_key_refused):
            self._give_up(f"{failure.title}. {failure.detail}")
        elif pause_s and pause_s > MAX_PAUSE_S:
            self._give_up(f"The provider asks for a pause of {pause_s:,.0f} s.")
        elif pause_s and monotonic() + pause_s > self._resume_at:
            self._resume_at = monotonic() + pause_s
            await show_pause(self._series, pause_s)

    def _give_up(self, reason: str) -> None:
        self._waiting.clear()
        model = self._prepared.exchange.lane.model
        bus.publish(Alert(self._run.session_id, f"The repeat of {model} ended early. {reason}".strip()))
