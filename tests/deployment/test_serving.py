"""Team mode on a real server that listens on loopback."""

import re

import httpx

from playground.pages.live.viewer import TRY_AGAIN
from tests.support.accounts import PASSWORD, http_client
from tests.support.cluster import read_to_close, read_until, watch


def test_a_folder_with_an_account_asks_for_a_login_without_the_team_settings(server):
    address = http_client(server).get("/").headers["location"]
    server.stop()
    server.environment["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
    server.manage("createsuperuser", "--no-input", "--username", "ada", "--email", "")
    server.start()
    assert "Team mode" in server.log
    assert http_client(server).get(address).headers["location"].startswith("/sign-in/")
    ada = http_client(server, "ada")
    assert ada.get("/").headers["location"] == address

    with watch(server, address.split("/")[2], ada) as socket:
        read_until(socket, "data-lane")
        ada.post("/sign-out/")
        assert read_to_close(socket)[0] == TRY_AGAIN


def test_behind_a_tls_proxy(start_server):
    server = start_server(TOOLWIRE_PUBLIC_URL="https://wire.example")
    path = re.search(r"first admin at https://wire\.example(\S+)", server.log)[1]
    proxy = httpx.Client(base_url=server.url, headers={"Host": "wire.example"}, timeout=60, trust_env=False)
    assert proxy.get("/sign-in/").headers["location"] == "https://wire.example/sign-in/"

    proxy.headers.update({"X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.7"})
    form = proxy.get(path)
    assert "max-age" in form.headers["strict-transport-security"]
    token = form.cookies["toolwire_csrf"]
    proxy.headers.update({"Origin": "https://wire.example", "Cookie": f"toolwire_csrf={token}", "X-CSRFToken": token})
    made = proxy.post(path, data={"username": "ada", "password1": PASSWORD, "password2": PASSWORD})
    assert made.status_code == 302
    assert [cookie.secure for cookie in made.cookies.jar] == [True] * 3

    def sign_in(password, address):
        fields = {"username": "ada", "password": password}
        return proxy.post("/sign-in/", data=fields, headers={"X-Forwarded-For": address}).status_code

    # What a client writes in front of the proxy's own entry counts for nothing.
    assert [sign_in("wrong", f"198.51.100.{n}, 192.0.2.7") for n in range(6)] == [200] * 5 + [429]
    assert sign_in(PASSWORD, "192.0.2.8") == 302
