"""Several processes on real PostgreSQL and Redis servers."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

from playground.pages.live.viewer import ACCESS_ENDED
from tests.support.accounts import PASSWORD, create_users, http_client
from tests.support.cluster import create_session_at, read_to_close, read_until, watch
from tests.support.provider import chat_call
from tests.support.sessions import HTMX

ENDINGS = "from playground.runs.models import Exchange; print(*Exchange.objects.values_list('ending', flat=True))"


def test_one_process_runs_while_the_other_shows_and_stops_it(two_servers, provider):
    runner, other = two_servers
    go_on = threading.Event()
    provider.answer(*chat_call("get_weather", '{"city":"Lisbon', go_on, " Harbour", threading.Event()))
    session_id, token = create_session_at(runner, provider, "bob", key="sk-saved-on-another-process")
    bob = http_client(runner, "bob")

    with watch(other, token) as viewer:
        read_until(viewer, 'data-state="idle"')
        assert bob.post(f"/s/{session_id}/run/", headers=HTMX).is_success
        read_until(viewer, "Lisbon")
        go_on.set()
        read_until(viewer, "Harbour")
        with watch(other, session_id, bob) as latecomer:
            read_until(latecomer, "(?s)Lisbon.*Harbour")

        assert bob.post(f"{other.url}/s/{session_id}/runs/1/stop/", headers=HTMX).is_success
        read_until(viewer, 'data-state="cancelled"')
        assert provider.hung_up.wait(60)

        assert http_client(runner, "ada").post("/users/2/change/", data={"change": "deactivate"}).status_code == 302
        assert read_to_close(viewer)[0] == ACCESS_ENDED
    assert other.run_python(ENDINGS) == "cancelled"
    assert [request.headers["authorization"] for request in provider.received] == ["Bearer sk-saved-on-another-process"]


def test_a_run_whose_process_died_is_ended_by_the_other_and_not_sent_again(two_servers, provider):
    runner, other = two_servers
    provider.answer(*chat_call("get_weather", '{"city":"Lisbon', threading.Event()))
    session_id, token = create_session_at(runner, provider, "bob")
    with watch(other, token) as viewer:
        http_client(runner, "bob").post(f"/s/{session_id}/run/", headers=HTMX)
        read_until(viewer, "Lisbon")
        runner.kill()
        assert "Lisbon" in read_until(viewer, 'data-state="failed"')
    assert (other.run_python(ENDINGS), len(provider.received)) == ("interrupted", 1)


def test_limits_hold_across_processes(shared, start_team_server, provider):
    servers = [start_team_server(**shared, TOOLWIRE_REQUESTS_PER_HOUR="3") for _ in range(2)]
    create_users(servers[0], "ada")
    provider.answer(*chat_call("get_weather", "{}"))
    session_ids = [create_session_at(server, provider, "ada")[0] for server in servers]
    ada, stranger = http_client(servers[0], "ada"), http_client(servers[0])

    def press_run(number):
        return ada.post(f"{servers[number % 2].url}/s/{session_ids[number % 2]}/run/", headers=HTMX).status_code

    def guess(number, password="wrong"):
        fields = {"username": "ada", "password": password}
        return stranger.post(f"{servers[number % 2].url}/sign-in/", data=fields).status_code

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(press_run, range(8))) == [200] * 3 + [429] * 5
    assert [guess(number) for number in range(5)] == [200] * 5
    assert [guess(number, PASSWORD) for number in range(2)] == [429, 429]


def test_serve_with_two_workers(shared, start_team_server, provider):
    server = start_team_server("--workers", "2", **shared)
    provider.answer(*chat_call("get_weather", '{"city":"Lisbon"}'))
    ada = http_client(server)
    fields = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
    assert ada.post(re.search(r"first admin at (\S+)", server.log)[1], data=fields).status_code == 302
    session_id, token = create_session_at(server, provider, "ada")
    with watch(server, token) as first, watch(server, token) as second:
        ada.post(f"/s/{session_id}/run/", headers=HTMX)
        for viewer in (first, second):
            assert "Lisbon" in read_until(viewer, 'data-state="done"')
    server.stop()
    assert server.process.returncode == 0
