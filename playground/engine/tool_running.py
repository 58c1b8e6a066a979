"""Runs a tool on its MCP server, and keeps the record. Every tool that Toolwire runs passes through here."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import monotonic

from django.db.models import QuerySet

from playground.base import database
from playground.base.bus import SessionChanged, StopRequested, bus
from playground.base.endings import Ending
from playground.base.refusal import Refusal
from playground.engine.engine import Owner, engine
from playground.engine.sending import SHUTDOWN
from playground.engine.sweeping import keep_beating
from playground.engine.turns import check_is_open
from playground.mcp.client import call_tool
from playground.mcp.masking import MASKED
from playground.mcp.models import Source
from playground.mcp.servers import find_server
from playground.mcp.values import Message, Outcome, Server
from playground.runs.models import Exchange, State, ToolRun
from playground.sessions.models import Session
from playground.storage.pieces import SessionGone
from translators.findings import Finding
from translators.findings.server_codes import SERVER_FAILED, SERVER_NOTE
from translators.mcp_results import check_structured
from translators.parts import ToolCall, ToolResult
from translators.untyped import as_object
from translators.values import JsonObject

# No run has this id, so a try by hand is stopped alone, or with everything in its session.
_NO_RUN = 0
# The first code that a call has says why it is not run unasked.
_DOUBTS = {
    "unknown-tool": "the model was not offered this tool",
    "leaked-call": "the call came as text, which an app would not run",
    "schema-violation": "its arguments break the schema",
}


@dataclass(frozen=True)
class ToolJob:
    row: ToolRun
    server: Server
    source: Source
    arguments: JsonObject


def doubt_about(exchange: Exchange, call: ToolCall) -> str:
    """Why a call needs the user's word even if its tool is allowed. Empty for a sound call."""
    if call.arguments is None:
        return "its arguments are cut off or are not a JSON object"
    findings = [finding for finding in exchange.reply.findings if finding.call_id == call.id]
    codes = {finding.code for finding in findings} | ({"leaked-call"} if call.recovered_from else set())
    is_faulty = exchange.mismatch or any(finding.severity == "error" for finding in findings)
    return next((doubt for code, doubt in _DOUBTS.items() if code in codes), "it is faulty" if is_faulty else "")


def plan_call(session: Session, exchange: Exchange, position: int, source: Source) -> ToolJob:
    """The caller has the owner's approval for this call."""
    call = exchange.reply.tool_calls[position]
    if exchange.run.is_tallied:
        raise Refusal("A repeat never runs a tool.")
    if exchange.state != State.DONE or call.arguments is None:
        raise Refusal("This call’s arguments are cut off or are not a JSON object, so it cannot be run.")
    row = _new_row(session, source, exchange=exchange, position=position)
    return _place(row, source, call.arguments, exchange.tool_runs.filter(position=position))


def start_call(session: Session, exchange: Exchange, position: int, source: Source) -> None:
    check_is_open(exchange.run)
    if exchange.run.exchanges.filter(lane_id=exchange.lane_id, id__gt=exchange.id).exists():
        raise Refusal("This turn has been answered already, so its tool was not run.", status=409)
    engine.launch(exchange.run, exchange.lane_id, partial(run_tool, plan_call(session, exchange, position, source)))


def tries_of(session: Session, entry_id: str) -> QuerySet[ToolRun]:
    return session.tool_runs.filter(exchange=None, entry_id=entry_id)


def result_as_written(row: ToolRun, call_id: str) -> ToolResult | None:
    """For a result box or a mock. One with files stays in MCP's form, which is how text can hold them."""
    if (result := row.result) is None:
        return None
    whole = (row.outcome.result or {}) | {"isError": result.is_error}
    return ToolResult(call_id=call_id, content=whole if result.media else result.content, is_error=result.is_error)


def start_try(session: Session, source: Source, arguments: JsonObject) -> ToolRun:
    """Only a tool's latest try is kept."""
    tries = tries_of(session, source.entry_id)
    job = _place(_new_row(session, source), source, arguments, tries)
    database.in_turn(tries.filter(id__lt=job.row.id).delete)
    engine.launch_as(Owner(session.id, _NO_RUN, source.entry_id), partial(run_tool, job))
    return job.row


def stop_try(session: Session, entry_id: str) -> None:
    bus.publish(StopRequested(session.id, _NO_RUN, entry_id))


async def run_tool(job: ToolJob) -> ToolRun:
    """Return the row once it has ended and been saved."""
    bus.publish(SessionChanged(job.row.session_id))
    log: list[Message] = []
    began, heartbeat = monotonic(), asyncio.create_task(keep_beating(ToolRun.objects.filter(id=job.row.id)))
    try:
        outcome = await call_tool(job.server, job.source.remote_name, job.arguments, log)
    except asyncio.CancelledError as cancel:
        so_far = Outcome(messages=tuple(log), elapsed_ms=(monotonic() - began) * 1000)
        await end_run(job, so_far, Ending.INTERRUPTED if SHUTDOWN in cancel.args else Ending.CANCELLED)
        raise
    finally:
        heartbeat.cancel()
    await end_run(job, outcome, Ending.FINISHED)
    return job.row


async def end_run(job: ToolJob, outcome: Outcome, ending: Ending) -> None:
    # The tool has had its effect, so a Stop that comes now must not lose the record.
    with suppress(SessionGone):
        await asyncio.shield(database.work(_save, job, outcome, ending))
    bus.publish(SessionChanged(job.row.session_id))


def _new_row(session: Session, source: Source, **place: object) -> ToolRun:
    names = {"server_name": source.server_name, "tool_name": source.remote_name}
    return ToolRun(session=session, entry_id=source.entry_id, **names, **place)


def _place(row: ToolRun, source: Source, arguments: JsonObject, rivals: QuerySet[ToolRun]) -> ToolJob:
    if (server := find_server(row.session.owner, source.server_key)) is None:
        raise Refusal(
            f"The server {source.server_name} is no longer connected, or its address has changed."
            " Connect it, and import its tools again."
        )

    def place() -> None:
        # With the session locked, a double click never runs a tool twice.
        if not Session.objects.select_for_update(no_key=True).filter(id=row.session_id).values("id"):
            raise SessionGone
        if rivals.filter(ending="").exists():
            raise Refusal("This tool is running already. Wait for it, or stop it first.", status=409)
        row.save()

    database.transact(place)
    return ToolJob(row, server, source, arguments)


def _save(job: ToolJob, outcome: Outcome, ending: Ending) -> None:
    row = job.row
    row.with_values(outcome=outcome).store_values()
    row.ending, row.duration_ms, row.findings = ending, outcome.elapsed_ms, _judge(row, job.source)
    fields = {name: getattr(row, name) for name in ("ending", "duration_ms", "findings", "stored_outcome")}
    database.in_turn(ToolRun.objects.filter(id=row.id).update, **fields)


def _judge(row: ToolRun, source: Source) -> list[Finding]:
    outcome, findings = row.outcome, []
    if outcome.failure:
        findings.append(SERVER_FAILED.found(outcome.failure))
    if result := row.result:
        schema = source.definition.get("outputSchema")
        findings += [*result.findings, *check_structured(result, None if schema is None else as_object(schema))]
    ours = {"severity": "info", "blame": "nobody"}
    return [*findings, *(SERVER_NOTE.found(note, **ours if note == MASKED else {}) for note in outcome.notes)]
