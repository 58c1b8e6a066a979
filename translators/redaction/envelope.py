"""Credentials in headers and URLs. When in doubt, a value is dropped."""

import re
from typing import Any
from urllib.parse import unquote

from translators.redaction.known import SHORTEST_SECRET
from translators.redaction.names import REMOVED, Holds, is_credential_header, looks_like_key, what_name_holds

# Every gateway names its key's header as it likes, so it is the harmless ones that are listed.
_PUBLIC_HEADER = re.compile(
    r"accept(-\w+)?|content-\w+|host|connection|user-agent|origin|(http-)?referer|cache-control|pragma|priority|date"
    r"|transfer-encoding|expect|traceparent|sec-(ch|fetch)-[\w-]+|x-(stainless|simulator)-[\w-]+|x-title|x-app"
    r"|x-goog-api-client|x-amz-date|amz-sdk-[\w-]+|x-requested-with|[\w-]+-(version|beta|request-?id)",
    re.IGNORECASE,
)
_URL = re.compile(
    r"(?P<scheme>[A-Za-z][\w+.-]*+://)?(?:[^/?#]*@)?(?P<host>[^/?#]*+)(?P<path>[^?#]*+)\??(?P<query>[^#]*+)"
)
_COOKIE = re.compile(r"(?<![^\s;,])([^\s;,=]++)=([^\s;,]+)")
_URL_PIECE = re.compile(r"(?<![^/?&;@=:])[^/?&;@=:]++(?!=)")


def is_secret_header(name: str, value: str) -> bool:
    """Whether a request's header may hold a credential."""
    if is_credential_header(name) or looks_like_key(value):
        return True
    return len(value.strip()) >= SHORTEST_SECRET and not _PUBLIC_HEADER.fullmatch(name.strip())


def secrets_in_header(name: str, value: str) -> list[str]:
    """The parts of a secret header's value that a reply might repeat."""
    if "cookie" in name.lower():
        # Cookies also hold settings such as a time zone, which a reply may rightly repeat.
        cookies = _COOKIE.findall(value)
        return [held.strip('"') for key, held in cookies if is_credential_header(key) or looks_like_key(held)]
    words = re.split(r"[\s,]+", value.strip())
    is_one_secret = is_credential_header(name) or (len(words) == 1 and "/" not in value)
    return [word for word in words if is_one_secret or looks_like_key(word)]


def redact_url(url: str, *, keeps_path: bool = False) -> str:
    """Remove the user and password, the fragment, and whatever in the path or query may be a key."""
    parts = _URL.match(url.strip())
    assert parts is not None  # Every part of the pattern is optional.
    path = "/".join(REMOVED if not keeps_path and looks_like_key(step) else step for step in parts["path"].split("/"))
    query = "&".join(pair for pair in re.split("[&;]", parts["query"]) if pair and not _is_secret_pair(unquote(pair)))
    return f"{parts['scheme'] or ''}{parts['host']}{path}{'?' if query else ''}{query}"


def secrets_in_url(url: str, kept: str) -> list[str]:
    return [unquote(piece) for piece in _URL_PIECE.findall(url.partition("#")[0]) if piece not in kept]


def redact_metadata(value: Any) -> Any:
    """A copy of a tool's metadata without the keys that its fields, headers and URLs may hold."""
    if isinstance(value, list):
        return [redact_metadata(item) for item in value]
    if isinstance(value, dict):
        return {name: _redact_member(name, item) for name, item in value.items() if not _is_secret_field(name, item)}
    return value


def _redact_member(name: str, value: Any) -> Any:
    if name.lower().endswith("headers") and isinstance(value, dict):
        return {key: held for key, held in value.items() if not is_secret_header(key, str(held))}
    if name.lower().endswith("url") and isinstance(value, str):
        return redact_url(value)
    return value if name.lower().endswith(("schema", "examples")) else redact_metadata(value)


def _is_secret_field(name: str, value: Any) -> bool:
    return isinstance(value, str) and what_name_holds(name[-100:]) in (Holds.A_KEY, Holds.A_PASSWORD)


def _is_secret_pair(pair: str) -> bool:
    name, _, value = pair.partition("=")
    return is_credential_header(name) or looks_like_key(pair) or "://" in value
