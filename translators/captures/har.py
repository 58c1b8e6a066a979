"""One entry of an HTTP Archive, which browsers and proxies export."""

import base64
import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, TypeVar
from urllib.parse import unquote

from translators.captures.capture import Capture, join_headers
from translators.errors import InputError
from translators.untyped import as_list, as_object, as_string
from translators.values import JsonObject

T = TypeVar("T")
_KIND_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "text"}
_LIKELY_YEARS = range(1970, 3000)
_LARGEST_AMOUNT = 1e11


def is_har(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("log"), dict)


def entries_of(document: JsonObject) -> list[Any]:
    return _member(document["log"], "entries", list, "/log")


def read_entry(entry: Any, pointer: str) -> Capture | None:
    """None for what is not a POST."""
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
        started_at=_moment(entry.get("startedDateTime")),
        wait_ms=_wait_ms(as_object(entry.get("timings"))),
        duration_ms=_amount(entry.get("time")),
    )
    if capture.response_body is None:
        note = "The HAR holds no response body here. Browsers often leave out streams: export it with content."
        return replace(capture, notes=(note,))
    return replace(capture, chunks=_chunks(response["content"].get("_chunks"), len(capture.response_body)))


def _moment(written: Any) -> datetime | None:
    """In UTC, which a time with no zone is taken to be in."""
    try:
        moment = datetime.fromisoformat(as_string(written).strip())
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return moment if moment.year in _LIKELY_YEARS else None


def _amount(written: Any) -> float | None:
    """The format has -1 for a time or a size that is not known."""
    with suppress(TypeError, ValueError, OverflowError):
        if 0 <= (number := float(written)) <= _LARGEST_AMOUNT:
            return number
    return None


def _wait_ms(timings: JsonObject) -> float | None:
    if _amount(timings.get("wait")) is None:
        return None
    # `connect` includes `ssl`.
    return sum(_amount(timings.get(phase)) or 0 for phase in ("blocked", "dns", "connect", "send", "wait"))


def _chunks(written: Any, size: int) -> tuple[tuple[int, float | None], ...]:
    """Toolwire's own field. It no longer holds if the body was edited."""
    pairs = (pair for pair in map(as_list, as_list(written)) if len(pair) == 2)
    chunks = tuple((int(_amount(length) or 0), _amount(at_ms)) for length, at_ms in pairs)
    return chunks if sum(length for length, _ in chunks) == size else ()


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
        raise InputError("A HAR file must have an object here.", pointer=pointer)
    value = holder.get(key)
    if value is not None and not isinstance(value, kind):
        raise InputError(f"A HAR file must have {_KIND_NAMES[kind]} here.", pointer=f"{pointer}/{key}")
    return kind() if value is None else value
