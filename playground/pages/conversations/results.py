"""The result boxes under a lane's last calls, and the strip under them that sends the next turn."""

import hashlib
from dataclasses import dataclass
from itertools import islice

from django.http import QueryDict

from playground.base.json_values import flatten
from playground.base.limits import MAX_TURNS
from playground.engine.auto_continue import automatic_results, wants_results
from playground.engine.mocks import NoResult, find_mock, mock_result
from playground.engine.result_content import as_typed, read_content
from playground.engine.turns import AT_TURN_LIMIT, history_after, turn_number, voided_reasoning, with_current_inputs
from playground.pages.board.board import Board, Column
from playground.runs.models import Exchange, State
from playground.sessions.draft import Draft
from translators.conversation import Message
from translators.parts import ToolCall, ToolResult
from translators.request_codec.wire import as_text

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


def open_turn(board: Board, column: Column) -> Exchange | None:
    """The lane's last exchange, if it is waiting for an answer."""
    return column.last if board.is_editable and column.last and column.last.state == State.DONE else None


@dataclass(frozen=True)
class NextTurn:
    board: Board
    column: Column
    exchange: Exchange
    # Those of the run, which the loop obeys. The board's are the current ones.
    inputs: Draft

    @property
    def limit_reached(self) -> str:
        return AT_TURN_LIMIT if turn_number(self.exchange.conversation.messages, self.inputs) >= MAX_TURNS else ""

    @property
    def why_loop_stopped(self) -> str:
        if not wants_results(self.exchange, self.inputs):
            went_on = self.inputs.auto_continue and len(self.column.turns) > 1
            return "The model made no further call." if went_on else ""
        try:
            automatic_results(self.exchange, self.inputs)
        except NoResult as reason:
            return str(reason)
        return ""

    @property
    def loop_is_outdated(self) -> bool:
        """Whether a mock or the turn limit was changed after the run began."""
        before, now = (
            (draft.turn_limit, [find_mock(draft, call.name) for call in self.exchange.reply.tool_calls])
            for draft in (self.inputs, self.board.inputs)
        )
        return before != now

    @property
    def cautions(self) -> list[str]:
        draft, target = self.board.inputs, self.column.endpoint.target_for(self.column.lane)
        voided = voided_reasoning(self.exchange, with_current_inputs(history_after(self.exchange), draft), target)
        cautions = [voided.message] if voided else []
        if self.inputs.auto_continue and not draft.auto_continue:
            cautions.append("Auto-continue stays on until the next Run, so more than one request may follow.")
        if draft.tool_choice.mode in ("required", "named"):
            cautions.append("The tool choice forces a call on every turn. Set it to Auto for an answer in text.")
        return cautions

    @property
    def has_company(self) -> bool:
        """Whether another lane is waiting for results too."""
        others = (open_turn(self.board, column) for column in self.board.columns if column is not self.column)
        return any(exchange and exchange.reply.tool_calls for exchange in others)
