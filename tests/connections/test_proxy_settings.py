"""Reading the proxy variables. Nothing is resolved or sent."""

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.base.environment import SettingError
from playground.connections import proxy_settings
from playground.connections.proxy_settings import ProxySettings
from tests.support.proxy import set_proxy_variables

PROXY = "http://proxy.invalid:3128"


@pytest.fixture
def read(monkeypatch):
    def read(**variables):
        set_proxy_variables(monkeypatch, **variables)
        return ProxySettings()

    return read


def is_proxied(proxies, address):
    return proxies.proxy_for(httpx.URL(address if "://" in address else f"https://{address}")) is not None


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("corp.example", "corp.example a.b.corp.example:8080 corp.example.", "notcorp.example corp.example.test"),
        (".corp.example", "corp.example a.corp.example", "notcorp.example"),
        ("*.corp.example", "a.corp.example a.b.corp.example", "notcorp.example"),
        ("CORP.example.", "corp.EXAMPLE", "example"),
        ("gpu-*", "gpu-1 gpu-2.corp.example", "gpu"),
        ("bücher.example", "bücher.example xn--bcher-kva.example", "bucher.example"),
        ("gpu:8000", "gpu:8000", "gpu gpu:8001"),
        ("gpu:443", "gpu", "http://gpu"),
        ("http://gpu/", "http://gpu:8000", "https://gpu"),
        ("all://*.corp.example:8000", "a.corp.example:8000", "a.corp.example"),
        ("10.1.2.3", "10.1.2.3:8000 [::ffff:10.1.2.3]", "10.1.2.30 110.1.2.3 a.10.1.2.3"),
        ("10.1.2.3:8000", "10.1.2.3:8000", "10.1.2.3"),
        ("10.0.0.0/8", "10.200.1.1", "11.0.0.1 [fd00::1] 10.example"),
        ("192.168.1.7/24", "192.168.1.200", "192.168.2.7"),
        ("172.16/12", "172.20.0.1", "172.32.0.1"),
        ("10.*,192.168.*.*", "10.1.2.3 192.168.0.1", "110.1.2.3 10.example"),
        ("fd00::1", "[fd00::1] [FD00:0::1]:8000", "[fd00::2] [fd00::]:1"),
        ("fd00::1:80", "[fd00::1:80]", "[fd00::1]:80"),
        ("[fd00::1]", "[fd00::1]:8000", "[fd00::2]"),
        ("[fd00::1]:8000", "[fd00::1]:8000", "[fd00::1]"),
        ("http://[fd00::1]:8000/", "http://[fd00::1]:8000", "[fd00::1]:8000"),
        ("fd00::/8", "[fd12::1]", "[fc00::1] 10.0.0.1"),
        ("[fd00::]/8", "[fd12::1]", "[fc00::1]"),
        ("[fd00::/8]", "[fd12::1]", "[fc00::1]"),
        ("[::1]", "[::1]", "[::2]"),
        ("<local>", "gpu", "gpu.example [fd00::1]"),
        (' "a.example, b.example;c.example\nd.example,," ', "a.example b.example c.example d.example", "e.example"),
        ("a.example,*", "b.example 10.0.0.1 [fd00::1]", ""),
        ("", "localhost LOCALHOST.:8080 app.localhost 127.0.0.1 127.8.9.1 0.0.0.0:11434", "localhost.example"),
        ("", "[::1] [::] [::ffff:127.0.0.1]", "127.0.0.1.example 128.0.0.1"),
    ],
)
def test_which_addresses_go_direct(read, no_proxy, direct, proxied):
    proxies = read(ALL_PROXY=PROXY, NO_PROXY=no_proxy)
    assert [each for each in f"{direct} {proxied}".split() if is_proxied(proxies, each)] == proxied.split()
    assert proxies.warnings == []


@pytest.mark.parametrize("entry", ["10.0.0.0/33", "gpu:port", "[", "a..b", ".", "me:hunter2@gpu", "x" * 70])
def test_an_odd_entry_is_named_by_its_place_and_spoils_no_other(read, entry):
    proxies = read(ALL_PROXY=PROXY, no_proxy=f"a.example,{entry},b.example")
    assert [is_proxied(proxies, host) for host in ("a.example", "b.example", "gpu")] == [False, False, True]
    assert proxies.warnings == ["Entry 2 of no_proxy is not a host name, an address or a network, and is ignored."]
    assert read(no_proxy=entry).warnings == []


@pytest.mark.parametrize(
    ("value", "url", "login"),
    [
        (" proxy.invalid:3128\r", "http://proxy.invalid:3128", None),
        ("HTTPS://proxy.invalid/", "https://proxy.invalid/", None),
        ("socks://proxy.invalid:1080/", "socks5://proxy.invalid:1080/", None),
        ("socks5h://me:a%2Fb@c@[fd00::1]:1080", "socks5h://[fd00::1]:1080", ("me", "a/b@c")),
    ],
)
def test_a_proxy_is_read_as_people_write_it(read, value, url, login):
    address = read(ALL_PROXY=value).by_scheme["https"].address
    assert (address.url, address.auth) == (url, login)


def test_the_schemes_own_variable_wins_and_lower_case_first(read):
    proxies = read(ALL_PROXY=PROXY, HTTPS_PROXY="ftp://unused", https_proxy=PROXY, HTTP_PROXY=" ")
    assert {scheme: each.source for scheme, each in proxies.by_scheme.items()} == {
        "http": "ALL_PROXY",
        "https": "https_proxy",
    }


def test_a_value_that_nothing_would_use_is_left_alone(read):
    assert len(read(ALL_PROXY="socks4://a", HTTP_PROXY=PROXY, HTTPS_PROXY=PROXY).by_scheme) == 2


@pytest.mark.parametrize(
    "value",
    [
        *("socks4://me:hunter2@proxy.invalid", '"http://me:hunter2@proxy.invalid"', "me:hunter2://@proxy.invalid"),
        *("http://me:hunter2", "http://me:hunter2#@proxy.invalid", "http://hunter2:1/x@proxy.invalid", "http://"),
        *("me:hunter2@proxy.invalid:99999", "me:hunter2@:3128", "me:hunter2@[::1", "me:hunter2@a b", "http://a..b"),
        f"socks5://me:{'hunter2' * 40}@proxy.invalid",
    ],
)
def test_an_unusable_proxy_is_named_without_its_password(read, value):
    with pytest.raises(SettingError, match=r"^The proxy in HTTPS_PROXY ") as raised:
        read(HTTPS_PROXY=value)
    assert "hunter2" not in str(raised.value)
    assert raised.value.__context__ is None


def test_the_systems_proxy_comes_with_the_systems_exceptions(read, monkeypatch):
    monkeypatch.setattr(proxy_settings, "getproxies", lambda: {"https": PROXY})
    monkeypatch.setattr(proxy_settings, "proxy_bypass", lambda host: host == "gpu")
    assert [is_proxied(read(), host) for host in ("gpu", "models.example")] == [False, True]


PIECES = st.sampled_from([*"[]:/.*@%#,-é1a ", "://", "::", "socks5://", "http://", "fd00", "10", "xn--"])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(PIECES, max_size=8).map("".join), st.sampled_from(["NO_PROXY", "HTTPS_PROXY"]))
def test_no_value_ends_in_a_traceback_or_proxies_loopback(value, name):
    with pytest.MonkeyPatch.context() as monkeypatch:
        set_proxy_variables(monkeypatch, ALL_PROXY=PROXY, **{name: value})
        try:
            proxies = ProxySettings()
        except SettingError:
            assert name == "HTTPS_PROXY"
        else:
            assert not is_proxied(proxies, "localhost")
            is_proxied(proxies, "[fd00::1]")
