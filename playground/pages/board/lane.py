"""What a lane shows: its turns, with what each sent and got, and the strip that sends the next one."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.pages.board.board import Board
from playground.pages.board.cards import Card, cards_of
from playground.pages.board.column import Column, Source, identify
from playground.pages.conversations.results import NextTurn, Outlook, box_for, outlook_of
from playground.pages.conversations.transcript import Sent, sent_in
from playground.pages.lanes.warnings import Warnings, warnings_before_sending
from playground.pages.tool_runs.record import RunOffer, RunRecord
from playground.pages.trials.progress import Dot
from playground.portability.errors import places_in_exchange
from playground.runs.models import Exchange, State
from playground.trials.judging import Outcome, judge
from translators.findings import Finding
from translators.parts import ToolCall
from translators.schema.locate import Location

# The failure box already says these.
FAILURE_CODES = {"provider-error", "stream-cut"}
MAX_TURN_FINDINGS = 6
MAX_REQUEST_FINDINGS = 50


def cards_marker(exchange_id: int) -> SafeString:
    """Text is always escaped, so no model or user can write this."""
    return SafeString(f"<!--cards {exchange_id}-->")


@dataclass(frozen=True)
class Request:
    """What a turn needs to know of its request."""

    has_tools: bool
    sent: Sent | None = None
    error_places: tuple[Location, ...] = ()


@dataclass(frozen=True)
class Turn:
    exchange: Exchange
    cards: list[Card]
    sent: Sent | None
    # Where the history that it sent is from, if that is neither the prompt nor the turn above.
    origin: str
    error_places: tuple[Location, ...]
    # How it did against its run's expectation.
    outcome: Outcome | None
    source: Source | None

    @property
    def marker(self) -> SafeString:
        return cards_marker(self.exchange.id)

    @property
    def findings(self) -> list[Finding]:
        """Those of the reply that no card and no failure box shows."""
        findings = self.exchange.reply.findings
        return [f for f in findings if f.call_id is None and f.code not in FAILURE_CODES][:MAX_TURN_FINDINGS]

    @property
    def refusal_causes(self) -> list[Finding]:
        """What was known to be wrong with a request that got a 400. A row of one code gives its first."""
        findings = self.exchange.request_findings[:MAX_REQUEST_FINDINGS] if self.exchange.status == 400 else []
        errors = (finding for finding in findings if finding.severity == "error")
        return [next(alike) for _, alike in groupby(errors, attrgetter("code"))]


@dataclass(frozen=True)
class LaneView:
    board: Board
    column: Column
    # Shown until those for the current inputs are known.
    earlier_warnings: Warnings

    @property
    def state(self) -> tuple[object, ...]:
        """While this stays equal, so does the markup. It is much cheaper to find."""
        board, column, endpoint = self.board, self.column, self.column.endpoint
        return (
            (board.inputs, board.run and board.run.id, len(board.columns) > 1, self._has_company),
            (board.expectation, board.takes_requests),
            (column.letter, column.lane, endpoint.label, endpoint.problem, endpoint.host, self.warnings),
            (column.state, column.tally, column.series and column.series.is_paused, self._scale_ms),
            [(identify(exchange), exchange.cost_source) for exchange in column.exchanges],
            (self._requests, self._origin, self._outlook, self._tools_state),
        )

    @cached_property
    def warnings(self) -> Warnings:
        if not self.board.is_editable:
            return Warnings()
        inputs, lane = self.board.inputs, self.column.lane
        key = "warnings", inputs.conversation_digest, lane.model_dump_json(exclude={"id"})
        work = partial(warnings_before_sending, inputs.draft.conversation(), lane)
        return self.board.budget.afford(key, inputs.encoding_cost, work, self.earlier_warnings)

    @cached_property
    def turns(self) -> list[Turn]:
        return list(map(self._turn, self.column.exchanges, self._requests))

    @property
    def next_turn(self) -> NextTurn | None:
        exchange = self.board.open_turn(self.column)
        return NextTurn(exchange, self._outlook, self._has_company) if exchange else None

    @property
    def dots(self) -> list[Dot]:
        return self.board.repeat.plot(self.column.tally) if self.board.repeat and self.column.tally else []

    def render(self, *, is_bare: bool = False) -> SafeString:
        """A bare lane leaves out the text of its cards."""
        context = {"access": self.board.access, "board": self.board, "column": self.column, "is_bare": is_bare}
        return SafeString(render_to_string("lanes/_lane.html", context | {"view": self}).strip())

    @property
    def _scale_ms(self) -> float:
        return self.board.repeat.scale_ms if self.board.repeat and not self.board.matrix else 0

    @property
    def _has_company(self) -> bool:
        awaiting = self.board.awaiting_results
        return self.column.id in awaiting and len(awaiting) > 1

    @cached_property
    def _tools_state(self) -> tuple[object, ...]:
        last = self.board.open_turn(self.column)
        sources = (self.board.sources.get(call.name) for call in last.reply.tool_calls) if last else ()
        approvals = (source and (source.id, source.is_allowed) for source in sources)
        return (*approvals, *((row.id, row.ending) for row in self.column.tool_runs))

    @cached_property
    def _requests(self) -> list[Request]:
        board, exchanges = self.board, self.column.exchanges
        meanwhile = Request(has_tools=any(entry.enabled for entry in board.draft.tools))
        return [
            board.budget.afford(
                ("request", exchange.id, exchange.started_at, exchange.state == State.FAILED),
                board.inputs.reading_cost,
                partial(_read_request, exchange, parent),
                meanwhile,
            )
            for parent, exchange in zip([None, *exchanges], exchanges, strict=False)
        ]

    @cached_property
    def _outlook(self) -> Outlook:
        board, column = self.board, self.column
        if (exchange := board.open_turn(column)) is None:
            return Outlook()
        target, went_on = column.endpoint.target_for(column.lane), len(column.exchanges) > 1
        return board.budget.afford(
            ("outlook", identify(exchange), board.inputs.digest, column.endpoint.host, self._tools_state),
            board.inputs.reading_cost,
            partial(outlook_of, exchange, board.draft, target, board.sources, went_on=went_on),
            Outlook(),
        )

    @cached_property
    def _origin(self) -> str:
        sent = self._requests[0].sent if self._requests else None
        if sent is None or sent.is_prompt:
            return ""
        parent_id = self.column.exchanges[0].parent_id
        for column in self.board.columns:
            for exchange in column.exchanges:
                if exchange.id == parent_id:
                    return f"Taken over from {column.letter}, {exchange.lane.model} ({exchange.lane.dialect})"
        return f"Taken over from {sent.last_author}" if parent_id and sent.last_author else "An edited history"

    def _with_answer(self, exchange: Exchange, card: Card, call: ToolCall) -> Card:
        if rows := [row for row in self.column.tool_runs if row.exchange_id == exchange.id]:
            latest = {row.position: RunRecord(row) for row in rows}
            card = replace(card, tool_run=latest.get(exchange.reply.tool_calls.index(call)))
        if exchange != self.board.open_turn(self.column):
            return card
        source = self.board.sources.get(call.name)
        offer = RunOffer.of(exchange, call, source) if source else None
        return replace(card, result=box_for(exchange, call, self.board.draft, rows), offer=offer)

    def _turn(self, exchange: Exchange, request: Request) -> Turn:
        exchanges = self.column.exchanges
        cards = [] if exchange.is_active else cards_of(exchange.progress, exchange, has_tools=request.has_tools)
        if exchange.mismatch:
            cards = [replace(card, is_mismatched=True) for card in cards]
        cards = [self._with_answer(exchange, card, card.call) if card.call else card for card in cards]
        # The sidebar shows the prompt. It is repeated once there are more turns, as a place to branch from.
        is_shown_already = request.sent and request.sent.is_prompt and len(exchanges) == 1
        is_shown_already = is_shown_already and not (exchange.is_pasted and request.sent and request.sent.lines)
        is_judged = self.board.expectation and exchange.state == State.DONE and not exchange.parent_id
        return Turn(
            exchange=exchange,
            cards=cards,
            sent=None if is_shown_already else request.sent,
            origin=self._origin if exchange == exchanges[0] else "",
            error_places=request.error_places,
            outcome=judge(exchange, self.board.expectation) if is_judged else None,
            source=self.column.source_of(exchange.lane, "" if exchange.is_pasted else exchange.connection_label),
        )


def _read_request(exchange: Exchange, parent: Exchange | None) -> Request:
    places = places_in_exchange(exchange) if exchange.state == State.FAILED else []
    return Request(bool(exchange.conversation.tools), sent_in(exchange, parent), tuple(places))


def view_lanes(board: Board, earlier_warnings: dict[str, Warnings] | None = None) -> list[LaneView]:
    return [LaneView(board, column, (earlier_warnings or {}).get(column.id, Warnings())) for column in board.columns]
