"""Keeps a server's headers, and the credentials in its environment, out of whatever it says."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from playground.mcp.values import Server
from translators.json_text import dump_json
from translators.redaction import looks_like_key, redact_text
from translators.redaction.names import is_credential_header

MASKED = "A value from the server's headers or environment was in what it sent, and is shown as asterisks."


def secrets_of(server: Server) -> list[str]:
    """Any header may be a key, since each gateway names its own. A variable is often a path or a time zone."""
    return [*credentials_of(server), *(value for _, value in _settings(server.headers))]


def credentials_of(server: Server) -> list[str]:
    """Only what looks like one, by its name or its shape."""
    settings = (*_settings(server.headers), *_settings(server.environment))
    likely = (value for name, value in settings if is_credential_header(name) or looks_like_key(value))
    return [*_credentials_in_place(server), *likely]


def mask_value(value: Any, secrets: list[str]) -> Any:
    """The same object if it holds no secret. Masking its JSON as text could break that."""
    if not secrets or redact_text(text := dump_json(value), secrets) == text:
        return value
    mask = cache(lambda text: redact_text(text, secrets))

    def walk(held: Any) -> Any:
        if isinstance(held, dict):
            return {mask(name): walk(member) for name, member in held.items()}
        if isinstance(held, list):
            return [walk(item) for item in held]
        return held if mask(str(held)) == str(held) else mask(str(held))

    return walk(value)


def _settings(values: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for name, value in values.items():
        yield name, value.removeprefix("Bearer ").removeprefix("Basic ")
        if "://" in value and "@" in value:
            yield "password", value.rpartition("@")[0].rpartition(":")[2]


def _credentials_in_place(server: Server) -> list[str]:
    parts = urlsplit(server.url)
    in_query = [value for name, value in parse_qsl(parts.query) if is_credential_header(name)]
    return [parts.password or "", *in_query, *filter(looks_like_key, parts.path.split("/"))]
