"""Requests through stand-in proxies on loopback. Only the stand-in or a stub resolver sees the made-up name."""

import asyncio
import json
import os
import socket
import ssl
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from playground.base.endings import Ending, ExchangeEnded
from playground.connections import outbound
from playground.connections.address_guard import AddressGuard
from playground.connections.outbound import build_client, open_response
from tests.session_files.files import changed, sample
from tests.support.provider import Script, chat_call
from tests.support.proxy import proxy_to, set_proxy_variables
from tests.support.server import ROOT

NAME = "models.invalid"
PUBLIC = "93.184.216.34"


@pytest.fixture
def proxy(provider, monkeypatch):
    set_proxy_variables(monkeypatch)
    with proxy_to(provider) as server:
        yield server


@pytest.fixture
def tls(provider, monkeypatch, tmp_path):
    """The provider answers over TLS as `NAME`, with a certificate that `SSL_CERT_FILE` trusts."""
    key, name, now = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=x"), datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(NAME)]), critical=False)
    pem, path = serialization.Encoding.PEM, tmp_path / "provider.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    accept = provider.get_request

    def accept_with_tls():
        client, address = accept()
        return context.wrap_socket(client, server_side=True), address

    monkeypatch.setattr(provider, "get_request", accept_with_tls)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))


async def fetch(url):
    try:
        async with build_client() as client, open_response(client, "GET", url, {}) as response:
            return await response.aread()
    except ExchangeEnded as ended:
        return ended.ending, ended.detail


@pytest.mark.parametrize("kind", ["http", "socks5", "socks5h"])
@pytest.mark.parametrize(("scheme", "port"), [("http", 80), ("https", 443)])
async def test_a_request_goes_through_the_proxy(request, monkeypatch, provider, proxy, kind, scheme, port):
    if scheme == "https":
        request.getfixturevalue("tls")
    provider.answer(b"hello")
    proxy.login = b"me:hunter/2"
    monkeypatch.setenv("ALL_PROXY", f"{kind}://me:hunter%2F2@{proxy.address}")
    assert (await fetch(f"{scheme}://{NAME}/v1"), proxy.asked_for) == (b"hello", [f"{NAME}:{port}"])


@pytest.mark.parametrize("kind", ["http", "socks5"])
async def test_loopback_goes_direct(monkeypatch, provider, proxy, kind):
    provider.answer(b"hello")
    monkeypatch.setenv("ALL_PROXY", f"{kind}://{proxy.address}")
    assert (await fetch(provider.url), proxy.asked_for) == (b"hello", [])


@pytest.mark.parametrize(
    ("kind", "only_says", "cause"),
    [
        ("http", None, "407 Proxy Authentication Required"),
        ("socks5", None, "Invalid username/password"),
        ("socks5", b"HTTP/1.1 400 Bad Request\r\n\r\n", "it does not answer as a SOCKS5 proxy"),
        ("socks5", b"", "there was no answer in time"),
    ],
)
async def test_a_failing_proxy_is_named(monkeypatch, provider, proxy, kind, only_says, cause):
    proxy.login, proxy.only_says = b"me:other", only_says
    monkeypatch.setenv("HTTPS_PROXY", f"{kind}://me:hunter2@{proxy.address}")
    if only_says == b"":
        monkeypatch.setattr(outbound, "CONNECT_TIMEOUT_S", 0.5)
    detail = f"Could not connect to {NAME} through the proxy in HTTPS_PROXY: {cause}."
    assert (await fetch(f"https://{NAME}/v1"), provider.received) == ((Ending.UNREACHABLE, detail), [])
    assert only_says is None or await asyncio.to_thread(proxy.hung_up.wait, 60)


@pytest.mark.parametrize("kind", ["http", "socks5"])
async def test_a_proxy_that_is_down_is_named(monkeypatch, kind):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        set_proxy_variables(monkeypatch, all_proxy=f"{kind}://127.0.0.1:{not_listening.getsockname()[1]}")
        _, detail = await fetch(f"https://{NAME}/v1")
    assert detail.endswith("through the proxy in all_proxy: the connection was refused.")


async def test_an_http_proxy_that_answers_in_another_protocol_is_named(monkeypatch, proxy):
    proxy.only_says = b"\x05\xff"
    monkeypatch.setenv("HTTPS_PROXY", proxy.address)
    ending, detail = await fetch(f"https://{NAME}/v1")
    assert (ending, "through the proxy in HTTPS_PROXY broke" in detail) == (Ending.BROKEN, True)


async def test_the_handshakes_limit_does_not_cut_a_slow_reply(monkeypatch, provider, proxy):
    provider.scripts.append(lambda request: time.sleep(1.2) or Script([b"hello"]))
    monkeypatch.setattr(outbound, "CONNECT_TIMEOUT_S", 1)
    monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
    assert await fetch(f"http://{NAME}/v1") == b"hello"


@pytest.mark.parametrize("kind", ["http", "socks5"])
@pytest.mark.parametrize(
    ("addresses", "no_proxy", "ending"),
    [
        ([PUBLIC], "", None),
        (["10.0.0.1"], "", Ending.UNSENT),
        ([PUBLIC, "10.0.0.1"], "", Ending.UNSENT),
        (["127.0.0.1"], "*", Ending.UNSENT),
        (None, "", Ending.UNREACHABLE),
    ],
)
async def test_a_proxy_is_no_way_round_the_guard(
    monkeypatch, settings, provider, proxy, kind, addresses, no_proxy, ending
):
    async def resolver(host):
        if addresses is None:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return addresses

    provider.answer(b"hello")
    settings.TEAM_MODE, settings.ALLOWED_PRIVATE = True, []
    monkeypatch.setattr(outbound, "AddressGuard", lambda allowed: AddressGuard(allowed, resolver))
    set_proxy_variables(monkeypatch, ALL_PROXY=f"{kind}://{proxy.address}", NO_PROXY=no_proxy)
    result = await fetch(f"http://{NAME}:{provider.server_port}/v1")
    assert (result[0] if ending else result, len(proxy.asked_for)) == ((ending, 0) if ending else (b"hello", 1))


async def test_going_direct_opens_no_loopback_port_to_a_team(monkeypatch, settings, provider, proxy):
    settings.TEAM_MODE, settings.ALLOWED_PRIVATE = True, []
    monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
    assert [(await fetch(url))[0] for url in (provider.url, f"http://{proxy.address}/")] == [Ending.UNSENT] * 2
    assert (provider.received, proxy.asked_for) == ([], [])


def test_the_server_starts_with_socks_and_ipv6_entries(start_server, proxy):
    server = start_server(ALL_PROXY=f"socks5://{proxy.address}", NO_PROXY="[::1],fd00::/8,10.0.0.0/33")
    assert httpx.get(f"{server.url}/healthz").status_code == 200
    assert server.log.count("WARNING") == server.log.count("Entry 3 of NO_PROXY") == 1


@pytest.fixture
def toolwire(tmp_path):
    lanes = [{"connection": "provider", "provider": "custom", "model": "m"}]
    (path := tmp_path / "session.json").write_text(json.dumps(changed(sample(), {"/inputs/lanes": lanes})))
    arguments = {"serve": ["--port", "0"], "run": [path, "--base-url", f"custom=http://{NAME}/v1"]}

    def start(command, **variables):
        own = {"DJANGO_SETTINGS_MODULE": "playground.settings", "TOOLWIRE_DATA_DIR": str(tmp_path / "data")}
        line = [sys.executable, ROOT / "manage.py", command, *arguments[command]]
        return subprocess.run(line, env=os.environ | own | variables, capture_output=True, text=True, timeout=120)

    return start


def test_run_goes_through_socks(toolwire, provider, proxy):
    provider.answer(*chat_call("get_weather", '{"city": "Paris", "unit": "celsius", "days": 3}'))
    result = toolwire("run", ALL_PROXY=f"socks5://{proxy.address}", NO_PROXY="[::1],fd00::/8")
    assert (result.returncode, proxy.asked_for) == (0, [f"{NAME}:80"])


@pytest.mark.parametrize("command", ["serve", "run"])
@pytest.mark.parametrize(("name", "value"), [("ALL_PROXY", "socks4://me:hunter2@a.invalid"), ("SSL_CERT_FILE", "gone")])
def test_an_unusable_value_gives_one_line(toolwire, proxy, command, name, value):
    result = toolwire(command, **{name: value})
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout, name in line, "hunter2" in line) == (2, "", True, False)
