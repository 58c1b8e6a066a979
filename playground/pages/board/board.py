"""The board: the lanes of one run of a session, and the strips around them.

The page and its websocket render the same templates from these view models. Use them in a thread: they read the
database as they are asked.
"""

from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter
from string import ascii_uppercase

from django.http import QueryDict

from playground.access.lookup import find_run
from playground.access.sessions import Access
from playground.base.limits import MAX_LANES
from playground.comparison.answers import answers_of
from playground.comparison.questions import is_plainly_one_question
from playground.comparison.verdict import Verdict, give_verdict
from playground.connections.endpoints import endpoint_of, list_endpoints
from playground.mcp.models import Source
from playground.mcp.sources import sources_of
from playground.pages.board.budget import Budget
from playground.pages.board.column import Column, identify
from playground.pages.board.inputs import Inputs
from playground.pages.board.question import Question
from playground.pages.captures.bar import CaptureBar
from playground.pages.conversations.inputs import ShownInputs
from playground.pages.trials.matrix import Matrix, Selection
from playground.pages.trials.progress import RepeatProgress
from playground.runs.models import Exchange, Run, State, ToolRun
from playground.sessions.draft import Draft
from playground.sessions.expectation import Expectation
from playground.sessions.models import Session
from playground.trials.in_flight import searches_in_flight, work_in_flight
from playground.trials.models import Series
from playground.trials.repeating import plan_rest
from playground.trials.tally import tally_run


@dataclass(frozen=True)
class RunInFlight:
    number: int
    trials: int
    case_count: int
    lane_count: int
    is_on_board: bool


@dataclass(frozen=True)
class Board:
    access: Access
    run: Run | None
    # Whether the page shows one chosen run, with its inputs, in place of following the latest.
    is_pinned: bool
    inputs: Inputs
    columns: list[Column]
    budget: Budget = field(default_factory=Budget)
    selection: Selection = field(default_factory=Selection)

    @property
    def draft(self) -> Draft:
        return self.inputs.draft

    @property
    def is_editable(self) -> bool:
        return self.access.can_edit and not self.is_pinned

    @property
    def has_room(self) -> bool:
        return len(self.draft.lanes) < MAX_LANES

    @property
    def is_running(self) -> bool:
        return any(column.is_active for column in self.columns)

    @property
    def active_exchanges(self) -> list[Exchange]:
        return [exchange for column in self.columns for exchange in column.exchanges if exchange.is_active]

    @property
    def inputs_changed(self) -> bool:
        if self.run is None:
            return False
        if self.run.case_count:
            return self.run.inputs.cases != self.draft.cases or _differs(self.run, self.draft.for_run(of_cases=True))
        key = "edited", self.run.id, self.run.created_at, self.inputs.conversation_digest
        return self.budget.afford(key, self.inputs.reading_cost, partial(_differs, self.run, self.draft), False)

    @cached_property
    def expectation(self) -> Expectation | None:
        """The run's own, by which it is always judged."""
        if (run := self.run) is None or self.is_pinned:
            return self.draft.expectation
        cost = 0 if run.is_tallied else self.inputs.reading_cost
        key = "expectation", run.id, run.created_at
        return self.budget.afford(key, cost, lambda: run.inputs.expectation, None)

    @property
    def question(self) -> Question | None:
        """The run's own, whatever has been edited since."""
        if (run := self.run) is None or self.is_pinned:
            return Question.of(self.draft)
        key = "question", run.id, run.created_at
        return self.budget.afford(key, self.inputs.reading_cost, lambda: Question.of(run.inputs), None)

    @property
    def takes_requests(self) -> bool:
        """Whether the run can be retried. An earlier one is a record."""
        return self.access.can_edit and not (self.is_pinned and self._is_superseded)

    @cached_property
    def _is_superseded(self) -> bool:
        return self.run is not None and self.access.session.runs.filter(number__gt=self.run.number).exists()

    @property
    def in_flight(self) -> list[RunInFlight]:
        if not self.access.can_edit:
            return []
        shown = {(self.run.number, column.lane.id) for column in self.columns} if self.run else set()
        work = work_in_flight(Session.objects.filter(id=self.access.session.id))
        by_run = [list(lanes) for _, lanes in groupby(work, attrgetter("run_number"))]
        return [
            RunInFlight(
                lanes[0].run_number,
                lanes[0].trials,
                lanes[0].case_count,
                len(lanes),
                is_on_board=all((each.run_number, each.lane_id) in shown for each in lanes),
            )
            for lanes in by_run
        ]

    @property
    def searches(self) -> list[str]:
        return searches_in_flight(self.access.session) if self.access.can_edit else []

    @property
    def shown_inputs(self) -> ShownInputs:
        if self.run and self.is_pinned:
            return ShownInputs.of(self.draft, self.run.number)
        return ShownInputs.of(self.draft, None, self.inputs.history_digest)

    @property
    def capture(self) -> CaptureBar | None:
        pasted = (column.last for column in self.columns if column.last and column.last.is_pasted)
        return next(map(CaptureBar, pasted), None) if self.is_pinned else None

    @cached_property
    def repeat(self) -> RepeatProgress | None:
        if self.run is None or not self.run.is_tallied:
            return None
        return RepeatProgress.of([column.tally for column in self.columns if column.tally])

    @cached_property
    def requests_left(self) -> int:
        """Of a repeat or a run of cases that has ended."""
        plan = plan_rest(self.run) if self.run and self.repeat and self.takes_requests else {}
        return sum(len(trials) for cases in plan.values() for _, trials in cases)

    @cached_property
    def matrix(self) -> Matrix | None:
        if self.run is None or not self.run.case_count:
            return None
        tallies = {column.letter: column.tally for column in self.columns}
        return Matrix(self.run.inputs.cases, tallies, self.selection, self.run.number if self.is_pinned else None)

    @property
    def earlier_alike(self) -> int | None:
        """The number of the run to compare this one with: the last that also sent cases, or also the prompt."""
        if self.run is None:
            return None
        earlier = self.access.session.runs.filter(number__lt=self.run.number).order_by("-number")
        alike = earlier.filter(case_count__gt=0) if self.run.case_count else earlier.filter(case_count=0)
        return alike.values_list("number", flat=True).first()

    @property
    def live_query(self) -> str:
        return self.selection.query(self.run.number if self.run and self.is_pinned else None)

    @property
    def verdict(self) -> Verdict | None:
        """None until two lanes have something to compare."""
        threads = {column.letter: column.exchanges for column in self.columns if column.exchanges}
        if self.is_running or len(threads) < 2:
            return None
        key = "verdict", *((letter, identify(thread[-1])) for letter, thread in threads.items())
        cost = 0 if is_plainly_one_question(threads.values()) else self.inputs.reading_cost * len(threads)
        return self.budget.afford(key, cost, partial(_verdict_on, threads), None)

    @cached_property
    def awaiting_results(self) -> set[str]:
        """The ids of the lanes whose last reply has calls to answer."""
        return {column.id for column in self.columns if (last := self.open_turn(column)) and last.reply.tool_calls}

    @cached_property
    def sources(self) -> dict[str, Source]:
        """By name, the tools that the owner can run from here."""
        return sources_of(self.access.session) if self.is_editable and self.run else {}

    def open_turn(self, column: Column) -> Exchange | None:
        """The lane's last exchange, if it is waiting for an answer."""
        return column.last if self.is_editable and column.last and column.last.state == State.DONE else None


def _differs(run: Run, draft: Draft) -> bool:
    return run.inputs.conversation() != draft.conversation()


def _verdict_on(threads: dict[str, list[Exchange]]) -> Verdict | None:
    answers = answers_of(threads)
    return give_verdict(answers, threads) if len(answers) > 1 else None


def read_run_number(query: QueryDict, name: str = "run") -> int | None:
    text = query.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None


def load_board(
    access: Access, run_number: int | None = None, inputs: Inputs | None = None, selection: Selection | None = None
) -> Board:
    """With no number: the session's lanes as they are now, showing the latest run.

    Pass the `inputs` of an earlier board if they are known to be the same.
    """
    session = access.session
    run = session.runs.order_by("-number").first() if run_number is None else find_run(access, run_number)
    is_pinned = run_number is not None
    inputs = inputs or Inputs(run.inputs if run and is_pinned else session.draft)
    repeat = run if run and run.is_tallied else None
    threads = load_threads(run) if run and not repeat else {}
    tallies, series = (tally_run(repeat), Series.under_way(repeat)) if repeat else ({}, {})
    lanes = {lane.id: lane for lane in inputs.draft.lanes}
    if is_pinned:
        # A lane can be changed or added, by a retry or a hand-off, after its run began.
        lanes |= {lane_id: thread[-1].lane for lane_id, thread in threads.items()}
    endpoints = list_endpoints(session.owner)
    tool_runs = list(session.tool_runs.filter(exchange__run=run)) if threads else []
    columns = [
        Column(
            letter=letter,
            lane=lane,
            endpoint=endpoint_of(lane, endpoints),
            exchanges=threads.get(lane.id, []),
            tally=tallies.get(lane.id),
            series=series.get(lane.id),
            is_pinned=is_pinned,
            tool_runs=_tool_runs_in(threads.get(lane.id, []), tool_runs),
        )
        for letter, lane in zip(ascii_uppercase, lanes.values(), strict=False)
    ]
    return Board(access, run, is_pinned, inputs, columns, selection=selection or Selection())


def _tool_runs_in(thread: list[Exchange], tool_runs: list[ToolRun]) -> tuple[ToolRun, ...]:
    ids = {exchange.id for exchange in thread}
    return tuple(row for row in tool_runs if row.exchange_id in ids)


def load_threads(run: Run) -> dict[str, list[Exchange]]:
    """For each lane, its newest exchange after that one's ancestors in the lane, in two queries."""
    links = {row[0]: row for row in run.exchanges.order_by("id").values_list("id", "parent_id", "lane_id")}
    threads: dict[str, list[int]] = {lane_id: [exchange_id] for exchange_id, _, lane_id in links.values()}
    for lane_id, thread in threads.items():
        while (parent := links.get(links[thread[0]][1])) and parent[2] == lane_id:
            thread.insert(0, parent[0])
    exchanges = run.exchanges.in_bulk([each for thread in threads.values() for each in thread])
    return {lane_id: [exchanges[each] for each in thread if each in exchanges] for lane_id, thread in threads.items()}
