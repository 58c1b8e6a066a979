"""A result keeps the lane, connection and expectation that it had, and a verdict compares only like with like."""

import re

import pytest

from playground.connections.models import Connection
from playground.sessions.draft import CAPTURED, Lane
from playground.sessions.expectation import ArgumentRule, Expectation, ExpectedCall
from playground.sessions.models import Session
from tests.conversations.forms import Visit, fields_of, words_of
from tests.session_files.files import export, import_file
from tests.sharing.links import new_link, share
from tests.support.accounts import client_of, make_user
from tests.support.engine import settle
from tests.support.fields import edit
from tests.support.provider import chat_call
from tests.support.sessions import HTMX, lane_at, make_session


def in_city(city):
    rule = ArgumentRule(pointer="/city", value=city)
    return Expectation(calls=(ExpectedCall(name="get_weather", arguments=(rule,)),))


def named(lane, name):
    Connection.objects.filter(id=lane.connection.removeprefix("saved:")).update(name=name)
    return lane


@pytest.fixture
def repeat(engine):
    def press(page, trials=3):
        page.post("repeat/start/", {"trials": trials, "concurrency": 1})
        settle(engine)

    return press


def test_a_pass_rate_names_the_model_and_the_settings_that_it_came_from(client, repeat):
    page = Visit(client, make_session([Lane(id="a", model="single-call")]))
    repeat(page)
    assert "before this lane was changed" not in words_of(page.page())
    page.post("lanes/a/save/", edit(model=("single-call", "reasoning"), temperature=("", "0.5")))
    note = "single-call (openai-chat), before this lane was changed. Changed since: temperature. 100%"
    assert note in words_of(page.page())
    repeat(page)
    assert note in words_of(page.get("runs/2/compare/1/"))


def test_a_run_is_judged_by_its_own_expectation_on_every_page(client, repeat):
    page = Visit(client, make_session([Lane(model="single-call")], expectation=in_city("Paris")))
    repeat(page)
    page.post("expectation/save/?shape=1", edit(value__0__0=("Paris", "Rome")))
    assert page.draft.expectation == in_city("Rome")
    for response in (page.page(), page.get("?run=1"), page.get("runs/1/compare/")):
        assert "100% 3 of 3 passed" in words_of(response)
    assert "The change to the expectation counts from the next run." in words_of(page.page())
    repeat(page)
    words = words_of(page.get("runs/2/compare/1/"))
    assert re.search("3 of 3 passed.*0 of 3 passed.*Not comparable: the expectations differ", words)


def test_every_trial_opens_and_a_failed_one_shows_expected_against_actual(client, repeat):
    page = Visit(client, make_session([Lane(model="single-call")], expectation=in_city("Rome")))
    repeat(page)
    addresses = set(re.findall(r'href="(exchanges/\d+/reply/)"', page.page().text))
    assert addresses == {f"exchanges/{each.id}/reply/" for each in page.exchanges}
    for address in addresses:
        assert 'Expected Actual get_weather /city "Rome" "Paris"' in words_of(page.get(address))


def test_an_earlier_run_cannot_be_retried(client, run):
    page = Visit(client, make_session([Lane(model="rate-limit")]))
    (failed,) = run(page.session)
    assert "Retry" in words_of(page.get("?run=1"))
    run(page.session)
    assert "/retry/" not in page.get("?run=1").text
    assert (page.post(f"exchanges/{failed.id}/retry/").status_code, failed.run.exchanges.count()) == (409, 1)


def test_a_result_keeps_the_name_that_its_connection_had(client, run, provider):
    provider.answer(*chat_call("get_weather", "{}"))
    lane = named(lane_at(provider.url), "Staging")
    page = Visit(client, make_session([lane]))
    run(page.session)
    named(lane, "Production")
    assert "on Staging, before this lane was changed" in words_of(page.page())
    assert "Production" not in words_of(page.get("?run=1"))


def two_gateways(provider, owner=None):
    provider.answer(*chat_call("get_weather", "{}"))
    return [named(lane_at(f"{provider.url}/{name}", owner=owner), name) for name in ("East", "West")]


def test_a_copy_keeps_each_lane_on_its_own_connection(client, run, provider):
    lanes = [*two_gateways(provider), lane_at(provider.url, key="one"), lane_at(provider.url, key="two")]
    session = make_session(lanes)
    run(session)
    forked = client.post(f"/s/{share(client, session)}/fork/", headers=HTMX)["HX-Redirect"].split("/")[2]
    for copy in (Session.objects.get(id=forked), import_file(client, export(client, session.id))):
        assert copy.draft.lanes == lanes
        assert [each.url for each in run(copy)] == [each.url for each in session.runs.get().exchanges.order_by("id")]


@pytest.mark.django_db
def test_a_fork_asks_where_its_owner_may_not_use_the_connection(team, provider):
    ada, bob = make_user("ada"), make_user("bob")
    east, west = two_gateways(provider, ada)
    Connection.objects.filter(name="West").update(owner=None, is_team=True)
    lane_at("https://bobs.invalid", owner=bob)
    token, client = share(client_of(ada), make_session([east, west], owner=ada)), client_of(bob)
    address = client.post(f"/s/{token}/fork/", headers=HTMX)["HX-Redirect"]
    assert [lane.connection for lane in Session.objects.get(owner=bob).draft.lanes] == [CAPTURED, west.connection]
    assert f"This lane used East at {provider.url}/East. Choose one of your" in words_of(client.get(address))


def test_a_file_with_no_origins_is_bound_by_the_names_in_its_replies(client, run, provider):
    east, west = two_gateways(provider)
    session = make_session([east, west])
    run(session)
    file = re.sub(rb'"origin": \{[^}]*\}', b'"origin": null', export(client, session.id))
    named(west, "Renamed")
    assert [lane.connection for lane in import_file(client, file).draft.lanes] == [east.connection, CAPTURED]


def test_a_snapshot_keeps_the_names_of_its_connections(client, run, provider):
    session = make_session(two_gateways(provider))
    run(session)
    token = new_link(client, session, kind="snapshot")
    Connection.objects.all().delete()
    for query in ("", "?run=1"):
        words = words_of(client.get(f"/s/{token}/{query}"))
        assert ("East openai-chat" in words, "West openai-chat" in words, "was changed" in words) == (True, True, False)


def test_a_connections_new_provider_reaches_its_lanes(client, run):
    lane = lane_at("https://gateway.invalid/v1", model="mine")
    page, other = Visit(client, make_session([lane])), Visit(client, make_session([Lane()]))
    form = {"provider": "anthropic", "base_url": "https://gateway.invalid/v1"}
    client.post(f"/connections/{lane.connection.removeprefix('saved:')}/", form, headers=HTMX)
    assert page.draft.lanes == [lane.model_copy(update={"provider": "anthropic", "dialect": "anthropic"})]
    assert (other.draft.lanes[0].provider, other.session.revision) == (None, 1)


@pytest.mark.django_db
def test_deleting_a_team_connection_warns_of_the_lanes_that_use_it(team):
    ada, bob = make_user("ada", admin=True), make_user("bob")
    lane = lane_at("https://gateway.invalid/v1")
    Connection.objects.update(is_team=True)
    assert "Lanes in" not in client_of(ada).get("/connections/").text
    for owner in (ada, bob):
        make_session([lane], owner=owner)
    assert "Lanes in 2 sessions of the team use it" in client_of(ada).get("/connections/").text


@pytest.mark.django_db
def test_add_a_key_on_a_gateways_lane_edits_that_connection(client):
    lane = lane_at("https://gateway.invalid/v1", provider="openai", id="a")
    page = Visit(client, make_session([lane]))
    address = re.search(r'href="([^"]+)">Add a key', page.get("lanes/a/").text)[1].replace("&amp;", "&")
    assert 'value="https://gateway.invalid/v1"' in client.get(address).text
    form = {"provider": "openai", "base_url": "https://gateway.invalid/v1", "key": "sk-gateway"}
    assert client.post(address, form, headers=HTMX)["HX-Redirect"] == f"/s/{page.session.id}/lanes/a/"
    assert (Connection.objects.get().read_credentials().key, page.draft.lanes) == ("sk-gateway", [lane])


def verdict_on(page):
    return " ".join(re.sub("<[^>]+>", " ", re.search(r'(?s)id="verdict".*?>(.*?)</div>', page.page().text)[1]).split())


def test_a_call_that_came_as_text_does_not_agree_with_a_native_one(client, run):
    page = Visit(client, make_session([Lane(model="single-call"), Lane(model="leaked-xml")]))
    native, leaked = run(page.session)
    assert native.reply.tool_calls[0].arguments == leaked.reply.tool_calls[0].arguments
    assert "No two agree. Compared with A: B wrote a call as text." in verdict_on(page)


def test_a_branch_that_asked_another_question_is_not_compared(client, run, engine):
    page = Visit(client, make_session([Lane(model="single-call"), Lane(model="single-call", dialect="anthropic")]))
    first, _ = run(page.session)
    fields = fields_of(page.get(f"turns/{first.id}/branch/"), "fork")
    page.post(f"turns/{first.id}/fork/", fields | {"m0-0-text": "What is the weather in Rome?"})
    settle(engine)
    assert verdict_on(page).startswith("Both agree. They called get_weather. C answered another question")


def test_lanes_that_are_then_told_different_things_still_agree(client, run, engine, provider):
    for city in ("Paris", "Paris", "Rome", "Oslo"):
        provider.answer(*chat_call("get_weather", f'{{"city": "{city}"}}'))
    page = Visit(client, make_session([lane_at(provider.url), lane_at(provider.url)]))
    for exchange, city in zip(run(page.session), ("Rome", "Oslo"), strict=True):
        page.post(f"turns/{exchange.id}/continue/", {f"x{exchange.id}-follow-up": f"And in {city}?"})
        settle(engine)
    assert (len(page.exchanges), verdict_on(page)[:11]) == (4, "Both agree.")


def test_a_hand_off_shows_and_keeps_the_ids_of_the_wire(client, run, engine, provider):
    provider.answer(*chat_call("get_weather", "{}"))
    page = Visit(client, make_session([lane_at(provider.url)]))
    (source,) = run(page.session)
    fields = fields_of(page.get(f"turns/{source.id}/hand-off/"), "fork")
    assert (fields["m1-0-id"], fields["m2-0-id"]) == ("call_a", "call_a")
    for typed, sent in (({}, b"call_a"), ({"m1-0-id": "mine", "m2-0-id": "mine"}, b"mine")):
        page.post(f"turns/{source.id}/fork/", fields | typed)
        settle(engine)
        assert provider.received[-1].body.count(b'"%s"' % sent) == 2
