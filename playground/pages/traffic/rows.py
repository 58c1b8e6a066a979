"""One exchange on the traffic page: as a row of the list, and as a turn of a transcript."""

from collections import Counter
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from playground.base.endings import Ending
from playground.costs.cost import Cost
from playground.pages.board.cards import cards_of
from playground.pages.board.lane import FAILURE_CODES
from playground.pages.conversations.pictures import with_pictures
from playground.runs.lines import Line
from playground.runs.models import ACTIVE_STATES, Exchange, State
from playground.sessions.draft import Lane
from playground.traffic.models import Problem, Summary
from playground.traffic.summaries import request_problems

MAX_SHOWN_FINDINGS = 8
_OF_EXCHANGE = {
    "id": "pk", "conversation": "exchange__run__number", "state": "exchange__state", "ending": "exchange__ending",
    "started_at": "exchange__started_at", "duration_ms": "exchange__duration_ms", "lane": "exchange__lane",
    "cost": "exchange__cost",
}  # fmt: skip


@dataclass(frozen=True)
class Row:
    """Equal rows are drawn alike."""

    id: int
    conversation: int
    turn: int
    is_again: bool
    model: str
    lane: Lane
    newest: Line | None
    tools: str
    input_tokens: int | None
    output_tokens: int | None
    state: str
    ending: str
    started_at: datetime
    duration_ms: float | None
    problem: Problem | None
    cost: Cost | None

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def address(self) -> str:
        """Relative to the session, so that the markup serves every viewer."""
        return f"exchanges/{self.id}/"

    @property
    def calls(self) -> list[tuple[str, int]]:
        return list(Counter(filter(None, self.tools.split("\n"))).items())

    @property
    def worst(self) -> Problem | None:
        if self.problem is None and self.state == State.FAILED:
            return Problem("error", "", str(Ending(self.ending).label), "reply/")
        return self.problem


def read_rows(summaries: QuerySet[Summary]) -> list[Row]:
    columns = [_OF_EXCHANGE.get(field.name, field.name) for field in fields(Row)]
    return [Row(*values) for values in summaries.values_list(*columns)]


def turn_context(row: Row) -> dict[str, Any] | None:
    """None if it has just been deleted. The request is not read."""
    if not (summary := Summary.objects.select_related("exchange").defer("words").filter(pk=row.id).first()):
        return None
    exchange: Exchange = summary.exchange
    cards = [] if exchange.is_active else cards_of(exchange.progress, exchange, has_tools=summary.has_tools)
    on_cards = [finding for card in cards for finding in card.findings]
    return {
        "row": row,
        "summary": summary,
        "exchange": exchange,
        "sent": [with_pictures(summary.lines, row.id)],
        "cards": cards,
        "base": row.address,
        "entries": [(number, [each]) for number, each in request_problems(exchange)[:MAX_SHOWN_FINDINGS]],
        "findings": [
            each for each in exchange.reply.findings if each not in on_cards and each.code not in FAILURE_CODES
        ][:MAX_SHOWN_FINDINGS],
    }
