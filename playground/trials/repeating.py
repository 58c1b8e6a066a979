"""Sends a run's prompt or its cases in each lane, as often as asked, a few at once, pausing when the provider asks."""

import asyncio
import logging
from collections import deque
from time import monotonic

from django.db import Error

from playground.base import database
from playground.base.bus import Alert, bus
from playground.base.endings import Ending
from playground.base.limits import DEFAULT_CONCURRENCY, MAX_RUN_REQUESTS
from playground.base.refusal import Refusal
from playground.connections.endpoints import Endpoint, endpoint_of, list_endpoints
from playground.engine.engine import engine
from playground.engine.planning import Job, check_may_send, place_run, prepare_run, prepare_turn
from playground.engine.turns import check_is_latest
from playground.runs.models import ACTIVE_STATES, Exchange, Run
from playground.sessions.case import Case
from playground.sessions.draft import Draft, Lane
from playground.sessions.models import Session
from playground.storage.pieces import SessionGone
from playground.trials.models import Series
from playground.trials.series import DEFAULT_PAUSE_S, MAX_PAUSE_S, place, show_pause, under_way
from playground.trials.tally import tally_run

logger = logging.getLogger(__name__)

# No later trial would fare better after one of these, or after a refused key.
_HOPELESS_STATUSES = {402, 403, 404, 407}
# A filter may give these for one message, so a lane ends only when this many cases in a row have had one.
_FILTER_STATUSES = {403, 404}
_REFUSED_CASES = 3

# By lane: each case to send, with the numbers of its trials, from 0. None stands for the prompt.
Plan = dict[str, list[tuple[Case | None, list[int]]]]


def plan_repeat(inputs: Draft, trials: int) -> Plan:
    """`inputs` are those of a run: see `Draft.for_run`."""
    if not inputs.lanes:
        raise Refusal("There is no lane to repeat. Add one first.")
    if (count := max(len(inputs.cases), 1) * trials * len(inputs.lanes)) > MAX_RUN_REQUESTS:
        raise Refusal(f"That is {count:,} requests. A run can send {MAX_RUN_REQUESTS:,}: repeat the cases less often.")
    cases: list[Case | None] = [*inputs.cases] or [None]
    return {lane.id: [(case, list(range(trials))) for case in cases] for lane in inputs.lanes}


def inputs_for_rest(run: Run) -> Draft:
    """The run's own, in the lanes that the session still has. One whose connection failed it may have a new one."""
    endpoints, lanes = list_endpoints(run.session.owner), []
    for now in run.session.draft.lanes:
        then = run.inputs.find_lane(now.id) or now
        is_mended = endpoint_of(then, endpoints).problem and then.target() == now.target()
        lanes.append(now if is_mended else then)
    return run.inputs.model_copy(update={"lanes": lanes})


def plan_rest(run: Run) -> Plan:
    """What was never sent, and then what got no answer that could be judged."""
    plan = Plan()
    cases: list[Case | None] = [*run.inputs.cases] or [None]
    for lane_id, tally in tally_run(run).items():
        for case in sorted(cases, key=lambda case: _id_of(case) in tally.by_case):
            left = [each for each in range(run.trials) if (_id_of(case), each + 1) not in tally.settled]
            if left and run.inputs.find_lane(lane_id) and run.session.draft.find_lane(lane_id):
                plan.setdefault(lane_id, []).append((case, left))
    return plan


def _id_of(case: Case | None) -> str:
    return case.id if case else ""


def start_repeat(
    session: Session, trials: int, concurrency: int = DEFAULT_CONCURRENCY, *, of_cases: bool = False
) -> Run:
    check_may_send(session)
    if of_cases and not session.draft.cases:
        raise Refusal("This session has no cases. Add some first.")
    plan = plan_repeat(session.draft.for_run(of_cases=of_cases), trials)
    run = prepare_run(session, session.draft, trials, of_cases=of_cases)
    _launch(run, run.inputs, plan, database.transact(lambda: _place_series(place_run(run), plan)), concurrency)
    return run


def resume(run: Run, concurrency: int = DEFAULT_CONCURRENCY) -> None:
    """Send the rest of a run, with the inputs and the lanes that it had."""
    check_may_send(run.session)
    check_is_latest(run)
    ended_count = run.exchanges.exclude(state__in=ACTIVE_STATES).count()
    if not run.is_tallied or not (plan := plan_rest(run)):
        raise Refusal("This run has nothing left to send.", status=409)

    def place_rest() -> list[Series]:
        # With the run locked, so that a double click or a second tab never pays twice.
        if not Run.objects.select_for_update().filter(id=run.id).values("id"):
            raise SessionGone
        if Series.under_way(run) or run.exchanges.count() != ended_count:
            raise Refusal("This run is still sending. Wait for it, or stop it first.", status=409)
        run.series.all().delete()
        return _place_series(run, plan)

    _launch(run, inputs_for_rest(run), plan, database.transact(place_rest), concurrency)


def _place_series(run: Run, plan: Plan) -> list[Series]:
    return [Series.objects.create(run=run, lane_id=lane_id) for lane_id in plan]


def _launch(run: Run, inputs: Draft, plan: Plan, rows: list[Series], concurrency: int) -> None:
    endpoints, lanes = list_endpoints(run.session.owner), {lane.id: lane for lane in inputs.lanes}
    for series in rows:
        lane = lanes[series.lane_id]
        engine.launch(run, lane.id, _Repeat(series, lane, endpoint_of(lane, endpoints), plan, concurrency).run)


class _Repeat:
    """The trials of one case send the same prepared job, so its request is encoded and stored once."""

    def __init__(self, series: Series, lane: Lane, endpoint: Endpoint, plan: Plan, concurrency: int) -> None:
        self._series, self._run, self._lane, self._endpoint = series, series.run, lane, endpoint
        self._concurrency = concurrency
        self._waiting = deque((case, trial) for case, trials in plan[lane.id] for trial in trials)
        self._prepared: Job | None = None
        self._preparing = asyncio.Lock()
        self._resume_at = 0.0
        self._refused_cases: set[str] = set()

    async def run(self) -> None:
        async with under_way(self._series):
            # Unlike a task group, `gather` hands the reason for a cancellation on to the exchanges.
            await asyncio.gather(*(self._work() for _ in range(self._concurrency)), return_exceptions=True)

    async def _work(self) -> None:
        while self._waiting:
            try:
                if job := await self._next_job():
                    await self._heed(await engine.perform(job))
            except SessionGone:
                self._waiting.clear()
            except Refusal as refusal:
                self._give_up(str(refusal))
            except Error as error:
                self._give_up(f"The database failed ({error}).")
            except Exception:
                logger.exception("A repeat failed inside Toolwire")
                self._give_up("Toolwire itself failed. The server's log has the details.")

    async def _next_job(self) -> Job | None:
        async with self._preparing:
            if not self._waiting:
                return None
            case, trial = self._waiting[0]
            if self._prepared is None or self._prepared.exchange.case_id != _id_of(case):
                self._prepared = await database.work(self._prepare, case)
            # Another trial may have been told to wait, or to give up, meanwhile.
            while (pause_s := self._resume_at - monotonic()) > 0:
                await asyncio.sleep(pause_s)
            if not self._waiting:
                return None
            self._waiting.popleft()
            prepared = self._prepared
        return await place(prepared, self._run, trial)

    def _prepare(self, case: Case | None) -> Job:
        conversation = self._run.inputs.conversation(case)
        return prepare_turn(self._run, self._lane, conversation, self._endpoint, _id_of(case))

    async def _heed(self, exchange: Exchange) -> None:
        pause_s = exchange.wait_s if (exchange.status or 0) >= 400 else None
        if pause_s is None and exchange.status == 429:
            pause_s = DEFAULT_PAUSE_S
        failure = exchange.failure
        is_hopeless = exchange.ending == Ending.UNSENT or exchange.status in _HOPELESS_STATUSES
        is_filtered = exchange.status in _FILTER_STATUSES
        self._refused_cases = self._refused_cases | {exchange.case_id} if is_filtered else set()
        may_be_its_own = 0 < len(self._refused_cases) < min(_REFUSED_CASES, self._run.case_count)
        if failure and (is_hopeless or failure.is_key_refused) and not may_be_its_own:
            self._give_up(f"{failure.title}. {failure.detail}")
        elif pause_s and pause_s > MAX_PAUSE_S:
            self._give_up(f"The provider asks for a pause of {pause_s:,.0f} s.")
        elif pause_s and monotonic() + pause_s > self._resume_at:
            self._resume_at = monotonic() + pause_s
            await show_pause(self._series, pause_s)

    def _give_up(self, reason: str) -> None:
        self._waiting.clear()
        subject = "The cases on" if self._run.case_count else "The repeat of"
        bus.publish(Alert(self._run.session_id, f"{subject} {self._lane.model} ended early. {reason}".strip()))
