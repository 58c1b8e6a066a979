"""The result boxes under a lane's last calls, and the strip under them that sends the next turn."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from django.http import QueryDict

from playground.base.json_values import flatten
from playground.base.limits import MAX_TURNS
from playground.engine.auto_continue import automatic_results, wants_results
from playground.engine.mocks import NoResult, find_mock, mock_result
from playground.engine.result_content import as_typed, read_content
from playground.engine.turns import AT_TURN_LIMIT, history_after, turn_number, voided_reasoning, with_current_inputs
from playground.runs.models import Exchange
from playground.sessions.draft import Draft
from translators.conversation import Message
from translators.parts import ToolCall, ToolResult
from translators.request_codec.wire import as_text
from translators.target import Target

_COMPARED_LEAVES = 32


@dataclass(frozen=True)
class ResultBox:
    # Also the id of its textarea. Unique in the page, so that all lanes can be posted at once.
    name: str
    call: ToolCall
    # What a mock fills in, and why it could not.
    prefill: ToolResult
    problem: str
    entry_id: str | None

    @property
    def text(self) -> str:
        return as_text(self.prefill.content)

    @property
    def leaves(self) -> str:
        """Digests of the arguments, by which the page finds the likest call in another lane."""
        leaves = islice(flatten(self.call.arguments or {}), _COMPARED_LEAVES)
        return " ".join(hashlib.sha256(ascii(leaf).encode()).hexdigest()[:8] for leaf in leaves)


def box_for(exchange: Exchange, call: ToolCall, draft: Draft) -> ResultBox:
    prefill, problem = ToolResult(call_id=call.id), ""
    if mock := find_mock(draft, call.name):
        try:
            prefill = mock_result(mock, call)
        except NoResult as reason:
            problem = str(reason)
    entry_id = next((entry.id for entry in draft.tools if entry.enabled and entry.tool.name == call.name), None)
    return ResultBox(f"x{exchange.id}-result-{exchange.reply.tool_calls.index(call)}", call, prefill, problem, entry_id)


def typed_history(exchange: Exchange, data: QueryDict, draft: Draft) -> tuple[Message, ...]:
    """The history with the reply and what was typed under it. A box that was not posted counts as prefilled."""
    results = []
    for call in exchange.reply.tool_calls:
        box = box_for(exchange, call, draft)
        text = as_typed(data.get(box.name, box.text))
        content = box.prefill.content if text == as_typed(box.text) else read_content(text)
        is_error = f"{box.name}-error" in data if box.name in data else box.prefill.is_error
        results.append(ToolResult(call_id=call.id, content=content, is_error=is_error))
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


def outlook_of(exchange: Exchange, draft: Draft, target: Target, *, went_on: bool) -> Outlook:
    """The loop obeys the inputs of its run, and Continue sends those of the draft."""
    inputs = exchange.run.inputs
    before, now = (
        (each.turn_limit, [find_mock(each, call.name) for call in exchange.reply.tool_calls])
        for each in (inputs, draft)
    )
    return Outlook(
        limit_reached=AT_TURN_LIMIT if turn_number(exchange.conversation.messages, inputs) >= MAX_TURNS else "",
        why_loop_stopped=_why_loop_stopped(exchange, inputs, went_on=went_on),
        loop_is_outdated=before != now,
        cautions=tuple(_cautions(exchange, inputs, draft, target)),
    )


def _why_loop_stopped(exchange: Exchange, inputs: Draft, *, went_on: bool) -> str:
    if not wants_results(exchange, inputs):
        return "The model made no further call." if inputs.auto_continue and went_on else ""
    try:
        automatic_results(exchange, inputs)
    except NoResult as reason:
        return str(reason)
    return ""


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
