"""The board: the lanes of one run of a session, and the strips around them.

The page and its websocket render the same sections. An active exchange's cards are left as a marker, which the
room fills from its follower.
"""

from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from string import ascii_uppercase

from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.access.lookup import find_run
from playground.access.sessions import Access
from playground.base.limits import MAX_LANES
from playground.connections.endpoints import Endpoint, endpoint_of, list_endpoints
from playground.pages.board.cards import Card, cards_of
from playground.pages.lanes.warnings import warnings_before_sending
from playground.runs.models import ACTIVE_STATES, Exchange, Run, State
from playground.sessions.draft import Draft, Lane
from playground.simulator import SCENARIOS
from playground.trials.models import Series
from playground.trials.tally import Tally, tally_run
from translators.findings import Finding
from translators.registry import DIALECTS

# Each template has one root element with this id. Lanes are sections too.
SECTIONS = {
    "run-bar": "runs/_run_bar.html",
    "trial-bar": "trials/_trial_bar.html",
    "audience": "sharing/_audience.html",
}
READ_ONLY_SECTIONS = {"inputs": "sessions/_inputs.html"}
# The failure box already says these.
_FAILURE_CODES = {"provider-error", "stream-cut"}
MAX_TURN_FINDINGS = 6
MAX_REQUEST_FINDINGS = 50


def cards_marker(exchange_id: int) -> SafeString:
    """Text is always escaped, so no model or user can write this."""
    return SafeString(f"<!--cards {exchange_id}-->")


@dataclass(frozen=True)
class Turn:
    exchange: Exchange

    @property
    def marker(self) -> SafeString:
        return cards_marker(self.exchange.id)

    @property
    def cards(self) -> list[Card]:
        return cards_of(self.exchange.progress, self.exchange)

    @property
    def findings(self) -> list[Finding]:
        """Those of the reply that no card and no failure box shows."""
        findings = self.exchange.reply.findings
        return [f for f in findings if f.call_id is None and f.code not in _FAILURE_CODES][:MAX_TURN_FINDINGS]

    @property
    def refusal_causes(self) -> list[Finding]:
        """What was known to be wrong with a request that got a 400. A row of one code gives its first."""
        findings = self.exchange.request_findings[:MAX_REQUEST_FINDINGS] if self.exchange.status == 400 else []
        errors = (finding for finding in findings if finding.severity == "error")
        return [next(alike) for _, alike in groupby(errors, attrgetter("code"))]


@dataclass(frozen=True)
class Column:
    letter: str
    lane: Lane
    endpoint: Endpoint
    turns: list[Turn]
    warnings: tuple[Finding, ...]
    # In a repeat, these take the place of the turns; `series` is set while it is under way.
    tally: Tally | None = None
    series: Series | None = None

    @property
    def exchanges(self) -> list[Exchange]:
        return [turn.exchange for turn in self.turns]

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def id(self) -> str:
        return f"lane-{self.lane.id}"

    @property
    def last(self) -> Exchange | None:
        return self.turns[-1].exchange if self.turns else None

    @property
    def state(self) -> str:
        if self.series:
            return State.STREAMING
        if self.tally:
            is_whole = len(self.tally.trials) == self.tally.planned
            return (State.DONE if self.tally.judged else State.FAILED) if is_whole else State.CANCELLED
        return self.last.state if self.last else "idle"

    @property
    def scenario(self) -> str:
        """What a simulated lane will do."""
        return SCENARIOS[self.lane.model].description if self.lane.simulated and self.lane.model in SCENARIOS else ""

    @property
    def dialect_label(self) -> str:
        return DIALECTS[self.lane.dialect].label


@dataclass(frozen=True)
class Board:
    access: Access
    run: Run | None
    # Whether the page shows one chosen run, with its inputs, in place of following the latest.
    is_pinned: bool
    inputs: Draft
    columns: list[Column]

    @property
    def is_editable(self) -> bool:
        return self.access.can_edit and not self.is_pinned

    @property
    def is_capture(self) -> bool:
        return self.is_pinned and any(column.last and column.last.is_pasted for column in self.columns)

    @property
    def has_room(self) -> bool:
        return len(self.inputs.lanes) < MAX_LANES

    @property
    def is_running(self) -> bool:
        return any(column.is_active for column in self.columns)

    @property
    def inputs_changed(self) -> bool:
        return self.run is not None and self.run.inputs.conversation() != self.inputs.conversation()

    @property
    def active_exchanges(self) -> list[Exchange]:
        active = [exchange for column in self.columns for exchange in column.exchanges if exchange.is_active]
        for exchange in active:
            # A follower needs the tools on the event loop, where nothing can be read from the database.
            exchange.conversation = exchange.conversation
        return active

    def render_sections(self) -> dict[str, SafeString]:
        sections = SECTIONS if self.is_editable else SECTIONS | READ_ONLY_SECTIONS
        return {element_id: self._render(template) for element_id, template in sections.items()}

    def render_lanes(self) -> dict[str, SafeString]:
        lanes = {column.id: self._render("lanes/_lane.html", column=column) for column in self.columns}
        return lanes or {"no-lanes": self._render("lanes/_none.html")}

    def _render(self, template: str, **context: object) -> SafeString:
        return SafeString(render_to_string(template, {"access": self.access, "board": self, **context}).strip())


def read_run_number(query: QueryDict) -> int | None:
    text = query.get("run", "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None


def load_board(access: Access, run_number: int | None = None) -> Board:
    """With no number: the session's lanes as they are now, showing the latest run."""
    session = access.session
    run = session.runs.order_by("-number").first() if run_number is None else find_run(access, run_number)
    is_pinned = run_number is not None
    inputs = run.inputs if run and is_pinned else session.draft
    repeat = run if run and run.trials > 1 else None
    threads = load_threads(run) if run and not repeat else {}
    tallies, series = (tally_run(repeat, inputs.expectation), Series.under_way(repeat)) if repeat else ({}, {})
    lanes = {lane.id: lane for lane in inputs.lanes}
    if is_pinned:
        # A lane can be changed or added, by a retry or a hand-off, after its run began.
        lanes |= {lane_id: thread[-1].lane for lane_id, thread in threads.items()}
    endpoints, conversation = list_endpoints(session.owner), inputs.conversation()
    warnings = warnings_before_sending(conversation, list(lanes.values())) if access.can_edit and not is_pinned else {}
    columns = [
        Column(
            letter=letter,
            lane=lane,
            endpoint=endpoint_of(lane, endpoints),
            turns=[Turn(exchange) for exchange in threads.get(lane.id, ())],
            warnings=warnings.get(lane.id, ()),
            tally=tallies.get(lane.id),
            series=series.get(lane.id),
        )
        for letter, lane in zip(ascii_uppercase, lanes.values(), strict=False)
    ]
    return Board(access, run, is_pinned, inputs, columns)


def load_threads(run: Run) -> dict[str, list[Exchange]]:
    """For each lane, its newest exchange after that one's ancestors in the lane, in two queries."""
    links = {row[0]: row for row in run.exchanges.order_by("id").values_list("id", "parent_id", "lane_id")}
    threads: dict[str, list[int]] = {lane_id: [exchange_id] for exchange_id, _, lane_id in links.values()}
    for lane_id, thread in threads.items():
        while (parent := links.get(links[thread[0]][1])) and parent[2] == lane_id:
            thread.insert(0, parent[0])
    exchanges = run.exchanges.in_bulk([each for thread in threads.values() for each in thread])
    return {lane_id: [exchanges[each] for each in thread if each in exchanges] for lane_id, thread in threads.items()}
