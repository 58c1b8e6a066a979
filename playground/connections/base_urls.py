"""What a base URL must be like, for a connection, a tap or an MCP server."""

import re
from urllib.parse import parse_qsl, urlsplit

import httpx

from translators.redaction import redact_url

MAX_URL_LENGTH = 500


def is_http_url(url: str) -> bool:
    try:
        parts = httpx.URL(url)
        return bool(parts.scheme in {"http", "https"} and parts.host and urlsplit(url).port != 0 and " " not in url)
    except (httpx.InvalidURL, ValueError):
        return False


def fault_in_base_url(url: str, *, place_for_key: str, example: str = "http://localhost:8080/v1") -> str:
    """A sentence, or nothing."""
    if placeholder := re.search(r"\{\w+\}", url):
        return f"Enter {url} with your own value in place of {placeholder[0]}."
    if not is_http_url(url) or len(url) > MAX_URL_LENGTH:
        return f"Enter an http:// or https:// address, such as {example}."
    if httpx.URL(url).userinfo or parse_qsl(urlsplit(redact_url(url)).query) != parse_qsl(urlsplit(url).query):
        return f"The address is shown on pages, so put its credential in {place_for_key}."
    return ""
