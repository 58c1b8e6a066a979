"""A repeat costs little more than one run."""

from unittest.mock import patch

from playground.engine import planning
from playground.runs.models import Exchange
from playground.sessions.draft import Lane
from playground.sessions.models import Session
from playground.storage.models import Piece
from tests.support.agent import agent_draft
from tests.support.engine import settle
from tests.support.sessions import HTMX


def test_a_repeat_encodes_and_stores_once_for_each_lane(client, engine, run):
    lanes = [Lane(dialect=dialect, model="single-call") for dialect in ("anthropic", "gemini")]
    session = Session.objects.create(title="Agent", draft=agent_draft(10, lanes=lanes))
    once = run(session)
    pieces = Piece.objects.count()
    with patch.object(planning, "encode_request", wraps=planning.encode_request) as encode:
        client.post(f"/s/{session.id}/repeat/start/", {"trials": 6, "concurrency": 3}, headers=HTMX)
        settle(engine)
    trials = Exchange.objects.filter(run__number=2)
    assert [each.state for each in trials] == ["done"] * 12
    assert encode.call_count == 2
    assert {(each.lane_id, each.request_body) for each in trials} == {(e.lane_id, e.request_body) for e in once}
    # A reply may take a piece and its listing, and a request takes none.
    assert Piece.objects.count() - pieces <= 2 * len(trials)
    assert len({bytes(each.stored_request_body) for each in Exchange.objects.all()}) == 2
