"""What the traffic page makes of the calls that pass a tap."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

from tests.support.accounts import PASSWORD, create_users
from tests.support.owner import Owner
from tests.support.provider import Script, chat_call, chat_frame
from tests.support.waiting import wait_until
from tests.taps.tapped import Tapped, called, chat, words_in

PARIS = '{"city": "Paris"}'
CALL = list(chat_call("get_weather", PARIS))
ANSWER = [chat_frame({"content": "Es ist schön."}), chat_frame(finish_reason="stop"), b"data: [DONE]\n\n"]


def by_history(request):
    return Script(ANSWER if b'"tool"' in request.body else CALL)


def turns(rows):
    return [re.match(r"\d+: \d+( again)?", row)[0] for row in rows]


def test_parallel_agents_and_a_retry_are_grouped_and_can_be_filtered(tapped, provider):
    provider.scripts[:] = [Script([b'{"error": {"message": "Busy"}}'], 529), by_history]
    for _ in range(2):
        tapped.call(chat("Retried"))
    tapped.call(chat("Retried", *called(PARIS)))

    def agent(name):
        tapped.call(chat(name, model=name))
        tapped.call(chat(name, *called(PARIS), model=name))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(agent, ["ann", "ben", "cy", "dee"]))
    tapped.settle()
    rows = tapped.rows()
    assert turns(rows) == ["1: 1", "1: 1 again", "1: 2", *(f"{n}: {turn}" for n in range(2, 6) for turn in (1, 2))]
    assert ("Busy" in rows[0], "User Retried get_weather" in rows[1], "Result Sunny" in rows[2]) == (True, True, True)
    counts = {
        query: len(tapped.rows(f"?{query}"))
        for query in ("finding=any", "model=ben", "tool=get_weather", "tool=get", "q=SCHÖN", "q=%00%25")
    }
    assert list(counts.values()) == [1, 2, 5, 0, 5, 0]
    assert len(tapped.rows("?model=ben&q=sunny")) == 1


def test_a_stored_response_is_continued_by_its_id(tapped, provider):
    call = {"type": "function_call", "call_id": "call_a", "name": "get_weather", "arguments": PARIS}
    for name in ("resp_1", "resp_2", "resp_3"):
        provider.answer(
            json.dumps({"id": name, "object": "response", "status": "completed", "output": [call]}).encode()
        )
    result = [{"type": "function_call_output", "call_id": "call_a", "output": "Sunny"}]
    for fields in ({"input": "Hi"}, {"input": "Other"}, {"input": result, "previous_response_id": "resp_1"}):
        tapped.call({"model": "m", **fields}, "/responses")
    tapped.call({"model": "m", "input": "Not a call"}, "/embeddings")
    tapped.settle()
    assert turns(tapped.rows()) == ["1: 1", "1: 2", "2: 1"]


def test_the_app_is_blamed_and_a_turn_shows_only_what_is_new(tapped, provider):
    provider.scripts.append(by_history)
    tapped.call(chat("What is the <b>weather</b>?"))
    tapped.call(chat("What is the <b>weather</b>?", *called('{"city": "Rome"}'), temperature=0.5))
    tapped.settle()
    assert "App’s fault." in tapped.rows()[1]
    problem = tapped.owner.http.get(f"{tapped.path}next-problem/?after=99").json()
    assert (problem["id"], problem["dock"]) == (2, "exchanges/2/request/?finding=0")
    page = tapped.page("?run=1")
    first, second = map(words_in, re.findall(r"(?s)<article.*?</article>", page))
    assert ("weather</b>?" in first, "weather</b>?" in second, "<b>weather" in page) == (True, False, False)
    assert all(text in second for text in ("temperature", "Sunny", "App’s fault", "Es ist schön."))
    for tab in ("request/?finding=0", "frames/", "reply/", "findings/", "timeline/", "code/"):
        panel = tapped.owner.http.get(f"{tapped.path}exchanges/2/{tab}", headers={"HX-Request": "true"})
        assert "conversation 1, turn 2" in panel.text


def test_a_password_that_we_take_out_of_a_call_is_not_blamed_on_the_app(tapped, provider):
    arguments = '{"url": "postgres://ada:Xk29vQp7Lm4Z@db.invalid/x"}'
    provider.answer(*chat_call("get_weather", arguments))
    tapped.call(chat("Hi"))
    tapped.call(chat("Hi", *called(arguments)))
    assert b"Xk29vQp7Lm4Z" not in tapped.exchanges(2)[1]["request_body"]
    assert (turns(tapped.rows()), tapped.rows("?finding=any")) == (["1: 1", "1: 2"], [])


def test_a_turn_opens_as_a_session_and_the_recording_itself_sends_nothing(tapped, provider):
    provider.scripts.append(by_history)
    tapped.call(chat("Hi", *called(PARIS), temperature=0.5))
    tapped.settle()
    assert tapped.owner.post(f"{tapped.path}exchanges/1/retry/").status_code == 409
    opened = tapped.owner.post(f"{tapped.path}exchanges/1/open/").headers["HX-Redirect"]
    inputs = tapped.owner.http.get(f"{opened}export/").json()["inputs"]
    assert ([each["role"] for each in inputs["messages"]], inputs["lanes"][0]["temperature"]) == (
        ["user", "assistant", "tool"],
        0.5,
    )
    assert "Choose one of your connections" in tapped.owner.http.get(opened).text
    assert len(provider.received) == 1


def test_a_copy_a_snapshot_and_a_link_show_the_same_and_no_tap(tapped, provider):
    provider.scripts.append(by_history)
    for body in (chat("One"), chat("Two"), chat("One", *called("{}")), chat("One", *called(PARIS))):
        tapped.call(body)
    tapped.settle()
    owner, rows, token = tapped.owner, tapped.rows(), tapped.address.rpartition("/")[2]
    assert turns(rows) == ["1: 1", "1: 2", "1: 2 again", "2: 1"]
    files = [owner.http.get(f"{tapped.path}export/{query}").content for query in ("", "?compact")]
    live = owner.share(tapped.session)
    snapshot = re.search(r'value="[^"]+/s/(\w+)/"', owner.post(f"{tapped.path}links/", kind="snapshot").text)[1]
    fork = owner.post(f"/s/{live}/fork/").headers["HX-Redirect"].split("/")[2]
    for key in (*map(owner.upload, files), live, snapshot, fork):
        tapped.path = f"/s/{key}/"
        assert tapped.rows() == rows
        assert token not in tapped.page() + owner.http.get(f"{tapped.path}taps/", headers={"HX-Request": "true"}).text
    assert not any(token.encode() in file for file in files)


def test_a_tap_can_be_paused_cleared_and_closed(tapped, provider):
    provider.scripts.append(by_history)
    owner, statuses = tapped.owner, []
    for action, fields in (
        ("taps/pause/", {"paused": "on"}),
        ("taps/pause/", {}),
        ("clear/", {}),
        ("taps/1/close/", {}),
    ):
        owner.post(tapped.path + action, **fields).raise_for_status()
        statuses.append(tapped.call(chat(f"After {action} {'long ' * 2000}")).status_code)
        if statuses[-1] == 200:
            tapped.settle()
        statuses.append([re.search(r"After (\S+)", row)[1] for row in tapped.rows()])
    assert statuses == [200, [], 200, ["taps/pause/"], 200, ["clear/"], 404, ["clear/"]]
    assert "taps/pause/" not in tapped.server.read_rows()


def test_a_bad_upstream_is_refused_with_its_cause(tapped):
    faults = {"": "Enter an http", "ftp://x": "Enter an http", "https://u:p@x.invalid": "put its credential"}
    for upstream, cause in faults.items():
        response = tapped.owner.post(f"{tapped.path}taps/add/", provider="custom", upstream=upstream)
        assert (response.status_code, cause in response.text) == (400, True)


def test_in_team_mode_a_tap_needs_no_login_is_guarded_and_ends_with_its_owner(start_team_server, provider):
    server = start_team_server(TOOLWIRE_ALLOW_PRIVATE="localhost")
    create_users(server, "ada")
    owner = Owner(server)
    owner.http.get("/sign-in/")
    owner.post("/sign-in/", username="ada", password=PASSWORD)
    tapped = Tapped(server, provider.url.replace("127.0.0.1", "localhost"), owner=owner)
    provider.scripts.append(by_history)
    assert tapped.call(chat("Hi")).status_code == 200
    refused = tapped.app.get(tapped.add_tap(provider.url))
    assert (refused.status_code, "TOOLWIRE_ALLOW_PRIVATE" in refused.text) == (502, True)
    server.run_python("from django.contrib.auth.models import User; User.objects.update(is_active=False)")
    wait_until(lambda: tapped.call(chat("Hi")).status_code == 404)
