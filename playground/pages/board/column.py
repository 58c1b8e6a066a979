"""A lane's place on the board: its settings and its exchanges. Nothing here reads a request or a reply."""

from collections.abc import Hashable
from dataclasses import dataclass

from playground.connections.endpoints import Endpoint
from playground.runs.models import ACTIVE_STATES, Exchange, State
from playground.sessions.draft import Lane
from playground.simulator import SCENARIOS
from playground.trials.models import Series
from playground.trials.tally import Tally
from translators.registry import DIALECTS


def identify(exchange: Exchange) -> Hashable:
    """Stands for all that an exchange holds. A database may give a deleted one's id to another."""
    return exchange.id, exchange.started_at, exchange.state


@dataclass(frozen=True)
class Column:
    letter: str
    lane: Lane
    endpoint: Endpoint
    exchanges: list[Exchange]
    # In a repeat, these take the place of the exchanges; `series` is set while it is under way.
    tally: Tally | None = None
    series: Series | None = None

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def id(self) -> str:
        return f"lane-{self.lane.id}"

    @property
    def last(self) -> Exchange | None:
        return self.exchanges[-1] if self.exchanges else None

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
