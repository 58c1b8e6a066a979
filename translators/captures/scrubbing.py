"""Drops a capture's credentials, and removes them from the bodies that echo them."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from translators.captures.capture import Capture
from translators.captures.echoes import scrub, scrub_stream
from translators.captures.identity import HISTORY_FIELDS, request_object
from translators.reading.credentials import (
    REMOVED,
    is_credential_header,
    looks_like_key,
    strip_url,
    without_credentials,
)
from translators.reading.shell import split_commands

_MOST_SECRETS = 200
# Shorter values, such as the `none` given to a local server, would be found inside ordinary text.
_SHORTEST_SECRET = 8
_SHORTEST_PLAIN_WORD = 16


def scrub_capture(capture: Capture, known: frozenset[str] = frozenset()) -> Capture:
    url = strip_url(capture.url)
    # A response's request ids look like keys, and they are what a provider's support asks for.
    sent = {name: value for name, value in capture.request_headers.items() if is_secret_header(name, value)}
    received = {name: value for name, value in capture.response_headers.items() if is_credential_header(name)}
    found = {*known, *_url_secrets(capture.url), *_body_secrets(capture.request_body)}
    for name, value in (*sent.items(), *received.items()):
        found.update(_header_secrets(name, value))
    spellings = _spellings(found)
    request_body = capture.request_body and scrub(capture.request_body, spellings)
    response_body = capture.response_body and scrub_stream(capture.response_body, spellings)
    notes = list(capture.notes)
    if sent or received:
        notes.append(f"Headers that may hold credentials were dropped: {', '.join(sorted({*sent, *received}))}.")
    if url != capture.url:
        notes.append("Parts of the URL that may be credentials were dropped.")
    if request_body != capture.request_body:
        notes.append(f"A credential in the request body was replaced with {REMOVED}.")
    if response_body != capture.response_body:
        notes.append(f"A credential in the response body was replaced with {REMOVED}.")
    return replace(
        capture,
        url=_scrub_text(url, spellings),
        request_headers=_kept_headers(capture.request_headers, sent, spellings),
        response_headers=_kept_headers(capture.response_headers, received, spellings),
        request_body=request_body,
        response_body=response_body,
        model=_scrub_text(capture.model, spellings),
        notes=tuple(notes),
    )


def secrets_in_command(text: str) -> frozenset[str]:
    """Find a curl command's credentials, so that they can be removed from its output too."""
    found: set[str] = set()
    for word in (word.text for command in split_commands(text) for word in command):
        header = re.fullmatch(r"(?:-H|--header=)?([\w-]+):(.*)", word)
        if word.startswith(("http://", "https://")):
            found.update(_url_secrets(word))
        elif header and is_secret_header(header[1], header[2]):
            found.update(_header_secrets(header[1].lower(), header[2]))
        elif looks_like_key(word) and (assigned := re.fullmatch(r"(?:\w+=)?([\w.-]+)", word)):
            found.add(assigned[1])
    return frozenset(found)


def is_secret_header(name: str, value: str) -> bool:
    return is_credential_header(name) or looks_like_key(value)


def _header_secrets(name: str, value: str) -> list[str]:
    if "cookie" not in name:
        return [word for word in re.split(r"[\s,]+", value) if is_credential_header(name) or looks_like_key(word)]
    # Cookies also hold settings such as a time zone, which a reply may rightly repeat.
    cookies = re.findall(r"(?<![^\s;,])([^\s;,=]++)=([^\s;,]+)", value)
    return [held.strip('"') for key, held in cookies if is_credential_header(key) or looks_like_key(held)]


def _url_secrets(url: str) -> list[str]:
    kept = strip_url(url)
    pieces = re.findall(r"(?<![^/?&;@=:])[^/?&;@=:]++(?!=)", url.partition("#")[0]) if kept != url else []
    return [unquote(piece) for piece in pieces if piece not in kept]


def _body_secrets(body: bytes | None) -> list[str]:
    """Find the keys that a request carries as fields, as those to gateways and MCP servers do."""
    try:
        # The history is left alone: a URL or a token in an earlier call's arguments is what is being debugged.
        fields = {name: value for name, value in request_object(body).items() if name not in HISTORY_FIELDS}
        lost = set(_strings(fields)) - set(_strings(without_credentials(fields)))
    except RecursionError:
        return []
    return [secret for text in lost for secret in (_url_secrets(text) if "://" in text else text.split()[-1:])]


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _strings(member)


def _spellings(found: set[str]) -> list[bytes]:
    """Each secret as it is, and as JSON and URLs escape it. The longest come first, since one may hold another."""
    spellings = set()
    for secret in sorted(found, key=lambda secret: (-len(secret), secret))[:_MOST_SECRETS]:
        if len(secret) >= (_SHORTEST_PLAIN_WORD if secret.isalpha() else _SHORTEST_SECRET):
            raw, escaped = secret.encode(errors="replace"), json.dumps(secret)[1:-1].encode()
            spellings |= {raw, escaped, escaped.replace(b"/", b"\\/"), quote(raw, safe="").encode()}
    return sorted(spellings, key=lambda spelling: (-len(spelling), spelling))


def _kept_headers(headers: dict[str, str], dropped: dict[str, str], spellings: list[bytes]) -> dict[str, str]:
    return {
        name: _scrub_text(strip_url(value) if re.match(r"https?://", value) else value, spellings)
        for name, value in headers.items()
        if name not in dropped
    }


def _scrub_text(text: str, spellings: list[bytes]) -> str:
    return scrub(text.encode(errors="replace"), spellings).decode(errors="replace")
