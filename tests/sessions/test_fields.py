"""Saving by field: what is merged, what is a conflict, and how numbers are read."""

import json
import random

import pytest

from playground.base.json_merge import merge_json
from playground.sessions.draft import Lane
from tests.conversations.forms import Visit
from tests.support.fields import edit, states_in
from tests.support.sessions import HTMX, lane_at, make_session

pytestmark = pytest.mark.django_db


@pytest.fixture
def page(client):
    return Visit(client, make_session([Lane(id="a", max_tokens=100, temperature=1.0)]))


def test_only_the_posted_fields_change(page):
    before = page.draft
    assert states_in(page.post("lanes/a/save/", edit(strict=("", "on")))) == {"strict": "saved"}
    assert states_in(page.post("prompt/", edit(system=("", "Be brief")))) == {"system": "saved"}
    before.lanes[0].strict, before.system = True, "Be brief"
    assert page.draft == before


def test_a_conflict_holds_back_only_its_own_field(page):
    page.post("lanes/a/save/", edit(max_tokens=("100", "200")))
    response = page.post("lanes/a/save/", edit(max_tokens=("100", "300"), temperature=("1.0", "0.5")))
    assert states_in(response) == {"max_tokens": "conflict", "temperature": "saved"}
    assert response.json()["fields"]["max_tokens"]["stored"] == "200"
    assert (page.draft.lanes[0].max_tokens, page.draft.lanes[0].temperature) == (200, 0.5)


def test_the_same_edit_twice_is_no_conflict(page):
    for _ in range(2):
        assert states_in(page.post("rename/", edit(title=("Test", "Mine")))) == {"title": "saved"}


@pytest.mark.parametrize(
    ("text", "read"),
    [(text, 4096) for text in ("4096", "4,096", "4.096", "4 096", "4\u202f096", "4'096", "4_096", " 4096.0 ")]
    + [("4.000", 4000), ("1,048,576", 1_048_576), ("", None)]
    + [(text, 100) for text in ("4,09", "4,", "1,048.576", "4k", "0", "-5", "4.5", "0,096")],
)
def test_a_token_limit_is_read_as_typed_or_goes_back_to_the_earlier_one(page, text, read):
    page.post("lanes/a/save/", edit(max_tokens=("100", "4")))
    response = page.post("lanes/a/save/", edit(max_tokens=("4", text, "100")))
    assert (page.draft.lanes[0].max_tokens, states_in(response)["max_tokens"] == "invalid") == (read, read == 100)


@pytest.mark.parametrize(
    ("text", "read"), [("0,7", 0.7), (",5", 0.5), ("0.7", 0.7), ("0,7,", 1), ("nan", 1), ("-1", 1)]
)
def test_a_temperature_is_read_as_typed_or_refused(page, text, read):
    page.post("lanes/a/save/", edit(temperature=("1.0", text)))
    assert page.draft.lanes[0].temperature == read


def test_a_lane_that_comes_back_to_a_connection_has_its_model_again(client):
    lane = lane_at("https://gateway.invalid/v1", id="a", model="my-model")
    page = Visit(client, make_session([lane]))
    away = page.post("lanes/a/save/", edit(connection=(lane.connection, "anthropic")))
    assert states_in(away) == {"connection": "saved", "dialect": "followed", "model": "followed"}
    page.post("lanes/a/save/", edit(connection=("anthropic", lane.connection)))
    assert page.draft.lanes == [lane]


@pytest.mark.parametrize("address", ["run/", "repeat/start/", "turns/continue/"])
def test_a_tab_that_shows_another_revision_sends_nothing(client, page, address):
    page.post("rename/", edit(title=("Test", "Newer")))
    headers = HTMX | {"X-Shown-Revision": "1"}
    response = client.post(f"/s/{page.session.id}/{address}", {"trials": 2, "concurrency": 1}, headers=headers)
    assert (response.status_code, response["X-Revision"], page.session.runs.count()) == (409, "2", 0)


@pytest.mark.parametrize(
    ("ours", "theirs", "merged", "has_clash"),
    [
        ({"a": 2, "b": 1}, {"a": 1, "b": 2}, {"a": 2, "b": 2}, False),
        ({"b": 1}, {"a": 1, "b": 1, "c": 1}, {"b": 1, "c": 1}, False),
        ({"b": 1, "a": 1}, {"a": 1, "b": 2}, {"b": 2, "a": 1}, False),
        ({"a": True, "b": 1}, {"a": 2, "b": 2}, {"a": True, "b": 2}, True),
        ({"b": 1}, {"a": 2, "b": 1}, {"b": 1}, True),
        ({"required": ["x"]}, {"required": ["y"]}, {"required": ["y", "x"]}, False),
        ({"enum": ["x"]}, {"enum": ["y"]}, {"enum": ["x"]}, True),
    ],
)
def test_two_edits_of_a_schema_are_joined(ours, theirs, merged, has_clash):
    value, clashed = merge_json({"a": 1, "b": 1}, ours, theirs)
    assert (json.dumps(value), clashed) == (json.dumps(merged), has_clash)


def test_edits_of_different_parameters_never_clash():
    rng = random.Random(0)
    for _ in range(300):
        base = {name: {"type": "string"} for name in rng.sample("abcdefgh", 4)}
        sides, expected = [dict(base), dict(base)], dict(base)
        for name in rng.sample("abcdefgh", 5):
            is_removed = rng.random() < 0.4
            for properties in (rng.choice(sides), expected):
                properties.pop(name, None) if is_removed else properties.update({name: {"type": name}})
        assert merge_json(base, *sides) == (expected, False)


def test_search_knows_the_case_of_every_alphabet(client):
    for title in ("Überprüfung", "STRASSE", "Другое"):
        client.post(f"/s/{make_session().id}/rename/", {"title": title}, headers=HTMX)
    for search, title in (("überprüfung", "Überprüfung"), ("u\u0308ber", "Überprüfung"), ("straße", "STRASSE")):
        assert [each.title for each in client.get("/sessions/", {"q": search}).context["page"]] == [title]
