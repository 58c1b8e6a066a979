"""Which proxy, if any, the environment names for an address. A proxy's URL may hold a password, so no message has it.

httpx's own reading is not used: it fails on IPv6 entries, takes a network for one address, and proxies loopback.
"""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from ipaddress import IPv6Address, ip_address, ip_network
from urllib.request import getproxies, getproxies_environment, proxy_bypass

import httpx

from playground.base.environment import Network, SettingError

_DEFAULT_PORTS = {"http": 80, "https": 443}
# GNOME writes `socks` for SOCKS5.
_PROXY_SCHEMES = {"http": "http", "https": "https", "socks5": "socks5", "socks5h": "socks5h", "socks": "socks5"}
# A proxy would take these for its own machine.
_THIS_MACHINE = ("localhost", "127.0.0.0/8", "::1", "0.0.0.0", "::")
_ENTRY = re.compile(r"(?:(?P<scheme>\w+)://)?(?P<place>\[.+\](?:/\d+)?|[^:]+|.+?(?=/?$))(?::(?P<port>\d{1,5}))?/?")
_NAME_PATTERN = re.compile(r"[\w*-]+(\.[\w*-]+)*")
# macOS leaves out a network's last zeros, as in 169.254/16.
_SHORT_NETWORK = re.compile(r"(\d+(?:\.\d+){0,2})(/\d+)")


@dataclass(frozen=True)
class Proxy:
    # The variable that names it.
    source: str
    address: httpx.Proxy


@dataclass(frozen=True)
class _Exemption:
    # A name may hold `*`, and covers the names under it.
    place: Network | str
    scheme: str | None = None
    port: int | None = None

    def covers(self, url: httpx.URL) -> bool:
        port = url.port or _DEFAULT_PORTS.get(url.scheme)
        if self.scheme not in (None, "all", url.scheme) or self.port not in (None, port):
            return False
        host = url.raw_host.decode().removesuffix(".")
        if self.place == "<local>":
            return "." not in host and ":" not in host
        try:
            address = ip_address(host)
        except ValueError:
            return isinstance(self.place, str) and _covers_name(self.place, host)
        if isinstance(self.place, str):
            return fnmatchcase(host, self.place)
        return ((isinstance(address, IPv6Address) and address.ipv4_mapped) or address) in self.place


class ProxySettings:
    """Reading them raises `SettingError` if a proxy that would be used is unusable."""

    def __init__(self) -> None:
        # With no variable set, macOS and Windows give the system's settings.
        values = {kind: value.strip() for kind, value in getproxies().items() if value.strip()}
        self._are_the_systems = not getproxies_environment()
        kinds = {scheme: scheme if scheme in values else "all" for scheme in _DEFAULT_PORTS}
        self.by_scheme = {scheme: _read_proxy(kind, values[kind]) for scheme, kind in kinds.items() if kind in values}
        entries = re.findall(r"""[^\s,;"']+""", values.get("no", ""))
        listed = [_read_exemption(entry) for entry in entries]
        self._exemptions = [each for each in (*map(_read_exemption, _THIS_MACHINE), *listed) if each]
        # Other programs share the list and may know more spellings, so an odd entry does not stop the start.
        self.warnings = [
            f"Entry {number} of {_source_of('no')} is not a host name, an address or a network, and is ignored."
            for number, exemption in enumerate(listed, 1)
            if self.by_scheme and not exemption
        ]

    def proxy_for(self, url: httpx.URL) -> Proxy | None:
        proxy = self.by_scheme.get(url.scheme)
        if proxy is None or any(exemption.covers(url) for exemption in self._exemptions):
            return None
        return None if self._are_the_systems and proxy_bypass(url.host) else proxy


def _source_of(kind: str) -> str:
    """As in `getproxies`, the name in lower case wins."""
    names = [name for name, value in os.environ.items() if value and name.lower() == f"{kind}_proxy"]
    return max(names, default="the system's settings")


def _read_proxy(kind: str, value: str) -> Proxy:
    source = _source_of(kind)
    scheme, rest = value.split("://", 1) if "://" in value else ("http", value)
    if scheme.lower() not in _PROXY_SCHEMES:
        raise SettingError(
            f"The proxy in {source} is of a kind that Toolwire cannot use. "
            "Start it with http://, https://, socks5:// or socks5h://, or unset it."
        )
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(f"{_PROXY_SCHEMES[scheme.lower()]}://{rest}")
        # An @ after the host means that a password was cut short, and that the user's name was taken for the host.
        is_whole = not re.search(r"[/?#].*@", rest)
        has_host = re.fullmatch(rb"[\w-]{1,63}(\.[\w-]{1,63})*\.?|.*:.*", url.raw_host)
        address = httpx.Proxy(url)
        is_login_too_long = url.scheme.startswith("socks") and max(map(len, address.raw_auth or [b""])) > 255
        if is_whole and has_host and not is_login_too_long and (url.port is None or 0 < url.port < 2**16):
            return Proxy(source, address)
    raise SettingError(
        f"The proxy in {source} is not an address such as http://proxy.example:3128. Correct it, or unset it. "
        "In a password, write / as %2F, ? as %3F and # as %23."
    )


def _read_exemption(entry: str) -> _Exemption | None:
    if not (parts := _ENTRY.fullmatch(entry.lower())):
        return None
    place = _read_place(re.sub(r"[\[\]]", "", parts["place"]).removesuffix("/"))
    return _Exemption(place, parts["scheme"], int(parts["port"]) if parts["port"] else None) if place else None


def _read_place(text: str) -> Network | str | None:
    if short := _SHORT_NETWORK.fullmatch(text):
        text = short[1] + ".0" * (3 - short[1].count(".")) + short[2]
    with suppress(ValueError):
        return ip_network(text, strict=False)
    name = text.removeprefix("*.").strip(".")
    with suppress(UnicodeError):
        if name == "<local>" or _NAME_PATTERN.fullmatch(name):
            return name.encode("idna").decode()
    return None


def _covers_name(pattern: str, host: str) -> bool:
    # A pattern such as 10.* is about addresses, and must not let 10.example.com past the proxy.
    is_about_addresses = re.fullmatch(r"\d[\d.*]*", pattern)
    return not is_about_addresses and (fnmatchcase(host, pattern) or fnmatchcase(host, f"*.{pattern}"))
