"""Where an exchange stands in its run: its lane's letter, its turn, and the exchanges that ran beside it."""

from dataclasses import dataclass
from string import ascii_uppercase

from django.shortcuts import get_object_or_404

from playground.runs.models import Exchange
from playground.sessions.models import Session
from playground.traffic.models import Summary


@dataclass(frozen=True)
class Place:
    exchange_id: int
    letter: str
    turn: int


@dataclass(frozen=True)
class Placing:
    own: Place
    # In the order of the lanes, then of their turns.
    all: list[Place]


def place_exchange(session: Session, exchange: Exchange) -> Placing:
    """Each lane gives its newest thread in the same trial. This exchange's lane gives the newest that holds it."""
    if session.is_recording:
        # An app's turns are minutes apart, and may be thousands, so each stands alone.
        own = Place(exchange.id, "", get_object_or_404(Summary.objects.only("turn"), pk=exchange.id).turn)
        return Placing(own, [own])
    if not session.is_playground:
        own = Place(exchange.id, "", exchange.run.exchanges.filter(id__lte=exchange.id).count())
        return Placing(own, [own])
    of_case = exchange.run.exchanges.filter(case_id=exchange.case_id)
    rows = sorted(of_case.values_list("id", "parent_id", "lane_id", "trial"))
    parents = {each: parent for each, parent, _, _ in rows}
    lanes = {each: lane_id for each, _, lane_id, _ in rows}

    def thread_to(last: int | None) -> list[int]:
        thread: list[int] = []
        while last is not None and last in parents and last not in thread:
            thread.insert(0, last)
            last = parents[last]
        return thread

    threads: dict[str, list[int]] = {}
    for each, _, lane_id, trial in rows:
        if trial == exchange.trial and (lane_id != exchange.lane_id or exchange.id in thread_to(each)):
            threads[lane_id] = thread_to(each)
    letters = _letters(session, exchange, list(threads))
    places = [
        Place(each, letter, turn)
        for lane_id, letter in letters.items()
        for turn, each in enumerate(threads.get(lane_id, ()), 1)
        if lanes[each] == lane_id
    ]
    return Placing(next(place for place in places if place.exchange_id == exchange.id), places)


def _letters(session: Session, exchange: Exchange, lane_ids: list[str]) -> dict[str, str]:
    """As the board has them: it shows the latest run in today's lanes, and an earlier one in its own."""
    is_latest = not session.runs.filter(number__gt=exchange.run.number).exists()
    shown = session.draft.lanes if is_latest else exchange.run.inputs.lanes
    ordered = dict.fromkeys([*(lane.id for lane in shown), *lane_ids])
    return {lane_id: ascii_uppercase[position % len(ascii_uppercase)] for position, lane_id in enumerate(ordered)}
