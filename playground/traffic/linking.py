"""Finds the recorded exchange that a request continues or repeats."""

from django.db.models import QuerySet

from playground.runs.models import ACTIVE_STATES
from playground.traffic.models import Summary
from translators.cache import SizedCache
from translators.limits import MEGABYTE
from translators.turns import Link, Outline, Seen, find_link

LATEST_EXCHANGES = 100
# Beside those: the ends of this many conversations, so that an agent may wait long for its helpers.
LATEST_ENDS = 200
_SEEN_BYTES = 5_000
_seen: SizedCache[Seen] = SizedCache(10 * MEGABYTE)


def link_in(session_id: str, outline: Outline) -> Link | None:
    summaries = Summary.objects.filter(session_id=session_id).order_by("-exchange_id")
    rows = summaries.values_list("exchange_id", "is_followed", "exchange__state")
    latest = list(rows[:LATEST_EXCHANGES])
    if len(latest) == LATEST_EXCHANGES:
        latest += rows.filter(is_followed=False, exchange_id__lt=latest[-1][0])[:LATEST_ENDS]
    keys = [(session_id, key, is_followed, state not in ACTIVE_STATES) for key, is_followed, state in reversed(latest)]
    return find_link(outline, _read(summaries, keys))


def _read(summaries: QuerySet[Summary], keys: list[tuple[str, int, bool, bool]]) -> list[Seen]:
    known = {key: _seen.get(key) for key in keys}
    missing = {key[1]: key for key, seen in known.items() if seen is None}
    for exchange_id, outline, answer in summaries.filter(pk__in=missing).values_list("pk", "outline", "answer"):
        key = missing[exchange_id]
        known[key] = seen = Seen(exchange_id, outline, answer, followed=key[2], ended=key[3])
        _seen.put(key, seen, _SEEN_BYTES)
    return [seen for seen in known.values() if seen]
