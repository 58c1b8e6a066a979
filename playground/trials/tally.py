"""A lane's trials, counted. A run with no cases counts as one case, whose id is empty."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from django.db.models import QuerySet

from playground.costs.cost import Cost, Total, total_of
from playground.runs.models import ACTIVE_STATES, Exchange, Run, State
from playground.sessions.draft import Lane
from playground.sessions.expectation import Expectation
from playground.trials.judging import Outcome, judge
from playground.trials.statistics import Score, clustered_interval, pass_rate, percentile
from translators.cache import SizedCache
from translators.reply_codec.wire_values import as_count

_KIND_ORDER = {"pass": 0, "fail": 1, "apart": 2}
_READ_AT_ONCE = 200
_NAME_CHARACTERS = 100
_NEEDED = (
    "run", "lane_id", "case_id", "trial", "state", "ending", "status", "stored_reply", "duration_ms", "mismatch",
    "connection_label", "cost", "cost_source",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Trial:
    lane_id: str
    connection_label: str
    case_id: str
    number: int
    exchange_id: int
    outcome: Outcome
    # Whether a whole reply came, so that sending it again would be a new trial and not the rest of this one.
    is_answered: bool
    duration_ms: float | None
    # Where its first fault shows, if one does.
    frame: int | None
    called: tuple[str, ...]
    # Each tool that was expected, with the one that was called in its place. Empty stands for no call.
    mix_ups: tuple[tuple[str, str], ...]
    input_tokens: int
    output_tokens: int
    cost: Cost | None

    @property
    def address(self) -> str:
        """Relative to the session."""
        return f"exchanges/{self.exchange_id}/" + ("reply/" if self.frame is None else f"frames/?frame={self.frame}")


@dataclass
class Tally:
    planned: int
    # As it was when the trials were sent.
    lane: Lane
    # Also those that were later sent again, which were paid for too.
    sent: list[Trial] = field(default_factory=list)

    @cached_property
    def trials(self) -> list[Trial]:
        """A trial is its newest first turn."""
        newest = {(trial.case_id, trial.number): trial for trial in self.sent}
        return sorted(newest.values(), key=lambda trial: trial.number)

    @property
    def connection_label(self) -> str:
        return self.sent[-1].connection_label if self.sent else ""

    @cached_property
    def by_case(self) -> dict[str, list[Trial]]:
        cases: dict[str, list[Trial]] = {}
        for trial in self.trials:
            cases.setdefault(trial.case_id, []).append(trial)
        return cases

    @cached_property
    def scores(self) -> dict[str, Score]:
        return {case_id: score_of(trials) for case_id, trials in self.by_case.items()}

    @cached_property
    def groups(self) -> list[tuple[Outcome, list[Trial]]]:
        groups: dict[Outcome, list[Trial]] = {}
        for trial in self.trials:
            groups.setdefault(trial.outcome, []).append(trial)
        return sorted(groups.items(), key=lambda group: (_KIND_ORDER[group[0].kind], -len(group[1])))

    @cached_property
    def judged_trials(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.outcome.kind != "apart"]

    @property
    def judged(self) -> int:
        return len(self.judged_trials)

    @property
    def unjudged(self) -> int:
        return len(self.trials) - self.judged

    @cached_property
    def passed(self) -> int:
        return sum(trial.outcome.kind == "pass" for trial in self.trials)

    @cached_property
    def rate(self) -> float | None:
        return pass_rate(self.scores.values())

    @property
    def percent(self) -> int | None:
        return None if self.rate is None else as_percent(self.rate)

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        return clustered_interval(self.scores.values())

    @property
    def interval_percent(self) -> tuple[int, ...]:
        return tuple(round(100 * end) for end in self.interval or ())

    @property
    def median_ms(self) -> float | None:
        return percentile(self._durations_ms, 50)

    @property
    def p95_ms(self) -> float | None:
        return percentile(self._durations_ms, 95)

    @property
    def slowest_ms(self) -> float:
        return max(self._durations_ms, default=0)

    @property
    def input_tokens(self) -> int:
        return sum(trial.input_tokens for trial in self.sent)

    @property
    def output_tokens(self) -> int:
        return sum(trial.output_tokens for trial in self.sent)

    @cached_property
    def cost(self) -> Total | None:
        return total_of(trial.cost for trial in self.sent)

    @property
    def unpriced_id(self) -> int | None:
        """An exchange whose model has no price."""
        return next((trial.exchange_id for trial in self.sent if trial.cost and trial.cost.lacks_price), None)

    @cached_property
    def settled(self) -> set[tuple[str, int]]:
        """Each case and trial number that has its answer."""
        return {(each.case_id, each.number) for each in self.trials if each.is_answered or each.outcome.kind != "apart"}

    @cached_property
    def _durations_ms(self) -> list[float]:
        return sorted(trial.duration_ms for trial in self.judged_trials if trial.duration_ms is not None)


def as_percent(rate: float) -> int:
    """Rounded, but never to all or none: one failure in a thousand is 99%."""
    return round(100 * rate) if rate in (0, 1) else min(max(round(100 * rate), 1), 99)


def score_of(trials: list[Trial]) -> Score:
    kinds = [trial.outcome.kind for trial in trials]
    return kinds.count("pass"), len(kinds) - kinds.count("apart")


def tally_run(run: Run) -> dict[str, Tally]:
    """By lane, the ended trials of a run, each judged by the expectation that it had."""
    tallies = {lane.id: Tally(run.requests_in_lane, lane) for lane in run.inputs.lanes}
    for trial in _ended_trials(run, run.exchanges.all()):
        # In a single run, a lane can be added or changed after the run began.
        if not run.is_tallied or trial.lane_id not in tallies:
            lane = run.exchanges.values_list("lane", flat=True).get(id=trial.exchange_id)
            tallies[trial.lane_id] = Tally(run.requests_in_lane, lane)
        tallies[trial.lane_id].sent.append(trial)
    return tallies


def trials_beside(exchange: Exchange) -> list[Trial]:
    """Those of its case in its lane."""
    run = exchange.run
    alike = run.exchanges.filter(case_id=exchange.case_id, lane_id=exchange.lane_id)
    return Tally(run.trials, exchange.lane, _ended_trials(run, alike)).trials


# By run, then by exchange and the source of its cost, since nothing else of an ended exchange can change. A page that
# is filling asks several times a second. Sizes are in trials.
_judged: SizedCache[dict[tuple[int, str], Trial]] = SizedCache(150_000)


def _ended_trials(run: Run, exchanges: QuerySet[Exchange]) -> list[Trial]:
    key = run.id, run.created_at
    if (known := _judged.get(key)) is None:
        _judged.put(key, known := {}, run.requests_in_lane * max(len(run.model_names), 1))
    ended = sorted(exchanges.filter(parent=None).exclude(state__in=ACTIVE_STATES).values_list("id", "cost_source"))
    if new := [each[0] for each in ended if each not in known]:
        expectations = {case.id: case.expectation for case in run.inputs.cases} or {"": run.inputs.expectation}
        for start in range(0, len(new), _READ_AT_ONCE):
            for exchange in Exchange.objects.filter(id__in=new[start : start + _READ_AT_ONCE]).only(*_NEEDED):
                known[exchange.id, exchange.cost_source] = _judge(exchange, expectations.get(exchange.case_id))
    return [known[each] for each in ended if each in known]


def _judge(exchange: Exchange, expectation: Expectation | None) -> Trial:
    reply, outcome = exchange.reply, judge(exchange, expectation)
    called = tuple(call.name[:_NAME_CHARACTERS] for call in reply.tool_calls)
    is_answered = exchange.state == State.DONE
    return Trial(
        lane_id=exchange.lane_id,
        connection_label=exchange.connection_label,
        case_id=exchange.case_id,
        number=exchange.trial + 1,
        exchange_id=exchange.id,
        outcome=outcome,
        is_answered=is_answered,
        duration_ms=exchange.duration_ms,
        frame=next((finding.frame for finding in reply.findings if finding.severity != "info"), None),
        called=called,
        mix_ups=tuple(_mix_ups(expectation, called)) if expectation and is_answered and outcome.kind == "fail" else (),
        input_tokens=as_count(reply.usage.input_tokens) or 0,
        output_tokens=as_count(reply.usage.output_tokens) or 0,
        cost=exchange.cost and exchange.cost.model_copy(update={"breakdown": ()}),
    )


def _mix_ups(expectation: Expectation, called: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    wanted, got = Counter(call.name[:_NAME_CHARACTERS] for call in expectation.calls), Counter(called)
    return zip_longest(wanted - got, got - wanted, fillvalue="")
