"""Whatever is still sending: exchanges and tools under way, and repeats, which may be between two trials."""

from typing import NamedTuple

from django.db.models import QuerySet

from playground.runs.models import ACTIVE_STATES, Exchange
from playground.sessions.models import Kind, Session
from playground.trials.models import Series


class Work(NamedTuple):
    session_id: str
    run_number: int
    trials: int
    case_count: int
    lane_id: str


def searches_in_flight(session: Session) -> list[str]:
    """The ids of those that were started from this session."""
    return list(Series.alive().filter(run__session__started_from=session).values_list("run__session_id", flat=True))


def work_in_flight(sessions: QuerySet[Session]) -> list[Work]:
    columns = ("run__session_id", "run__number", "run__trials", "run__case_count", "lane_id")
    running_tools = Exchange.objects.filter(tool_runs__ending="")
    sources = (Exchange.objects.filter(state__in=ACTIVE_STATES), running_tools, Series.alive())
    sending = sessions.exclude(kind=Kind.RECORDING)
    rows = {row for source in sources for row in source.filter(run__session__in=sending).values_list(*columns)}
    return sorted(Work(*row) for row in rows)
