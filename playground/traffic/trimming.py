"""Deletes a recording's oldest exchanges, and the bytes that only they used."""

from collections.abc import Iterator
from functools import partial

from playground.base.bus import SessionChanged, bus
from playground.base.limits import MAX_RECORDED_EXCHANGES
from playground.engine.deleting import STEP_ROWS
from playground.runs.models import Exchange, Run
from playground.storage.pieces import find_unused, release
from playground.storage.space import delete_in_turn, return_space
from playground.traffic.filing import changing_recording
from playground.traffic.models import Summary

# Finding the unused bytes reads every row, so a tenth go at once.
_KEPT_SHARE = 0.9


def keep_within_limit(session_id: str, room: int) -> None:
    """`room` is how many more will be filed before this is called again."""
    if Summary.objects.filter(session_id=session_id).count() + room > MAX_RECORDED_EXCHANGES:
        trim(session_id, int(_KEPT_SHARE * MAX_RECORDED_EXCHANGES))


def trim(session_id: str, kept: int) -> None:
    """Keep the newest `kept`."""
    with changing_recording(session_id):
        exchanges = Exchange.objects.filter(run__session_id=session_id)
        dropped = list(exchanges.order_by("-id").values_list("id", flat=True)[kept:])
        for start in range(0, len(dropped), STEP_ROWS):
            delete_in_turn(partial(_delete, dropped[start : start + STEP_ROWS]))
        for digests in find_unused(session_id, _references_in(session_id)):
            delete_in_turn(partial(release, session_id, digests))
    bus.publish(SessionChanged(session_id))
    if not kept:
        return_space()


def _delete(exchange_ids: list[int]) -> None:
    exchanges = Exchange.objects.filter(id__in=exchange_ids)
    run_ids = set(exchanges.values_list("run_id", flat=True))
    # Or the turns that follow would go with them.
    Exchange.objects.filter(parent_id__in=exchange_ids).update(parent=None)
    exchanges.only("id").delete()
    Run.objects.filter(id__in=run_ids, exchanges=None).only("id").delete()


def _references_in(session_id: str) -> Iterator[bytes]:
    for model, owner in ((Exchange, "run__session_id"), (Run, "session_id")):
        columns = [stored.column for stored in model.stored_values.values()]
        for row in model.objects.filter(**{owner: session_id}).values_list(*columns).iterator():
            yield from map(bytes, filter(None, row))
