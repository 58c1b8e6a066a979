"""What the board shows of a repeat: its progress, and each lane's plot of times."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from playground.costs.cost import Total, total_of
from playground.trials.tally import Tally, Trial

PLOT_ROWS = 5


class Dot(NamedTuple):
    trial: Trial
    x: str
    # Keeps equal times apart.
    y: int


@dataclass(frozen=True)
class RepeatProgress:
    ended: int
    planned: int
    cost: Total | None
    # The end of the scale that all the lanes' plots share.
    scale_ms: float

    @classmethod
    def of(cls, tallies: Collection[Tally]) -> "RepeatProgress":
        return cls(
            cost=total_of(trial.cost for tally in tallies for trial in tally.sent),
            ended=sum(len(tally.trials) for tally in tallies),
            planned=sum(tally.planned for tally in tallies),
            scale_ms=max((tally.slowest_ms for tally in tallies), default=0),
        )

    def plot(self, tally: Tally) -> list[Dot]:
        scale_ms = self.scale_ms or 1
        return [
            Dot(trial, f"{100 * (trial.duration_ms or 0) / scale_ms:.1f}%", 6 + 7 * (trial.number % PLOT_ROWS))
            for trial in tally.judged_trials
        ]
