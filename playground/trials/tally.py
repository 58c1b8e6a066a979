"""A lane's trials, counted."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import median

from playground.runs.models import ACTIVE_STATES, Run
from playground.sessions.draft import Lane
from playground.trials.judging import Outcome, judge
from playground.trials.statistics import confidence_interval

_KIND_ORDER = {"pass": 0, "fail": 1, "apart": 2}


@dataclass(frozen=True)
class Trial:
    number: int
    exchange_id: int
    outcome: Outcome
    duration_ms: float | None
    # Where its first fault shows, if one does.
    frame: int | None

    @property
    def address(self) -> str:
        """Relative to the session."""
        return f"exchanges/{self.exchange_id}/" + ("reply/" if self.frame is None else f"frames/?frame={self.frame}")


@dataclass
class Tally:
    planned: int
    # As they were when the trials were sent.
    lane: Lane
    connection_label: str = ""
    trials: list[Trial] = field(default_factory=list)

    @cached_property
    def groups(self) -> list[tuple[Outcome, list[Trial]]]:
        groups: dict[Outcome, list[Trial]] = {}
        for trial in self.trials:
            groups.setdefault(trial.outcome, []).append(trial)
        return sorted(groups.items(), key=lambda group: (_KIND_ORDER[group[0].kind], -len(group[1])))

    @property
    def judged_trials(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.outcome.kind != "apart"]

    @property
    def judged(self) -> int:
        return len(self.judged_trials)

    @property
    def passed(self) -> int:
        return sum(trial.outcome.kind == "pass" for trial in self.trials)

    @property
    def percent(self) -> int | None:
        return round(100 * self.passed / self.judged) if self.judged else None

    @property
    def interval_percent(self) -> tuple[int, ...]:
        return tuple(round(100 * end) for end in confidence_interval(self.passed, self.judged)) if self.judged else ()

    @property
    def median_ms(self) -> float | None:
        durations = [trial.duration_ms for trial in self.judged_trials if trial.duration_ms is not None]
        return median(durations) if durations else None

    @property
    def slowest_ms(self) -> float:
        return max((trial.duration_ms or 0 for trial in self.judged_trials), default=0)


def tally_run(run: Run) -> dict[str, Tally]:
    """By lane, the ended trials of a run, judged by its own expectation. A trial is its newest first turn."""
    ended = run.exchanges.filter(parent=None).exclude(state__in=ACTIVE_STATES).order_by("trial", "id")
    needed = ended.only(
        "run", "lane_id", "trial", "state", "ending", "status", "stored_reply", "duration_ms", "mismatch",
        "connection_label",
    )  # fmt: skip
    tallies, expectation = {lane.id: Tally(run.trials, lane) for lane in run.inputs.lanes}, run.inputs.expectation
    for exchange in {(each.lane_id, each.trial): each for each in needed}.values():
        frame = next((finding.frame for finding in exchange.reply.findings if finding.severity != "info"), None)
        trial = Trial(exchange.trial + 1, exchange.id, judge(exchange, expectation), exchange.duration_ms, frame)
        # In a single run, a lane can be added or changed after the run began.
        if run.trials == 1 or exchange.lane_id not in tallies:
            tallies[exchange.lane_id] = Tally(run.trials, exchange.lane)
        tally = tallies[exchange.lane_id]
        tally.connection_label = exchange.connection_label
        tally.trials.append(trial)
    return tallies
