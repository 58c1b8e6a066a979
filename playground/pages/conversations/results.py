"""The result boxes under a lane's last calls, and the strip under them that sends the next turn."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import ClassVar
from urllib.parse import urlencode

from django.http import QueryDict

from playground.base.json_values import flatten
from playground.base.limits import MAX_TURNS
from playground.engine.auto_continue import automatic_answers, wants_results
from playground.engine.mocks import NoResult, find_mock, mock_as_written
from playground.engine.result_content import as_typed, read_content, unpack_mcp
from playground.engine.tool_running import result_as_written
from playground.engine.turns import AT_TURN_LIMIT, history_after, turn_number, voided_reasoning, with_current_inputs
from playground.mcp.models import Source
from playground.pages.conversations.attaching import MAX_FILE_MEGABYTES, read_attached
from playground.pages.conversations.folding import LONG_CHARACTERS
from playground.pages.conversations.held_files import HeldFiles
from playground.runs.models import Exchange, ToolRun
from playground.sessions.draft import Draft
from playground.sessions.models import Session
from translators.conversation import Message
from translators.mcp_results import read_mcp_result
from translators.parts import ToolCall, ToolResult
from translators.request_codec.wire import as_text
from translators.target import Target

_COMPARED_LEAVES = 32


@dataclass(frozen=True)
class ResultBox:
    # Also the id of its textarea. Unique in the page, so that all lanes can be posted at once.
    name: str
    call: ToolCall
    # What the tool's run or a mock fills in, and why a mock could not.
    prefill: ToolResult
    problem: str
    entry_id: str | None
    file_limit: ClassVar[int] = MAX_FILE_MEGABYTES

    @cached_property
    def text(self) -> str:
        return as_text(self.prefill.content)

    @cached_property
    def text_query(self) -> str:
        """Set for a long MCP result, which the page loads once, so that no redraw of the lane carries it."""
        if len(self.text) <= LONG_CHARACTERS or read_mcp_result(self.prefill.content) is None:
            return ""
        version = hashlib.sha256(self.text.encode(errors="replace")).hexdigest()[:16]
        return urlencode({"call": self.call.id, "version": version})

    @property
    def leaves(self) -> str:
        """Digests of the arguments, by which the page finds the likest call in another lane."""
        leaves = islice(flatten(self.call.arguments or {}), _COMPARED_LEAVES)
        return " ".join(hashlib.sha256(ascii(leaf).encode()).hexdigest()[:8] for leaf in leaves)


def box_for(exchange: Exchange, call: ToolCall, draft: Draft, tool_runs: Sequence[ToolRun]) -> ResultBox:
    position = exchange.reply.tool_calls.index(call)
    name, prefill, problem = f"x{exchange.id}-result-{position}", ToolResult(call_id=call.id), ""
    ran = (row for row in reversed(tool_runs) if (row.exchange_id, row.position) == (exchange.id, position))
    if answered := next(((row, result) for row in ran if (result := result_as_written(row, call.id))), None):
        # A new name, so that the page forgets what was typed before the tool was run.
        name, prefill = f"{name}-run-{answered[0].id}", answered[1]
    elif mock := find_mock(draft, call.name):
        try:
            prefill = mock_as_written(mock, call)
        except NoResult as reason:
            problem = str(reason)
    entry_id = next((entry.id for entry in draft.tools if entry.enabled and entry.tool.name == call.name), None)
    return ResultBox(name, call, prefill, problem, entry_id)


def typed_history(exchange: Exchange, data: QueryDict, session: Session) -> tuple[Message, ...]:
    """The history with the reply and what was typed under it. A box that was not posted counts as prefilled."""
    results, tool_runs = [], list(exchange.tool_runs.all())
    for call in exchange.reply.tool_calls:
        box = box_for(exchange, call, session.draft, tool_runs)
        text = as_typed(data.get(box.name, box.text))
        content = box.prefill.content if text == as_typed(box.text) else read_content(text)
        is_error = f"{box.name}-error" in data if box.name in data else box.prefill.is_error
        media = tuple(read_attached(data.get(f"{box.name}-files", ""), HeldFiles(session)))
        results.append(unpack_mcp(ToolResult(call_id=call.id, content=content, is_error=is_error, media=media)))
    return history_after(exchange, results, as_typed(data.get(f"x{exchange.id}-follow-up", "")))


@dataclass(frozen=True)
class Outlook:
    """What there is to say before a lane's next turn is sent."""

    limit_reached: str = ""
    why_loop_stopped: str = ""
    # Whether a mock or the turn limit was changed after the run began.
    loop_is_outdated: bool = False
    cautions: tuple[str, ...] = ()


@dataclass(frozen=True)
class NextTurn:
    exchange: Exchange
    outlook: Outlook
    # Whether another lane is waiting for results too.
    has_company: bool


def outlook_of(
    exchange: Exchange, draft: Draft, target: Target, sources: dict[str, Source], *, went_on: bool
) -> Outlook:
    """The loop obeys the inputs of its run, and Continue sends those of the draft."""
    inputs = exchange.run.inputs
    before, now = (
        (each.turn_limit, [find_mock(each, call.name) for call in exchange.reply.tool_calls])
        for each in (inputs, draft)
    )
    return Outlook(
        limit_reached=AT_TURN_LIMIT if turn_number(exchange.conversation.messages, inputs) >= MAX_TURNS else "",
        why_loop_stopped=_why_loop_stopped(exchange, inputs, sources, went_on=went_on),
        loop_is_outdated=before != now,
        cautions=tuple(_cautions(exchange, inputs, draft, target)),
    )


def _why_loop_stopped(exchange: Exchange, inputs: Draft, sources: dict[str, Source], *, went_on: bool) -> str:
    if not wants_results(exchange, inputs):
        return "The model made no further call." if inputs.auto_continue and went_on else ""
    try:
        automatic_answers(exchange, inputs, sources)
    except NoResult as reason:
        return str(reason)
    last = exchange.tool_runs.last()
    return f"{last.tool_name} gave no result." if last and not last.is_active and last.result is None else ""


def _cautions(exchange: Exchange, inputs: Draft, draft: Draft, target: Target) -> Iterator[str]:
    sent, following = exchange.conversation, with_current_inputs(history_after(exchange), draft)
    # Continuing leaves the history as it was.
    is_edited = (following.system, following.tools) != (sent.system, sent.tools)
    if is_edited and (voided := voided_reasoning(exchange, following, target)):
        yield voided.message
    if inputs.auto_continue and not draft.auto_continue:
        yield "Auto-continue stays on until the next Run, so more than one request may follow."
    if draft.tool_choice.mode in ("required", "named"):
        yield "The tool choice forces a call on every turn. Set it to Auto for an answer in text."
