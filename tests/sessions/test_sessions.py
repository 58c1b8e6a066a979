import pytest

from playground.sessions.models import Session
from tests.support.sessions import HTMX, make_session
from translators import Tool

pytestmark = pytest.mark.django_db


def rename(client, session, title, tab, revision):
    headers = HTMX | {"X-Tab": tab, "X-Revision": str(revision)}
    return client.post(f"/s/{session.id}/rename/", {"title": title}, headers=headers).status_code


def test_a_first_visit_opens_the_example_once(client):
    assert client.get("/").url == client.get("/").url == Session.objects.get().get_absolute_url()


def test_sessions_are_searched_duplicated_and_deleted(client):
    session = make_session()
    client.post(f"/s/{session.id}/rename/", {"title": " 100%  <b>"}, headers=HTMX)
    client.post(f"/s/{session.id}/duplicate/", headers=HTMX)
    make_session()
    found = client.get("/sessions/", {"q": "0% <"})
    assert [each.title for each in found.context["page"]] == ["100% <b> (copy)", "100% <b>"]
    assert "<b>" not in found.text
    client.post(f"/s/{session.id}/delete/", headers=HTMX)
    assert Session.objects.get(title__contains="copy").draft == session.draft
    assert client.get(session.get_absolute_url()).status_code == 404


def test_a_stale_tab_is_refused_until_it_has_seen_the_other_edit(client):
    session = make_session()
    assert [rename(client, session, title, "first", 1) for title in ("One", "Two")] == [200, 200]
    assert rename(client, session, "Stale", "second", 1) == 409
    assert Session.objects.get().title == "Two"
    assert rename(client, session, "Mine", "second", 3) == 200
    assert rename(client, session, "Stale", "first", 1) == 409


def test_a_draft_keeps_key_order_nul_and_big_numbers():
    session = make_session()
    session.draft.tools[0].tool = Tool(name="t", parameters={"z": "\0", "a": 10**30, "m": 1.0})
    session.save()
    assert repr(Session.objects.get().draft.tools[0].tool.parameters) == repr({"z": "\0", "a": 10**30, "m": 1.0})


def test_a_panel_address_opened_directly_gives_the_whole_page(client):
    session = make_session()
    lane_id = session.draft.lanes[0].id
    assert client.get(f"/s/{session.id}/lanes/{lane_id}/").url == f"/s/{session.id}/?dock=lanes/{lane_id}/"
