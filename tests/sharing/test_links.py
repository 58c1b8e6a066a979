from datetime import timedelta

import pytest
from django.utils import timezone

from playground.connections.models import Connection
from playground.pages.sharing.links import MAX_LINKS
from playground.runs.models import Exchange
from playground.sessions.draft import Lane
from playground.sessions.models import Session
from playground.sharing.models import Link
from tests.session_files.files import addresses, every_page, export
from tests.sharing.links import new_link, revoke, share
from tests.support.accounts import client_of, make_user
from tests.support.provider import chat_call
from tests.support.sessions import HTMX, lane_at, make_session

pytestmark = pytest.mark.django_db


def test_share_shows_the_newest_live_link_and_makes_only_the_first(client):
    session = make_session()
    first = share(client, session)
    new_link(client, session, kind="snapshot")
    assert share(client, session) == first
    second = new_link(client, session)
    assert share(client, session) == second
    session.links.update(expires_at=timezone.now())
    assert "No link is active" in client.post(f"/s/{session.id}/share/", headers=HTMX).text


@pytest.mark.parametrize("kind", ["live", "snapshot"])
def test_a_link_holder_learns_no_id_and_changes_nothing(client, run, provider, kind):
    provider.answer(*chat_call("get_weather", "{}"))
    session = make_session([lane_at(provider.url, key="sk-marker-0123456789"), Lane(model="rate-limit")])
    run(session)
    token = new_link(client, session, kind=kind)
    shown, before = Session.objects.latest("created_at"), export(client, session.id)
    hidden = [session.id, shown.id, Connection.objects.get().id, "sk-marker"]
    assert len(every_page(client, shown, token)) > 20
    for address in addresses(shown, token):
        for response in (client.get(address), client.get(address, headers=HTMX)):
            assert [word for word in hidden if word in f"{response.headers}{response.getvalue()}"] == [], address
        if address not in {f"/s/{token}/fork/", f"/s/{token}/portability/locate/"}:
            assert client.post(address, headers=HTMX).status_code in {403, 405}, address
    assert (export(client, session.id), len(provider.received)) == (before, 1)


def test_a_snapshot_never_changes(client, run, provider):
    provider.answer(*chat_call("get_weather", "{}"))
    session = make_session([lane_at(provider.url)])
    run(session)
    token, snapshot = new_link(client, session, kind="snapshot"), session.snapshots.get()

    def look():
        page = client.get(f"/s/{token}/").text
        # What comes before holds a CSRF token, which is new each time.
        return page[page.index('<div class="session-title">') :], export(client, token)

    before = look()
    assert before[1] == export(client, session.id)
    client.post(f"/s/{session.id}/rename/", {"title": "Later"})
    client.post(f"/s/{session.id}/lanes/add/")
    run(Session.objects.get(id=session.id))
    Connection.objects.all().delete()
    assert export(client, session.id) != before[1]
    assert look() == before
    assert client.get(f"/s/{snapshot.id}/").status_code == 404
    assert list(client.get("/sessions/").context["page"]) == [session]


@pytest.mark.parametrize("end", ["revoke", "expire", "delete"])
def test_a_snapshot_goes_with_its_link_or_its_session(client, run, end):
    session = make_session([Lane(model="single-call")])
    run(session)
    token = new_link(client, session, kind="snapshot", expiry="hour")
    if end == "revoke":
        revoke(client, session, token)
    elif end == "delete":
        client.post(f"/s/{session.id}/delete/")
    else:
        assert timedelta(minutes=50) < Link.objects.get().expires_at - timezone.now() <= timedelta(hours=1)
        Link.objects.update(expires_at=timezone.now())
        assert client.get(f"/s/{token}/").status_code == 404
        share(client, make_session())
    assert client.get(f"/s/{token}/").status_code == 404
    assert not Session.objects.exclude(snapshot_of=None).exists()
    assert Exchange.objects.count() == (0 if end == "delete" else 1)


def test_a_link_is_revoked_only_through_its_own_session(client):
    token = share(client, make_session())
    client.post(f"/s/{make_session().id}/links/{Link.objects.get().id}/revoke/")
    assert client.get(f"/s/{token}/").status_code == 200


def test_bad_options_and_one_link_too_many_are_refused(client):
    session = make_session()
    assert client.post(f"/s/{session.id}/links/", {"expiry": "soon"}).status_code == 400
    Link.objects.bulk_create(Link(session=session) for _ in range(MAX_LINKS))
    assert "Revoke one first" in client.post(f"/s/{session.id}/links/").text


@pytest.mark.parametrize(("public_url", "warns"), [("", True), ("https://toolwire.example", False)])
def test_the_dialog_says_when_only_this_machine_can_open_the_link(client, settings, public_url, warns):
    settings.PUBLIC_URL = public_url
    html = client.post(f"/s/{make_session().id}/share/", headers={"Host": "localhost:8765"}).text
    assert f'value="{public_url or "http://localhost:8765"}/s/{Link.objects.get().token}/"' in html
    assert ("Only this machine" in html) == warns


def test_a_visitor_signs_in_for_a_session_but_not_for_a_link(team):
    owner, visitor = make_user("ada"), client_of(None)
    session = make_session(owner=owner)
    token = share(client_of(owner), session)
    for key in (session.id, "nosuchsessio"):
        assert visitor.get(f"/s/{key}/").url == f"/sign-in/?next=/s/{key}/"
    assert client_of(make_user("bob")).get(f"/s/{session.id}/").status_code == 404
    assert visitor.get(f"/s/{token[:-1]}/").status_code == 404
    html = visitor.get(f"/s/{token}/").text
    assert (html.count(">Sign in<"), 'href="/sessions/"' in html) == (1, False)
    owner.is_active = False
    owner.save()
    assert visitor.get(f"/s/{token}/").status_code == 404


def test_a_fork_belongs_to_the_viewer_and_uses_their_connection(team):
    owner, viewer = make_user("ada"), make_user("bob")
    session = make_session([lane_at("https://gateway.invalid", "key", owner)], owner)
    own = lane_at("https://gateway.invalid", "key", viewer)
    token = share(client_of(owner), session)
    assert client_of(None).post(f"/s/{token}/fork/").url == f"/sign-in/?next=/s/{token}/fork/offer/"
    response = client_of(viewer).post(f"/s/{token}/fork/")
    fork = Session.objects.exclude(id=session.id).get()
    assert (response.url, fork.owner, fork.title) == (f"/s/{fork.id}/", viewer, "Test (fork)")
    assert (fork.draft.lanes[0].connection, fork.links.count()) == (own.connection, 0)
