"""Recognises credentials in pasted headers and URLs. When in doubt, a value is dropped."""

import re
from typing import Any
from urllib.parse import unquote

REMOVED = "REMOVED"

_CREDENTIAL_NAME = re.compile(
    r"auth(?!or(?!i[sz]))|key|token(?!s|iz)|secret|passw|credential|cookie|signature|session|jwt|bearer|^(sig|code|pwd)$",
    re.IGNORECASE,
)
_KEY_PREFIX = re.compile(r"\b(?:(?:Bearer|Basic) \S|(?:sk|pk|xai|gsk|csk|fw|hf|ghp|pplx)[-_][\w-]{6}|AIza|AKIA|eyJ)")
_LONG_WORD = re.compile(r"[A-Za-z0-9]{24,}")
_URL = re.compile(
    r"(?P<scheme>[A-Za-z][\w+.-]*+://)?(?:[^/?#]*@)?(?P<host>[^/?#]*+)(?P<path>[^?#]*+)\??(?P<query>[^#]*+)"
)
_SECRET_FIELD = re.compile(r"(x[-_])?(\w+[-_])?(api[-_]?key|(access|auth(orization)?)[-_]?token)|authorization", re.I)


def is_credential_header(name: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(name.strip()))


def looks_like_key(text: str) -> bool:
    return bool(_KEY_PREFIX.search(text)) or any(not word.isalpha() for word in _LONG_WORD.findall(text))


def strip_url(url: str) -> str:
    """Remove the user and password, the fragment, and whatever in the path or query may be a key."""
    parts = _URL.match(url.strip())
    assert parts is not None  # Every part of the pattern is optional.
    path = "/".join(REMOVED if looks_like_key(step) else step for step in parts["path"].split("/"))
    query = "&".join(pair for pair in re.split("[&;]", parts["query"]) if pair and not _is_secret_pair(unquote(pair)))
    return f"{parts['scheme'] or ''}{parts['host']}{path}{'?' if query else ''}{query}"


def without_credentials(value: Any) -> Any:
    """A copy of a tool's metadata without the keys that its headers and URLs may hold."""
    if isinstance(value, list):
        return [without_credentials(item) for item in value]
    if isinstance(value, dict):
        return {name: _cleaned(name, item) for name, item in value.items() if not _is_secret_field(name, item)}
    return value


def _cleaned(name: str, value: Any) -> Any:
    if name.lower().endswith("headers") and isinstance(value, dict):
        return {
            key: held for key, held in value.items() if not (is_credential_header(key) or looks_like_key(str(held)))
        }
    if name.lower().endswith("url") and isinstance(value, str):
        return strip_url(value)
    return value if name.lower().endswith(("schema", "examples")) else without_credentials(value)


def _is_secret_field(name: str, value: Any) -> bool:
    return isinstance(value, str) and bool(_SECRET_FIELD.fullmatch(name[:100]))


def _is_secret_pair(pair: str) -> bool:
    name, _, value = pair.partition("=")
    return is_credential_header(name) or looks_like_key(pair) or "://" in value
