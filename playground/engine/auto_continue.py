"""Auto-continue: a lane answers its own calls from mock results, as its run's inputs say."""

import asyncio
from weakref import WeakValueDictionary

from django.db import Error

from playground.base import database
from playground.base.bus import Alert, bus
from playground.base.endings import Ending
from playground.base.refusal import Refusal
from playground.engine.engine import engine
from playground.engine.mocks import NoResult, find_mock, mock_result
from playground.engine.planning import Job, plan_exchange
from playground.engine.recorder import end_from_storage
from playground.engine.sending import SHUTDOWN
from playground.engine.turns import turn_number
from playground.runs.models import Exchange, State
from playground.sessions.draft import Draft
from playground.storage.pieces import SessionGone
from translators.parts import ToolResult

# A session's lanes encode one at a time, so that a long history never takes every worker thread.
_planning: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


class _Overtaken(Exception):
    """The user has answered the turn already."""


async def converse(job: Job, inputs: Draft) -> Exchange:
    """Perform a job and the turns that follow by themselves. Return the last exchange."""
    while True:
        exchange = await engine.perform(job)
        if not wants_results(exchange, inputs):
            return exchange
        try:
            async with _planning.setdefault(job.session_id, asyncio.Lock()):
                following = await _plan_unless_stopped(job)
        except (Refusal, Error) as error:
            bus.publish(Alert(job.session_id, f"Auto-continue stopped. {error}"))
            return exchange
        if following is None:
            return exchange
        job = following


def wants_results(exchange: Exchange, inputs: Draft) -> bool:
    return inputs.auto_continue and exchange.state == State.DONE and bool(exchange.reply.tool_calls)


def automatic_results(exchange: Exchange, inputs: Draft) -> list[ToolResult]:
    """Raise `NoResult` where the loop ends. The board asks again to say why, so the reason is not stored."""
    if turn_number(exchange.conversation.messages, inputs) >= inputs.turn_limit:
        raise NoResult(f"It reached the turn limit of {inputs.turn_limit}.")
    return [mock_result(find_mock(inputs, call.name), call) for call in exchange.reply.tool_calls]


async def _plan_unless_stopped(job: Job) -> Job | None:
    planning = asyncio.ensure_future(database.work(_plan_next, job))
    try:
        return await asyncio.shield(planning)
    except asyncio.CancelledError as cancel:
        # The write goes on in its thread, and would leave an exchange that waits for ever.
        ending = Ending.INTERRUPTED if SHUTDOWN in cancel.args else Ending.CANCELLED
        (planned,) = await asyncio.gather(planning, return_exceptions=True)
        if isinstance(planned, Job):
            await database.work(end_from_storage, planned.exchange, ending, "This turn was not sent.")
        raise


def _plan_next(job: Job) -> Job | None:
    last, run = job.exchange, job.exchange.run

    def check() -> None:
        # Other trials of the lane may be active, so it need not be idle.
        if run.exchanges.filter(lane_id=last.lane_id, trial=last.trial, id__gt=last.id).exists():
            raise _Overtaken

    try:
        conversation = last.conversation.after(last.reply, automatic_results(last, run.inputs))
        return plan_exchange(
            run, last.lane, conversation, job.endpoint, parent_id=last.id, trial=last.trial, check=check
        )
    except (NoResult, _Overtaken, SessionGone):
        return None
