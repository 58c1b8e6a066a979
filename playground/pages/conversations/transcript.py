"""What a turn sent that the lane does not show already: results, messages, or a history from elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

from playground.engine.result_content import looks_like_json
from playground.engine.turns import history_after
from playground.pages.board.board import Board, Column
from playground.pages.conversations.history_form import arguments_text
from playground.runs.models import Exchange
from translators.conversation import Message
from translators.parts import Native, Part, Text, ToolCall, ToolResult
from translators.request_codec.wire import as_text
from translators.requests.signatures import is_signed

# The inspector has the whole of it.
MAX_LINE_CHARACTERS = 600


@dataclass(frozen=True)
class Line:
    label: str
    text: str
    # The tool, for a call or a result.
    name: str = ""
    is_error: bool = False

    @property
    def is_json(self) -> bool:
        return bool(self.name) and looks_like_json(self.text)


@dataclass(frozen=True)
class Sent:
    lines: list[Line]
    # What came before `lines` and is in no turn above, under a heading that says where it is from.
    history: list[Line]
    origin: str = ""


def lines_of(messages: Sequence[Message], start: int = 0) -> list[Line]:
    names = {part.id: part.name for message in messages for part in message.parts if isinstance(part, ToolCall)}
    return [_line(message.role, part, names) for message in messages[start:] for part in message.parts]


def sent_in(board: Board, column: Column, exchange: Exchange) -> Sent | None:
    messages = exchange.conversation.messages
    if parent := next((turn.exchange for turn in column.turns if turn.exchange.id == exchange.parent_id), None):
        return Sent(lines_of(messages, len(parent.conversation.messages) + 1), [])
    replies = [index for index, message in enumerate(messages) if message.role == "assistant"]
    start = replies[-1] + 1 if replies else 0
    if board.run and list(messages) == board.run.inputs.messages:
        # The sidebar shows the prompt. It is repeated once there are more turns, as a place to branch from.
        return Sent(lines_of(messages, start), []) if len(column.turns) > 1 else None
    return Sent(lines_of(messages, start), lines_of(messages[:start]), _origin(board, exchange))


def leads_to(exchange: Exchange, messages: Sequence[Message]) -> bool:
    """Whether a history goes on from this exchange's reply, with nothing changed up to there."""
    history = history_after(exchange)
    return tuple(messages[: len(history)]) == history


def _origin(board: Board, exchange: Exchange) -> str:
    for column in board.columns:
        for turn in column.turns:
            if turn.exchange.id == exchange.parent_id:
                return f"Taken over from {column.letter}, {turn.exchange.lane.model} ({turn.exchange.lane.dialect})"
    issuers = [message.issuer for message in exchange.conversation.messages if message.role == "assistant"]
    if exchange.parent_id and issuers and issuers[-1]:
        return f"Taken over from {issuers[-1].model} ({issuers[-1].dialect})"
    return "An edited history"


def _line(role: str, part: Part, names: dict[str, str]) -> Line:
    if isinstance(part, ToolResult):
        name = names.get(part.call_id) or part.name or part.call_id
        return Line("error" if part.is_error else "result", _clip(as_text(part.content)), name, part.is_error)
    if isinstance(part, ToolCall):
        return Line("call", _clip(arguments_text(part)), part.name)
    if isinstance(part, Native):
        return Line(role, "", part.kind)
    if isinstance(part, Text):
        return Line(role, _clip(part.text))
    return Line("signed reasoning" if is_signed(part) else "reasoning", _clip(part.text))


def _clip(text: str) -> str:
    return text if len(text) <= MAX_LINE_CHARACTERS else f"{text[:MAX_LINE_CHARACTERS]}…"
