"""A lane's place on the board: its settings and its exchanges. Nothing here reads a request or a reply."""

from collections.abc import Hashable
from dataclasses import dataclass

from playground.connections.endpoints import Endpoint
from playground.costs.cost import Cost, Total, total_of
from playground.runs.models import ACTIVE_STATES, Exchange, State, ToolRun
from playground.sessions.draft import CAPTURED, Lane
from playground.simulator import SCENARIOS
from playground.trials.models import Series
from playground.trials.tally import Tally
from translators.registry import DIALECTS

# A note names these by their values.
_TARGET = ("provider", "dialect", "model")
_SETTINGS = {"max_tokens": "token limit", "extra_body": "extra JSON", "betas": "beta features"}


def identify(exchange: Exchange) -> Hashable:
    """Stands for all that an exchange holds. A database may give a deleted one's id to another."""
    return exchange.id, exchange.started_at, exchange.state


@dataclass(frozen=True)
class Source:
    lane: Lane
    connection_label: str
    other_settings: list[str]


@dataclass(frozen=True)
class Column:
    letter: str
    lane: Lane
    endpoint: Endpoint
    exchanges: list[Exchange]
    # In a repeat, these take the place of the exchanges; `series` is set while it is under way.
    tally: Tally | None = None
    series: Series | None = None
    # The column then stands for the lane as it was in the run.
    is_pinned: bool = False
    # Those of its exchanges.
    tool_runs: tuple[ToolRun, ...] = ()

    @property
    def connection_label(self) -> str:
        recorded = self.last.connection_label if self.last else self.tally and self.tally.connection_label
        return (self.is_pinned and recorded) or self.endpoint.label

    def source_of(self, lane: Lane, connection_label: str) -> Source | None:
        """What gave a result, unless the head of the column says it already."""
        is_renamed = connection_label not in ("", self.connection_label)
        is_moved = is_renamed or (lane.connection != self.lane.connection and lane.connection != CAPTURED)
        was, now = (each.model_dump(exclude={"id", "connection", "origin"}) for each in (lane, self.lane))
        changed = [name for name in was if was[name] != now[name]]
        if not changed and not is_moved:
            return None
        settings = [_SETTINGS.get(name, name.replace("_", " ")) for name in changed if name not in _TARGET]
        return Source(lane, connection_label, settings)

    @property
    def tally_source(self) -> Source | None:
        return self.source_of(self.tally.lane, self.tally.connection_label) if self.tally else None

    @property
    def cost(self) -> Total | None:
        """Of the turns that it shows, if there are several."""
        if len(self.exchanges) < 2 or not any(each.cost for each in self.exchanges):
            return None
        # A turn from before costs were kept was not free.
        was_billed = (
            each for each in self.exchanges if each.cost or (each.state == State.DONE and not each.lane.simulated)
        )
        return total_of(each.cost or Cost() for each in was_billed)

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
        if any(row.is_active for row in self.tool_runs):
            return State.WAITING
        return self.last.state if self.last else "idle"

    @property
    def scenario(self) -> str:
        """What a simulated lane will do."""
        return SCENARIOS[self.lane.model].description if self.lane.simulated and self.lane.model in SCENARIOS else ""

    @property
    def dialect_label(self) -> str:
        return DIALECTS[self.lane.dialect].label
