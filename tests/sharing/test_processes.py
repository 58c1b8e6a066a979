"""Two server processes on PostgreSQL and Redis."""

from contextlib import closing

from playground.pages.live.viewer import ACCESS_ENDED
from tests.support.accounts import http_client
from tests.support.cluster import create_session_at, read_to_close, read_until, watch


def test_the_count_the_presenter_and_a_revocation_cross_processes(two_servers, provider):
    here, there = two_servers
    session_id, token = create_session_at(here, provider, "ada")
    with (
        closing(http_client(here, "ada")) as ada,
        watch(here, session_id, ada) as owner,
        watch(here, token) as near,
        watch(there, token) as far,
    ):
        read_until(owner, "2 watching")
        ada.post(f"/s/{session_id}/present/", data={"position": "run=1"})
        read_until(far, 'data-presenter="run=1"')
        ada.post(f"/s/{session_id}/links/1/revoke/")
        assert [read_to_close(socket)[0] for socket in (near, far)] == [ACCESS_ENDED, ACCESS_ENDED]
        read_until(owner, 'class="audience"></span>')
