"""Runs a search: one request at a time, each recorded as an exchange, with the report saved after every answer."""

import asyncio
import logging

from django.db import Error
from django.utils.text import Truncator

from playground.base import database
from playground.base.bus import SessionChanged, bus
from playground.base.endings import Ending
from playground.base.raw_text import show_controls
from playground.base.refusal import Refusal
from playground.engine.engine import engine
from playground.engine.filling import filling
from playground.engine.planning import Job, place_run, prepare_run
from playground.runs.models import Exchange
from playground.sessions.draft import Draft
from playground.sessions.models import Kind, Session
from playground.sessions.search import Search, Step
from playground.shrinking.probes import Destination, response_of
from playground.trials.models import Series
from playground.trials.series import MAX_PAUSE_S, place, show_pause, under_way
from translators.shrinking import Probe, Report, Shrinker

logger = logging.getLogger(__name__)

# Doubled for each further answer that is a rate limit or an outage and names no wait.
FIRST_PAUSE_S = 2


def start_search(destination: Destination, max_requests: int, source: Session | None = None) -> "Searcher":
    """Raise `Refusal`, before anything is saved or sent, if there is nothing to try."""
    if destination.endpoint.problem:
        raise Refusal(destination.endpoint.problem)
    shrinker = destination.new_shrinker(max_requests)
    if shrinker.next_probe() is None:
        raise Refusal(shrinker.report().sentence)
    model = " ".join(show_controls(destination.lane.model[:200]).split()) or destination.endpoint.label
    title = Truncator(f"Why {model} refused a request").chars(120)
    session = Session(
        owner=source.owner if source else None,
        started_from=source,
        title=title,
        draft=Draft(),
        kind=Kind.SEARCH,
        search=Search(max_requests=max_requests),
    )
    with filling(session):
        run = database.transact(place_run, prepare_run(session, Draft(lanes=[destination.lane])))
        series = database.in_turn(Series.objects.create, run=run, lane_id=destination.lane.id)
    searcher = Searcher(destination, shrinker, series)
    engine.launch(run, series.lane_id, searcher.run)
    return searcher


class Searcher:
    def __init__(self, destination: Destination, shrinker: Shrinker, series: Series) -> None:
        self._destination, self._shrinker, self._series = destination, shrinker, series
        self.session = series.run.session
        self.steps: list[Step] = []
        # By the hash of a request that failed alike.
        self._failing: dict[int, int] = {}
        self.report: Report = shrinker.report()
        self.cut_short = ""

    async def run(self) -> None:
        try:
            self._tell_source()
            await self._run()
        finally:
            self._tell_source()

    def _tell_source(self) -> None:
        if self.session.started_from_id:
            bus.publish(SessionChanged(self.session.started_from_id))

    async def _run(self) -> None:
        async with under_way(self._series):
            try:
                await self._search()
            except asyncio.CancelledError:
                self.cut_short = "The search was stopped."
                raise
            except Refusal as refusal:
                self.cut_short = str(refusal)
            except Error as error:
                self.cut_short = f"The database failed ({error})."
            except Exception:
                logger.exception("A search failed inside Toolwire")
                self.cut_short = "Toolwire itself failed. The server's log has the details."
            finally:
                await self._save()

    async def _search(self) -> None:
        pause_s = FIRST_PAUSE_S
        while probe := self._shrinker.next_probe():
            self.steps.append(Step(purpose=probe.purpose))
            await self._save()
            exchange = await engine.perform(await place(await database.work(self._prepare, probe), self._series.run))
            if exchange.ending == Ending.UNSENT:
                raise Refusal(exchange.ending_detail)
            await asyncio.to_thread(self._learn, probe, exchange)
            if self.steps[-1].verdict != "unavailable":
                pause_s = FIRST_PAUSE_S
            elif self._shrinker.next_probe():
                await self._wait(exchange.wait_s or pause_s)
                pause_s *= 2

    def _prepare(self, probe: Probe) -> Job:
        exchange = self._destination.exchange_for(probe.content)
        exchange.store_values(self._series.run.holder)
        return Job(exchange, self._destination.endpoint, self._shrinker.is_settled)

    def _learn(self, probe: Probe, exchange: Exchange) -> None:
        verdict = self._shrinker.tell(response_of(exchange))
        if verdict == "same":
            self._failing[hash(probe.content)] = len(self.steps) - 1
        self.steps[-1], self.report = Step(purpose=probe.purpose, verdict=verdict), self._shrinker.report()

    async def _wait(self, pause_s: float) -> None:
        if pause_s > MAX_PAUSE_S:
            raise Refusal(f"The provider asks for a pause of {pause_s:,.0f} s.")
        await self._save()
        await show_pause(self._series, pause_s)
        await asyncio.sleep(pause_s)

    async def _save(self) -> None:
        search = Search(
            max_requests=self._shrinker.max_requests,
            steps=tuple(self.steps),
            report=self.report.model_copy(update={"request": {}, "request_text": ""}),
            smallest=self._failing.get(hash(self.report.request_text.encode())),
            cut_short=self.cut_short,
        )
        await database.write(Session.objects.filter(id=self.session.id).update, search=search)
        bus.publish(SessionChanged(self.session.id))
