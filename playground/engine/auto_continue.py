"""Auto-continue: a lane answers its own calls, by running the tools that are allowed and from mock results."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar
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
from playground.engine.tool_running import ToolJob, doubt_about, end_run, plan_call, run_tool
from playground.engine.turns import turn_number
from playground.mcp.models import Source
from playground.mcp.sources import sources_of
from playground.mcp.values import Outcome
from playground.runs.models import Exchange, State
from playground.sessions.draft import Draft
from playground.sessions.models import Session
from playground.storage.pieces import SessionGone
from translators.parts import ToolCall, ToolResult

T = TypeVar("T")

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
            results = await _gather_results(exchange, inputs)
            async with _planning.setdefault(job.session_id, asyncio.Lock()):
                job = await _unless_stopped(database.work(_plan_next, job, results), _end_unsent)
        except (NoResult, _Overtaken, SessionGone):
            return exchange
        except (Refusal, Error) as error:
            bus.publish(Alert(job.session_id, f"Auto-continue stopped. {error}"))
            return exchange


def wants_results(exchange: Exchange, inputs: Draft) -> bool:
    return inputs.auto_continue and exchange.state == State.DONE and bool(exchange.reply.tool_calls)


def automatic_answers(exchange: Exchange, inputs: Draft, sources: Mapping[str, Source]) -> list[ToolResult | Source]:
    """For each call, its mock's result or the tool to run. Raise `NoResult` where the loop ends, before any is run.

    The board asks again to say why, so the reason is not stored.
    """
    if turn_number(exchange.conversation.messages, inputs) >= inputs.turn_limit:
        raise NoResult(f"It reached the turn limit of {inputs.turn_limit}.")
    return [_answer(exchange, call, inputs, sources.get(call.name)) for call in exchange.reply.tool_calls]


def _answer(exchange: Exchange, call: ToolCall, inputs: Draft, source: Source | None) -> ToolResult | Source:
    mock = find_mock(inputs, call.name)
    if source and source.is_allowed:
        if doubt := doubt_about(exchange, call):
            raise NoResult(f"{call.name} was not run, because {doubt}.")
        return source
    if source and mock is None:
        raise NoResult(f"{call.name} is not allowed to run by itself, and has no mock result.")
    return mock_result(mock, call)


async def _gather_results(exchange: Exchange, inputs: Draft) -> list[ToolResult]:
    """Tools run in the order of their calls, since a later one may depend on what an earlier one did."""
    answers = await database.work(lambda: automatic_answers(exchange, inputs, sources_of(_current(exchange))))
    results = []
    for position, (call, answer) in enumerate(zip(exchange.reply.tool_calls, answers, strict=True)):
        if isinstance(answer, ToolResult):
            results.append(answer)
            continue
        job = await _unless_stopped(database.work(_plan_call, exchange, position, answer), _end_unrun)
        row = await run_tool(job)
        if (result := await database.work(getattr, row, "result")) is None:
            raise NoResult
        results.append(result.answering(call.id))
    return results


def _current(exchange: Exchange) -> Session:
    """An approval that is taken back counts at once, unlike the run's inputs."""
    if (session := Session.objects.filter(id=exchange.run.session_id).first()) is None:
        raise SessionGone
    return session


def _plan_call(exchange: Exchange, position: int, source: Source) -> ToolJob:
    _check_is_unanswered(exchange)
    is_allowed = Source.objects.filter(id=source.id, is_allowed=True).exists()
    if not is_allowed or exchange.tool_runs.filter(position=position).exists():
        raise _Overtaken
    return plan_call(exchange.run.session, exchange, position, source)


async def _unless_stopped(work: Awaitable[T], end: Callable[[T, Ending], Awaitable[object]]) -> T:
    planning = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(planning)
    except asyncio.CancelledError as cancel:
        # The write goes on in its thread, and would leave a row that waits for ever.
        (planned,) = await asyncio.gather(planning, return_exceptions=True)
        if not isinstance(planned, BaseException):
            await end(planned, Ending.INTERRUPTED if SHUTDOWN in cancel.args else Ending.CANCELLED)
        raise


async def _end_unsent(job: Job, ending: Ending) -> None:
    await database.work(end_from_storage, job.exchange, ending, "This turn was not sent.")


async def _end_unrun(job: ToolJob, ending: Ending) -> None:
    await end_run(job, Outcome(), ending)


def _check_is_unanswered(last: Exchange) -> None:
    # Other trials of the lane may be active, so it need not be idle.
    if last.run.exchanges.filter(lane_id=last.lane_id, trial=last.trial, id__gt=last.id).exists():
        raise _Overtaken


def _plan_next(job: Job, results: list[ToolResult]) -> Job:
    last = job.exchange
    return plan_exchange(
        last.run,
        last.lane,
        last.conversation.after(last.reply, results),
        job.endpoint,
        parent_id=last.id,
        trial=last.trial,
        check=lambda: _check_is_unanswered(last),
    )
