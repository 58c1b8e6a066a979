from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib.auth.models import User
from django.db.models import F

from playground.access.team_mode import settle_mode, setup_token
from playground.accounts.models import PasswordAttempt
from playground.connections.models import Connection
from playground.pages.accounts import throttling
from playground.sessions.models import Session
from tests.support.accounts import PASSWORD, client_of, make_user
from tests.support.sessions import HTMX, lane_at, make_session

pytestmark = pytest.mark.usefixtures("db", "team")
NEW_PASSWORD = "another long passphrase"
FIRST_ADMIN = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}


def sign_in(name="ada", password=PASSWORD, address="192.0.2.1", client=None, query=""):
    fields = {"username": name, "password": password}
    return (client or client_of(None)).post(f"/sign-in/{query}", fields, REMOTE_ADDR=address)


def test_only_the_token_makes_the_first_admin_and_only_once(client):
    address = f"/setup/?token={setup_token()}"
    for guess in ("/setup/", "/setup/?token=", "/setup/?token=None", address[:-1], "/setup/?token=%C3%A9"):
        assert client.post(guess, FIRST_ADMIN).status_code == 403
    assert setup_token() not in client.get("/sign-in/").text
    assert "too short" in client.post(address, FIRST_ADMIN | {"password1": "x", "password2": "x"}).text
    assert not User.objects.exists()

    assert client.post(address, FIRST_ADMIN).url == "/"
    assert client.get("/users/").status_code == 200
    assert client_of(None).post(address, FIRST_ADMIN | {"username": "eve"}).url == "/sign-in/"
    assert list(User.objects.values_list("username", "is_superuser")) == [("ada", True)]


def test_local_work_goes_to_the_first_admin_whoever_signs_in_first():
    make_session([lane_at("https://example.com/v1", "sk-local-key")])
    Connection.objects.create(name="Team", provider="custom", is_team=True)
    make_user("bob")
    ada = make_user("ada", admin=True)
    make_user("second", admin=True)
    sign_in("second")
    assert Session.objects.get().owner == ada
    assert dict(Connection.objects.values_list("name", "owner")) == {"Loopback": ada.id, "Team": None}


def test_a_database_with_accounts_stays_in_team_mode(settings):
    settings.TEAM_MODE = False
    settle_mode()
    assert not settings.TEAM_MODE
    make_user("ada", admin=True)
    settle_mode()
    assert settings.TEAM_MODE


@pytest.mark.parametrize("address", ["/setup/", "/sign-in/", "/password/", "/users/", "/users/new/"])
def test_local_mode_has_no_account_pages(settings, client, address):
    settings.TEAM_MODE = False
    assert client.get(f"{address}?token={setup_token()}").status_code == 404


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        ("/sessions/%3Fq=a", "/sessions/?q=a"),
        ("https://other.example/", "/"),
        ("//other.example/", "/"),
        ("/%5Cother.example/", "/"),
        ("/a%0D%0Ab", "/"),
        ("users", "/"),
    ],
)
def test_signing_in_returns_only_to_our_own_pages(wanted, given):
    make_user("ada")
    assert sign_in(query=f"?next={wanted}").url == given


@pytest.mark.parametrize("address", ["/sessions/new/", "/s/abcdefghijkm/rename/"])
def test_an_htmx_request_without_a_login_is_sent_to_sign_in_and_back_to_its_page(client, address):
    response = client.post(address, headers=HTMX | {"Referer": "http://testserver/s/abcdefghijkm/?run=2"})
    target = urlsplit(response["HX-Redirect"])
    assert (response.status_code, target.path) == (401, "/sign-in/")
    assert parse_qs(target.query) == {"next": ["/s/abcdefghijkm/?run=2"]}


@pytest.mark.parametrize("name", ["", "a\0b", "x" * 5000, "<b>"])
def test_an_odd_name_is_a_failed_sign_in(name):
    assert sign_in(name).status_code == 200


def test_guesses_are_stopped_for_a_while_at_their_own_address_only():
    make_user("ada")
    assert [sign_in(name, "wrong").status_code for name in ("ada", "ADA", " ada", "ａda", "ada")] == [200] * 5
    refused = sign_in()
    assert (refused.status_code, "Wait 10 minutes" in refused.text) == (429, True)
    assert sign_in(address="192.0.2.2").status_code == 302
    PasswordAttempt.objects.update(made_at=F("made_at") - timedelta(minutes=10))
    assert sign_in().status_code == 302


def test_a_known_browser_gets_in_while_a_guesser_shares_its_address():
    browser = client_of(None)
    make_user("ada")
    make_user("bob")
    sign_in(client=browser)
    browser.post("/sign-out/")
    assert browser.get("/sessions/").status_code == 302
    for name in ["ada", "bob"] * 5:
        sign_in(name, "wrong")
    assert sign_in().status_code == 429
    assert sign_in("bob", client=browser).status_code == 429
    assert sign_in(client=browser).status_code == 302


def test_one_network_cannot_try_every_name():
    statuses = [sign_in(f"name{n}", address=f"2001:db8::{n + 1}").status_code for n in range(31)]
    assert statuses == [200] * 30 + [429]


def test_guesses_from_all_sides_get_one_try_each_and_lock_nobody_out(monkeypatch):
    monkeypatch.setattr(throttling, "SIEGE_FAILURES", 3)
    make_user("ada")
    for number in range(4):
        sign_in(password="wrong", address=f"198.51.100.{number}")
    assert sign_in(password="wrong", address="198.51.100.3").status_code == 429
    assert sign_in().status_code == 302


def test_a_new_password_needs_the_old_one_and_signs_other_browsers_out():
    ada = make_user("ada")
    here, elsewhere = client_of(ada), client_of(ada)
    fields = {"old_password": "wrong", "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    assert "entered incorrectly" in here.post("/password/", fields).text
    assert "Changed." in here.post("/password/", fields | {"old_password": PASSWORD}, follow=True).text
    assert (here.get("/sessions/").status_code, elsewhere.get("/sessions/").status_code) == (200, 302)
    assert (sign_in().status_code, sign_in(password=NEW_PASSWORD).status_code) == (200, 302)
    assert [here.post("/password/", fields).status_code for _ in range(6)] == [200] * 5 + [429]
