"""The model calls in an HTTP Archive, which browsers and proxies export."""

import base64
import re
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import unquote

from translators.captures.capture import Capture, join_headers
from translators.errors import InputError
from translators.values import JsonObject

T = TypeVar("T")
_KIND_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "text"}


def is_har(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("log"), dict)


def read_har(document: JsonObject) -> tuple[list[Capture], list[InputError], int]:
    """Return the POST entries, the faults of those that cannot be read, and the number of all entries."""
    entries = _member(document["log"], "entries", list, "/log")
    captures, faults = [], []
    for index, entry in enumerate(entries):
        try:
            if capture := _read_entry(entry, f"/log/entries/{index}"):
                captures.append(capture)
        except InputError as fault:
            faults.append(fault)
    return captures, faults, len(entries)


def _read_entry(entry: Any, pointer: str) -> Capture | None:
    request, response = _member(entry, "request", dict, pointer), _member(entry, "response", dict, pointer)
    sent, received = f"{pointer}/request", f"{pointer}/response"
    if _member(request, "method", str, sent).strip().upper() not in ("POST", ""):
        return None
    capture = Capture(
        url=_member(request, "url", str, sent),
        request_headers=_headers(request, sent, "cookie"),
        request_body=_body(_member(request, "postData", dict, sent), f"{sent}/postData"),
        status=_status(response),
        response_headers=_headers(response, received, "set-cookie"),
        response_body=_body(_member(response, "content", dict, received), f"{received}/content"),
    )
    if capture.response_body is None:
        note = "The HAR holds no response body here. Browsers often leave out streams: export it with content."
        return replace(capture, notes=(note,))
    return capture


def _status(response: JsonObject) -> int | None:
    """Browsers write 0 for a request that got no response, and some exporters write the number as text."""
    digits = re.fullmatch(r"([1-5][0-9]{2})(\.0)?", str(response.get("status")).strip())
    return int(digits[1]) if digits else None


def _headers(message: JsonObject, pointer: str, cookie_header: str) -> dict[str, str]:
    # Cookies become a header, so that they are dropped and redacted like one.
    cookies = [(cookie_header, f"{name}={unquote(value)}") for name, value in _pairs(message, "cookies", pointer)]
    return join_headers(cookies) | join_headers(_pairs(message, "headers", pointer))


def _pairs(message: JsonObject, key: str, pointer: str) -> list[tuple[str, str]]:
    return [
        (_member(pair, "name", str, f"{pointer}/{key}/{index}"), str(pair.get("value", "")))
        for index, pair in enumerate(_member(message, key, list, pointer))
    ]


def _body(content: JsonObject, pointer: str) -> bytes | None:
    text = _member(content, "text", str, pointer)
    if not text:
        return b"" if content.get("text") == "" and content.get("size") == 0 else None
    if "base64" not in (content.get("encoding"), content.get("_encoding")):
        return text.encode("utf-8", "backslashreplace")
    try:
        return base64.b64decode("".join(text.split()) + "==")
    except ValueError as error:
        raise InputError("This body is marked as base64, but it is not.", pointer=f"{pointer}/text") from error


def _member(holder: Any, key: str, kind: type[T], pointer: str) -> T:
    """Exporters leave out much that the format requires, so an absent member is an empty one."""
    if not isinstance(holder, dict):
        raise InputError("A HAR has an object here.", pointer=pointer)
    value = holder.get(key)
    if value is not None and not isinstance(value, kind):
        raise InputError(f"A HAR has {_KIND_NAMES[kind]} here.", pointer=f"{pointer}/{key}")
    return kind() if value is None else value
