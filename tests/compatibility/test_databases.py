"""A real server opens each released database, on SQLite and on PostgreSQL, and serves what the release served."""

from contextlib import contextmanager, nullcontext
from hashlib import sha256
from types import SimpleNamespace

import pytest

from tests.compatibility.databases import VISITOR, serving
from tests.compatibility.releases import VERSIONS, assert_holds_all_of, recorded
from tests.compatibility.using import HTMX, export, post, wait_for_exchanges
from tests.fixtures.releases.write import KEY
from tests.support.cluster import read_until, watch
from tests.support.provider import chat_call
from tests.support.services import fresh_database

NAMES = [version + kind for version in VERSIONS for kind in ("", "-team")]
ENGINES = ("sqlite", "postgres")


@contextmanager
def opened(request, name, engine, provider_url=None):
    folder = request.getfixturevalue("tmp_path_factory").mktemp("released")
    database = fresh_database(request.getfixturevalue("postgres").url) if engine == "postgres" else nullcontext("")
    with database as url, serving(name, folder, url, provider_url) as (server, clients):
        yield SimpleNamespace(server=server, clients=clients, served=recorded(f"{name}.served.json"))


@pytest.fixture(scope="module", params=[(name, engine) for name in NAMES for engine in ENGINES], ids="-".join)
def site(request):
    """Shared by the tests that change nothing and send nothing."""
    with opened(request, *request.param) as site:
        yield site


def each(site, part):
    """Every recorded place of one kind, with the client of the user who saw it."""
    entries = [(site.clients[user], *entry) for user, table in site.served[part].items() for entry in table.items()]
    assert entries
    return entries


def as_stored(file):
    """A reply that a crash cut short is ended by the next server to start, in its own words."""
    for exchange in (exchange for run in file["runs"] for exchange in run["exchanges"]):
        if exchange["ending"] == "interrupted":
            del exchange["ending_detail"]
            exchange["reply"]["findings"] = [{"code": found["code"]} for found in exchange["reply"]["findings"]]
    return file


def assert_exports_hold(site, but=None):
    for client, key, file_name in each(site, "exports"):
        if key != but:
            assert_holds_all_of(export(client, key), as_stored(recorded(file_name)))


def changed_bytes(site):
    found = each(site, "bytes")
    return [address for client, address, then in found if sha256(client.get(address).content).hexdigest() != then]


def test_sessions_and_links_export_what_the_release_exported(site):
    assert_exports_hold(site)


def test_raw_downloads_are_the_same_bytes(site):
    assert changed_bytes(site) == []


@pytest.mark.parametrize("part", ["pages", "fragments"])
def test_addresses_answer(site, part):
    headers = HTMX if part == "fragments" else {}
    now = {address: client.get(address, headers=headers).status_code for client, address, _ in each(site, part)}
    assert now == {address: status for _, address, status in each(site, part)}


def test_actions_still_take_a_post(site):
    [(user, addresses)] = site.served["posts"].items()
    # No route takes a PUT, and the refusal lists what it does take.
    assert [each for each in addresses if "POST" not in site.clients[user].put(each).headers.get("allow", "")] == []


def test_a_link_opens_its_websocket(site):
    for token in site.served["exports"][VISITOR]:
        with watch(site.server, token) as socket:
            assert read_until(socket, "<hx-partial")


def test_sessions_stay_private(site):
    owned = [(user, key) for user, keys in site.served["exports"].items() for key in keys if user != VISITOR]
    for owner, key in owned:
        readers = [user for user, client in site.clients.items() if client.get(f"/s/{key}/export/").is_success]
        assert readers == [owner]


@pytest.mark.parametrize("engine", ENGINES)
def test_work_goes_on_in_a_released_database(request, provider, engine):
    with opened(request, "0.1.0-team", engine, provider.url) as site:
        member = site.clients["member"]
        same_prompt, on_gateway = site.served["exports"]["member"]

        # The other user has sent the same bytes, and must keep them.
        post(member, f"/s/{same_prompt}/delete/")
        assert_exports_hold(site, but=same_prompt)
        assert set(changed_bytes(site)) == {each for each in site.served["bytes"]["member"] if same_prompt in each}

        provider.answer(*chat_call("get_weather", '{"city": "Paris"}'))
        post(member, f"/s/{on_gateway}/run/")
        [exchange] = wait_for_exchanges(member, on_gateway, 1)
        [received] = provider.received
        assert received.headers["authorization"] == f"Bearer {KEY}"
        assert received.body.decode() == exchange["request_body"]["text"]
        assert exchange["reply"]["parts"][0]["arguments"] == {"city": "Paris"}
