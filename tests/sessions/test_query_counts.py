import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from playground.sessions.draft import Lane
from tests.support.crowding import crowd
from tests.support.sessions import HTMX, make_session
from translators.cache import SizedCache


@pytest.fixture(autouse=True)
def _nothing_remembered(monkeypatch):
    monkeypatch.setattr("playground.base.fields.parsed_values", SizedCache(0))


def count_queries(client, path):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path, headers=HTMX).status_code == 200
    return len(queries)


def test_queries_do_not_grow_with_sessions_or_runs(client, run):
    session = make_session()
    run(session)
    paths = ["/sessions/", f"/s/{session.id}/", f"/s/{session.id}/?run=1", f"/s/{session.id}/runs/"]
    before = [count_queries(client, path) for path in paths]
    crowd(session.id, sessions=120, runs=70)
    assert [count_queries(client, path) for path in paths] == before


def test_queries_do_not_grow_with_lanes(client, run):
    sessions = [make_session([Lane(model="parallel-calls") for _ in range(count)]) for count in (4, 8)]
    for session in sessions:
        run(session)
    few, many = (count_queries(client, session.get_absolute_url()) for session in sessions)
    assert few == many
