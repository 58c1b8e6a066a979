"""Deletes a session in short steps. It is hidden first, so nobody sees it half gone, even after a crash."""

from datetime import datetime, timedelta
from functools import partial

from django.db.models import Q
from django.utils import timezone

from playground.base.bus import SessionChanged, StopRequested, bus
from playground.engine.recorder import delete_last_batches
from playground.runs.models import ChunkBatch, Exchange, Run
from playground.sessions.draft import Draft
from playground.sessions.models import Session
from playground.sharing.models import Link
from playground.storage.pieces import delete_unheld, find_unheld, release_some
from playground.storage.space import delete_in_turn, return_space

STEP_ROWS = 50
# Longer than any copy takes.
ABANDONED_AFTER = timedelta(hours=1)


def delete_session(session_id: str) -> None:
    """With its snapshots and links. When this returns, its bytes have left an SQLite file."""
    bus.publish(StopRequested(session_id))
    family = delete_in_turn(partial(_hide, session_id))
    for member_id in family:
        bus.publish(SessionChanged(member_id))
    _delete_hidden(session_id)
    return_space()


def delete_abandoned(hidden_before: datetime | None = None) -> None:
    """Finish the deletions, and undo the copies, that a crash or a failure cut short."""
    limit = max(filter(None, (hidden_before, timezone.now() - ABANDONED_AFTER)))
    for session_id in list(Session.objects.filter(hidden_at__lt=limit).values_list("id", flat=True)):
        delete_session(session_id)
    # Left when a session is deleted some other way, as with its user.
    if unheld := find_unheld():
        for digests in unheld:
            delete_in_turn(partial(delete_unheld, digests))
        return_space()


def _hide(session_id: str) -> list[str]:
    """Return its snapshots' ids, then its own."""
    Link.objects.filter(Q(session_id=session_id) | Q(snapshot_id=session_id)).delete()
    Session.objects.filter(started_from=session_id).update(started_from=None)
    _empty(session_id)
    return [*_snapshots_of(session_id), session_id]


def _snapshots_of(session_id: str) -> list[str]:
    return list(Session.objects.filter(snapshot_of=session_id).values_list("id", flat=True))


def _empty(session_id: str) -> None:
    # SQLite writes a changed row again whole, and a full disk has no room for a long draft.
    Session.objects.filter(id=session_id).update(hidden_at=timezone.now(), draft=Draft())


def _delete_hidden(session_id: str) -> None:
    delete_in_turn(partial(_empty, session_id))
    with_batches = ChunkBatch.objects.filter(exchange__run__session_id=session_id).values_list("exchange_id", flat=True)
    steps = [partial(delete_last_batches, exchange_id) for exchange_id in with_batches.distinct()]
    for step in (*steps, partial(_delete_some_rows, session_id)):
        while delete_in_turn(step):
            pass
    while delete_in_turn(partial(_release_or_finish, session_id)):
        # Looked for each time, since one may have been begun before the session was hidden.
        for snapshot_id in _snapshots_of(session_id):
            _delete_hidden(snapshot_id)


def _delete_some_rows(session_id: str) -> bool:
    """The newest first, so that an exchange's children have gone before it and no step cascades far."""
    for model, owner in ((Exchange, "run__session_id"), (Run, "session_id")):
        newest = model.objects.filter(**{owner: session_id}).order_by("-id").values_list("id", flat=True)[:STEP_ROWS]
        if model.objects.filter(id__in=list(newest)).only("id").delete()[0]:
            return True
    return False


def _release_or_finish(session_id: str) -> bool:
    """In one transaction, so that a lane which is just ending cannot take hold of a piece in between."""
    if release_some(session_id):
        return True
    row = Session.objects.filter(id=session_id)
    if row.select_for_update().values("id") and _snapshots_of(session_id):
        return True
    row.delete()
    return False
