"""The websocket for every kind of visitor, and what a foreign page gets from a real server."""

import socket

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from playground.base.assets import static_url
from playground.pages.live.viewer import ACCESS_ENDED, POLICY_VIOLATION
from playground.pages.sessions.consumer import websocket_urlpatterns
from playground.pages.support.gate import Gate
from tests.support.accounts import http_client
from tests.support.cluster import create_session_at, read_to_close, read_until, watch

MESSAGES = ('{"action": "run"}', b"\x00")


def test_who_may_listen_and_that_nobody_may_send(team_server, provider):
    assert [str(route.pattern) for route in websocket_urlpatterns] == ["s/<slug:key>/live/", ""]
    session_id, token = create_session_at(team_server, provider, "bob")
    admin, owner, member = (http_client(team_server, name) for name in ("ada", "bob", "cy"))
    rows = team_server.read_rows()

    for client in (None, member, admin):
        with watch(team_server, session_id, client) as refused:
            assert read_to_close(refused) == (ACCESS_ENDED, "")
    for key, client in ((token, None), (token, member), (session_id, owner)):
        for message in MESSAGES:
            with watch(team_server, key, client) as admitted:
                assert (session_id in read_until(admitted, "data-lane")) is (client is owner)
                admitted.send(message)
                assert read_to_close(admitted)[0] == POLICY_VIOLATION
    assert (team_server.read_rows(), provider.received) == (rows, [])

    with watch(team_server, token) as viewer, watch(team_server, session_id, owner) as own:
        read_until(viewer, "data-lane")
        read_until(own, "data-lane")
        admin.post("/users/2/change/", data={"change": "deactivate"})
        assert [read_to_close(each)[0] for each in (viewer, own)] == [ACCESS_ENDED] * 2


@pytest.mark.parametrize("starter", ["start_server", "start_team_server"])
def test_a_foreign_origin_or_host_is_refused(request, starter):
    server = request.getfixturevalue(starter)()

    def handshake(host, origin):
        with socket.create_connection(("127.0.0.1", server.port)) as ours:
            try:
                with connect(f"ws://{host}/s/any/live/", sock=ours, origin=origin, open_timeout=60):
                    return 101
            except InvalidStatus as refusal:
                return refusal.response.status_code

    def statuses(host, origin):
        headers = {"Host": host, "Origin": origin}
        pages = (
            httpx.get(server.url + path, headers=headers, timeout=60)
            for path in ("/healthz", f"{static_url()}icons.svg")
        )
        return *(page.status_code for page in pages), handshake(host, origin)

    ours = f"127.0.0.1:{server.port}"
    assert statuses(ours, server.url) == (200, 200, 101)
    for origin in ("https://other.example", "http://127.0.0.1:1", "null", "http://["):
        assert statuses(ours, origin) == (403, 403, 403)
    for host in (f"other.example:{server.port}", "localhost.other.example", "192.0.2.1"):
        assert statuses(host, f"http://{host}") == (400, 400, 403)


@pytest.mark.parametrize(
    ("is_team", "host", "status"),
    [(False, "localhost", 403), (True, "192.0.2.1:8765", 200), (True, "[2001:db8::1]", 200), (True, "a.example", 400)],
)
async def test_another_machine_with_no_public_url(settings, is_team, host, status):
    settings.TEAM_MODE, settings.ALLOWED_HOSTS = is_team, ["*"]
    answer = httpx.ASGITransport(Gate(answer_ok), client=("192.0.2.9", 1))
    async with httpx.AsyncClient(transport=answer) as client:
        assert (await client.get(f"http://{host}/")).status_code == status


async def answer_ok(scope, receive, send):
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body"})
