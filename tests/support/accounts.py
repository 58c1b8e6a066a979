"""Team mode for tests: through Django's client, and on a real server that listens on loopback only."""

import ipaddress
import re

import httpx
import pytest

from tests.support.services import free_port

PASSWORD = "correct horse battery"


@pytest.fixture
def team(settings):
    """Team mode in this process. Ask for it before `engine`, which builds its outbound client as it starts."""
    settings.TEAM_MODE = True
    settings.ALLOWED_PRIVATE = [ipaddress.ip_network("127.0.0.1")]


def make_user(name, admin=False):
    from django.contrib.auth.models import User

    return User.objects.create_user(name, password=PASSWORD, is_superuser=admin)


def client_of(user, **options):
    """Django's test client, signed in as the user; with None, not signed in."""
    from django.test import Client

    client = Client(**options)
    if user:
        client.force_login(user)
    return client


@pytest.fixture
def start_team_server(start_server):
    """Like `start_server`, in team mode with no account yet. The `provider` fixture's address is allowed."""

    def start(*arguments, **environment):
        port = free_port()
        team = {"TOOLWIRE_PUBLIC_URL": f"http://127.0.0.1:{port}", "TOOLWIRE_ALLOW_PRIVATE": "127.0.0.1"}
        return start_server(*arguments, port=port, **team | environment)

    return start


@pytest.fixture
def team_server(start_team_server):
    """With three accounts: the admin `ada`, and the members `bob` and `cy`."""
    server = start_team_server()
    create_users(server, "ada", "bob", "cy")
    return server


def create_users(server, *names):
    """Each gets `PASSWORD`. The first account of a server is its admin."""
    server.run_python(
        "from django.contrib.auth.hashers import make_password\n"
        "from django.contrib.auth.models import User\n"
        f"password = make_password({PASSWORD!r})\n"
        f"for name in {names!r}:\n"
        "    User.objects.create(username=name, password=password, is_superuser=not User.objects.exists())"
    )


def sign_in(page, server, name, password=PASSWORD):
    """Sign a Playwright page in. It lands on the user's latest session, or on a new example."""
    page.goto(f"{server.url}/sign-in/")
    fill_sign_in(page, name, password)
    page.wait_for_url(re.compile(r"/s/\w+/"))
    return page


def fill_sign_in(page, name, password=PASSWORD):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def http_client(server, name=None, password=PASSWORD):
    """An httpx client for a real server that sends the CSRF token; signed in, if a name is given."""

    def add_token(request):
        request.headers["X-CSRFToken"] = client.cookies.get("toolwire_csrf", "")

    client = httpx.Client(base_url=server.url, timeout=60, event_hooks={"request": [add_token]}, trust_env=False)
    client.get("/sign-in/" if name else "/connections/", follow_redirects=True)
    if name:
        assert client.post("/sign-in/", data={"username": name, "password": password}).status_code == 302
    return client
