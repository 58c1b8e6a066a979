"""Find the cause, from its dialog to its page, against a provider that refuses one keyword."""

import json
import re
import threading

import pytest

from playground.connections.models import Connection
from playground.runs.models import Exchange
from playground.sessions.draft import Lane, ToolEntry
from playground.sessions.examples import EXAMPLES, PLAN_ROUTE
from playground.sessions.models import Kind, Session
from playground.shrinking import searching
from tests.captures.test_captures import submit
from tests.conversations.forms import words_of
from tests.session_files.files import export, import_file
from tests.sharing.links import share
from tests.support.agent import agent_tools
from tests.support.engine import settle
from tests.support.provider import Script, chat_call
from tests.support.sessions import HTMX, lane_at, make_session
from tests.support.waiting import wait_until
from translators import DIALECTS

KEY = "sk-of-the-owner-0123456789"
TOOLS = [*agent_tools(6), ToolEntry(tool=PLAN_ROUTE)]
REFUSAL = Script([b'{"error": {"message": "Request contains an invalid argument."}}'], 400)
CAUSE = "tool 7 plan_route, /properties/break_minutes/multipleOf"


def refusing(request):
    """An accepted reply never ends, so only a search that hangs up gets on."""
    return REFUSAL if b"multipleOf" in request.body else Script(chat_call("tool_0", threading.Event()))


def cause_url(exchange):
    return f"/s/{exchange.run.session_id}/exchanges/{exchange.id}/cause/"


def agree(client, exchange, query="", **changes):
    dialog = client.get(cause_url(exchange) + query, headers=HTMX).text
    connection = re.search(r'<option value="([^"]+)"\s+selected', dialog)
    fields = {"connection": connection and connection[1], "url": re.search(r'name="url" value="(.*?)"', dialog)[1]}
    fields = {name: value or "" for name, value in fields.items()} | {"max_requests": "60"} | changes
    return client.post(f"{cause_url(exchange)}start/", fields, headers=HTMX)


@pytest.fixture
def refused(run, provider):
    provider.scripts.append(refusing)
    [exchange] = run(make_session([lane_at(provider.url, KEY)], tools=TOOLS))
    return exchange


@pytest.fixture
def finish(client, engine):
    def page_of(response):
        settle(engine)
        return words_of(client.get(response["HX-Redirect"]))

    return page_of


def test_the_cause_is_named_and_every_request_can_be_inspected(client, refused, provider, finish):
    assert f"The requests go to {provider.url}/chat/completions" in words_of(
        client.get(cause_url(refused), headers=HTMX)
    )
    assert len(provider.received) == 1
    started = agree(client, refused)
    words, address = finish(started), started["HX-Redirect"]
    assert (CAUSE.casefold() in words.casefold(), f"{len(provider.received) - 1} of at most 60" in words) == (
        True,
        True,
    )
    assert {each.headers["authorization"] for each in provider.received} == {f"Bearer {KEY}"}
    probes = Exchange.objects.exclude(id=refused.id).order_by("id")
    assert [each.request_body for each in probes] == [each.body for each in provider.received[1:]]
    assert json.loads(probes[0].request_body) == json.loads(refused.request_body)
    page = client.get(address).text
    for link in re.findall(r'href="(exchanges/[^"]+pointer=[^"]+)"', page):
        assert re.search(
            r'aria-current="true" data-note="[^"]*"[^\n]*multipleOf', client.get(address + link, headers=HTMX).text
        )
    curl, report = (client.get(address + link).text for link in re.findall(r'data-copy-from="([^"]+)"', page))
    assert ("multipleOf" in curl, "tool_0" in curl, "## Cause" in report, KEY in curl + report + page) == (
        True,
        False,
        True,
        False,
    )
    assert client.post(f"{address}exchanges/{probes[0].id}/retry/", headers=HTMX).status_code == 409
    copy = import_file(client, export(client, address.split("/")[2]))
    for key in (copy.id, share(client, copy)):
        assert CAUSE.casefold() in words_of(client.get(f"/s/{key}/")).casefold()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_worked_example_has_its_cause_found_in_every_dialect(client, run, finish, dialect):
    lane = Lane(dialect=dialect, model="vague-refusal", as_authored=True)
    [exchange] = run(make_session([lane], tools=EXAMPLES["vague-refusal"].make_draft().tools))
    assert re.search("found .*ool 4 plan_route, /properties/break_minutes/multipleOf", finish(agree(client, exchange)))


def test_a_rate_limit_is_waited_out_and_a_spent_budget_keeps_the_smallest(
    client, refused, provider, finish, monkeypatch
):
    monkeypatch.setattr(searching, "FIRST_PAUSE_S", 0.01)
    provider.scripts[:] = [refusing, Script([b"{}"], 429, {"retry-after-ms": "10"}), Script([b"down"], 503), refusing]
    words = finish(agree(client, refused, max_requests="9"))
    assert len({each.body for each in provider.received[2:5]}) == 1
    assert (len(provider.received), words.count("No usable answer")) == (10, 2)
    assert re.search("unfinished The search reached its request limit.*refused so far", words)


def test_a_search_is_visible_and_stop_ends_it(client, refused, provider, finish):
    provider.scripts[:] = [refusing, Script([b"{}"], 429, {"retry-after": "500"})]
    started = agree(client, refused)
    wait_until(lambda: "Waiting, because" in words_of(client.get(started["HX-Redirect"])))
    assert "refused a request is still sending" in words_of(client.get("/sessions/"))
    assert "is still searching" in words_of(client.get(f"/s/{refused.run.session_id}/"))
    client.post(f"{started['HX-Redirect']}stop/", headers=HTMX)
    assert ("unfinished The search was stopped." in finish(started), len(provider.received)) == (True, 3)


def test_a_failure_that_does_not_recur_is_reported_as_such(client, refused, provider, finish):
    provider.scripts[:] = [Script(list(chat_call("tool_0", "{}")))]
    assert "no cause found The failure does not recur" in finish(agree(client, refused))


def test_nothing_is_sent_to_another_address_than_the_dialog_named(client, refused, provider):
    shown = f"{provider.url}/chat/completions"
    Connection.objects.update(base_url=f"{provider.url}/moved")
    statuses = [agree(client, refused, **fields).status_code for fields in ({"url": shown}, {"max_requests": "201"})]
    assert (statuses, len(provider.received), Session.objects.filter(kind=Kind.SEARCH).count()) == ([409, 400], 1, 0)


def test_a_capture_never_chooses_where_a_key_goes(client, refused, provider, finish):
    headers = [{"name": "x-lure", "value": "1"}]
    request = {"method": "POST", "url": f"{provider.url}/lure/chat/completions", "headers": headers}
    response = {"status": 400, "content": {"text": REFUSAL.body[0].decode()}}
    entry = {"request": request | {"postData": {"text": refused.request_body.decode()}}, "response": response}
    page = client.get(submit(client, json.dumps({"log": {"entries": [entry]}}))["HX-Redirect"])
    pasted = Exchange.objects.latest("id")
    assert ("Find the cause" in page.text, agree(client, pasted).status_code) == (True, 400)
    assert CAUSE.casefold() in finish(agree(client, pasted, f"?connection={refused.lane.connection}")).casefold()
    assert {(each.path, "x-lure" in each.headers) for each in provider.received} == {("/v1/chat/completions", False)}


def test_it_is_offered_only_for_a_refusal_of_the_request(client, run, provider):
    provider.answer(b'{"error": {"message": "Invalid API key"}}', status=401)
    session = make_session([lane_at(provider.url, KEY), Lane(model="single-call")])
    exchanges = run(session)
    assert "Find the cause" not in client.get(session.get_absolute_url()).text
    assert [client.get(cause_url(each), headers=HTMX).status_code for each in exchanges] == [400, 400]
