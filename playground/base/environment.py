"""Readers for settings from the environment. A mistyped value stops the start with one clear line."""

import difflib
import ipaddress
import math
import os
import re
import secrets
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

PREFIX = "TOOLWIRE_"
SETTING_NAMES = (
    "DATABASE_URL",
    "REDIS_URL",
    "TOOLWIRE_ALLOW_PRIVATE",
    "TOOLWIRE_DATA_DIR",
    "TOOLWIRE_HOST",
    "TOOLWIRE_LOG",
    "TOOLWIRE_MCP_TIMEOUT",
    "TOOLWIRE_PUBLIC_URL",
    "TOOLWIRE_REQUESTS_PER_HOUR",
    "TOOLWIRE_SECRET_KEY",
    "TOOLWIRE_SIMULATOR_PACE",
    "TOOLWIRE_STALL_TIMEOUT",
    "TOOLWIRE_TOTAL_TIMEOUT",
    "TOOLWIRE_TRUSTED_PROXIES",
)
MIN_SECRET_LENGTH = 50
# Docker and Kubernetes add these for a service that is named toolwire.
_SERVICE_LINK = re.compile(r"TOOLWIRE_(\w+_)?(SERVICE_(HOST|PORT\w*)|PORT_\d+_(TCP|UDP)\w*)")
_HOST_NAME = re.compile(r"(?![\d.]+$)[a-z0-9_-]+(\.[a-z0-9_-]+)*")

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


class SettingError(Exception):
    """Toolwire cannot start as it is set up. The message says what to change."""


def refuse_unknown_names() -> None:
    for name, value in os.environ.items():
        is_service_link = _SERVICE_LINK.fullmatch(name) or value.startswith("tcp://")
        if name.startswith(PREFIX) and name not in SETTING_NAMES and not is_service_link:
            by_ending = {known.removeprefix(PREFIX): known for known in SETTING_NAMES}
            close = difflib.get_close_matches(name.removeprefix(PREFIX).upper(), by_ending, n=1)
            advice = f"Did you mean {by_ending[close[0]]}?" if close else f"These are: {', '.join(SETTING_NAMES)}."
            raise SettingError(f"{name} is not a setting. {advice}")


def read_text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def read_choice(name: str, choices: Sequence[str], default: str) -> str:
    value = read_text(name, default).lower()
    if value not in choices:
        raise SettingError(f"{name} is {value!r}; use one of: {', '.join(choices)}.")
    return value


def read_number(name: str, default: float, *, minimum: float = 0) -> float:
    text = read_text(name, str(default))
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not minimum <= value < math.inf:
        raise SettingError(f"{name} is {text!r}; use a number, {minimum:g} or more.")
    return value


def read_mcp_timeout() -> float:
    return read_number("TOOLWIRE_MCP_TIMEOUT", 120, minimum=0.1)


def read_count(name: str, default: int) -> int:
    text = read_text(name, str(default))
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise SettingError(f"{name} is {text!r}; use a whole number, 0 or more.")
    return int(text)


def read_places(name: str, default: str = "", *, allow_names: bool) -> list[Network | str]:
    """Read a comma-separated list of addresses, networks and, if allowed, host names."""
    places: list[Network | str] = []
    for entry in read_text(name, default).lower().replace(",", " ").split():
        try:
            places.append(ipaddress.ip_network(entry, strict=False))
        except ValueError:
            if not (allow_names and _HOST_NAME.fullmatch(entry)):
                kinds = "host names, addresses" if allow_names else "addresses"
                raise SettingError(f"{name} has {entry!r}; list {kinds} or networks such as 10.0.0.0/24.") from None
            places.append(entry)
    return places


def read_origin(name: str) -> str:
    """Read a site's address, and spell it as a browser does in `Origin`."""
    if not (url := read_url(name, ["https", "http"])):
        return ""
    parts = urlsplit(url.lower())
    if not re.fullmatch(r"([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d+)?", parts.netloc) or any(
        (parts.path.strip("/"), parts.query, parts.fragment)
    ):
        raise SettingError(f"{name} must be a scheme and a host with no path, such as https://toolwire.example.com.")
    return f"{parts.scheme}://{parts.netloc}".removesuffix(":443" if parts.scheme == "https" else ":80")


def read_secret(name: str) -> str:
    if 0 < len(secret := read_text(name)) < MIN_SECRET_LENGTH:
        raise SettingError(f"{name} is too short; use {MIN_SECRET_LENGTH} random characters or more.")
    return secret


def require_package(setting: str, module: str, extra: str) -> None:
    if find_spec(module) is None:
        package = module.replace("_", "-")
        raise SettingError(f"{setting} needs {package}, which is not installed. Install toolwire[{extra}].")


def read_url(name: str, schemes: Sequence[str]) -> str:
    url = read_text(name)
    try:
        fits = not url or (urlsplit(url).scheme in schemes and urlsplit(url).port != 0)
    except ValueError:
        fits = False
    if not fits:
        # The value may hold a password, so it is not repeated.
        raise SettingError(f"{name} is not a URL that starts with {' or '.join(f'{s}://' for s in schemes)}.")
    return url


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def open_data_dir() -> Path:
    folder = Path(read_text("TOOLWIRE_DATA_DIR") or user_data_path("toolwire", appauthor=False)).expanduser().absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SettingError(
            f"Cannot write to the data folder {folder}: {error.strerror}. Set TOOLWIRE_DATA_DIR to another folder."
        ) from error
    return folder


def load_secret(folder: Path) -> str:
    """Return the folder's secret, making it on first use. Saved keys cannot be read without it."""
    path = folder / "secret"
    try:
        with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(secrets.token_urlsafe(48))
    except FileExistsError:
        pass
    if not (secret := path.read_text().strip()):
        raise SettingError(f"{path} is empty. Restore it from a backup, or delete it and enter your keys again.")
    return secret
