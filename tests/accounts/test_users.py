import pytest
from django.contrib.auth.models import User

from playground.sharing.models import Link
from tests.support.accounts import PASSWORD, client_of, make_user
from tests.support.sessions import HTMX, make_session

pytestmark = pytest.mark.usefixtures("db", "team")


@pytest.fixture
def ada():
    return make_user("ada", admin=True)


def change(admin, member, what):
    return client_of(admin).post(f"/users/{member.id}/change/", {"change": what}, headers=HTMX)


def test_an_admin_adds_members_and_admins(ada):
    admin, fields = client_of(ada), {"password1": PASSWORD, "password2": PASSWORD}
    admin.post("/users/new/", fields | {"username": "bob"})
    admin.post("/users/new/", fields | {"username": "cy", "is_superuser": "on"})
    assert "already exists" in admin.post("/users/new/", fields | {"username": "BOB"}).text
    assert dict(User.objects.values_list("username", "is_superuser")) == {"ada": True, "bob": False, "cy": True}
    assert client_of(None).login(username="bob", password=PASSWORD)


def test_a_reset_signs_the_member_out_and_lifts_their_wait(ada):
    bob, browser, new = make_user("bob"), client_of(None), "a brand new passphrase"
    old_login = client_of(bob)
    for _ in range(5):
        browser.post("/sign-in/", {"username": "bob", "password": "forgotten"})
    client_of(ada).post(f"/users/{bob.id}/password/", {"new_password1": new, "new_password2": new})
    assert old_login.get("/sessions/").status_code == 302
    assert browser.post("/sign-in/", {"username": "bob", "password": new}).status_code == 302


def test_an_admins_own_password_is_not_reset_without_the_old_one(ada):
    assert client_of(ada).post(f"/users/{ada.id}/password/").url == "/password/"


def test_deactivating_ends_logins_and_links_and_keeps_the_work(ada, client):
    bob = make_user("bob")
    login, link = client_of(bob), f"/s/{Link.objects.create(session=make_session(owner=bob)).token}/"
    change(ada, bob, "deactivate")
    assert (login.get("/sessions/").status_code, client.get(link).status_code) == (302, 404)
    assert not client.login(username="bob", password=PASSWORD)
    change(ada, bob, "activate")
    assert (login.get("/sessions/").status_code, client.get(link).status_code) == (302, 200)
    assert client_of(bob).get("/sessions/").status_code == 200


@pytest.mark.parametrize("is_team_mode", [False, True])
def test_another_servers_login_cookie_is_left_alone(client, settings, is_team_mode):
    settings.TEAM_MODE = is_team_mode
    client.cookies["toolwire_login"] = "aloginofanotherserveronthishost0"
    response = client.get("/sessions/")
    assert (response.status_code, "toolwire_login" in response.cookies) == (302 if is_team_mode else 200, False)


@pytest.mark.parametrize("what", ["deactivate", "demote"])
def test_the_last_admin_cannot_be_removed(ada, what):
    gone = make_user("gone", admin=True)
    change(ada, gone, "deactivate")
    assert "last admin" in change(ada, ada, what).text
    change(ada, make_user("bob"), "promote")
    assert change(ada, ada, what).status_code == 204
    assert [user.username for user in User.objects.filter(is_superuser=True, is_active=True)] == ["bob"]


def test_an_unknown_change_is_refused(ada):
    assert change(ada, ada, "password").status_code == 400
