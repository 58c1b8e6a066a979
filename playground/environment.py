"""Readers for settings from the environment. A mistyped value stops the start with one clear line."""

import ipaddress
import math
import os
import secrets
import tempfile
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path


class SettingError(Exception):
    """Toolwire cannot start as it is set up. The message says what to change."""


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
