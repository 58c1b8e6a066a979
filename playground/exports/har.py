"""Exchanges as an HTTP Archive (HAR 1.2), which browser devtools and `read_capture` open."""

import base64
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from http.client import responses
from importlib.metadata import version
from urllib.parse import parse_qsl

from translators.redaction import Redaction, describe_removals
from translators.values import JsonObject

_HTTP_VERSION = "HTTP/1.1"


@dataclass(frozen=True, kw_only=True)
class HarEntry:
    url: str
    started_at: datetime
    request_headers: Mapping[str, str] = field(default_factory=dict)
    request_body: bytes | None = None
    # None if no response came.
    status: int | None = None
    response_headers: Mapping[str, str] = field(default_factory=dict)
    response_body: bytes | None = None
    # Until the response began, and from then until it ended.
    wait_ms: float = 0
    receive_ms: float = 0
    comment: str = ""
    # Each read of the response body: its length, and the milliseconds since sending.
    chunks: Sequence[tuple[int, float | None]] = ()


def write_har(entries: Iterable[HarEntry]) -> bytes:
    creator = {"name": "Toolwire", "version": version("toolwire")}
    log = {"version": "1.2", "creator": creator, "entries": [_entry(entry) for entry in entries]}
    return json.dumps({"log": log}, indent=2).encode() + b"\n"


def _entry(entry: HarEntry) -> JsonObject:
    redaction = Redaction()
    sent = redaction.request_headers(entry.request_headers, entry.request_body or b"")
    url = redaction.url(entry.url, keeps_ids=True)
    request_body = entry.request_body and redaction.body(entry.request_body, "the request body")
    received = redaction.response_headers(entry.response_headers)
    response_body = entry.response_body and redaction.body(entry.response_body, "the response body", is_reply=True)
    request = _message(sent, request_body) | {
        "method": "POST",
        "url": url,
        "queryString": _pairs(parse_qsl(url.partition("?")[2], keep_blank_values=True)),
    }
    if request_body is not None:
        # The format has no encoding field for a request, and custom fields start with an underscore.
        request["postData"] = _content(sent, request_body, "_encoding")
    content: JsonObject = {"size": len(response_body or b""), **_content(received, response_body, "encoding")}
    if entry.chunks and sum(length for length, _ in entry.chunks) == content["size"]:
        content["_chunks"] = list(entry.chunks)
    response = _message(received, response_body) | {
        "status": entry.status or 0,
        "statusText": responses.get(entry.status or 0, ""),
        "redirectURL": "",
        "content": content,
    }
    return {
        "startedDateTime": entry.started_at.isoformat(timespec="milliseconds"),
        "time": entry.wait_ms + entry.receive_ms,
        "request": request,
        "response": response,
        "cache": {},
        "timings": {"send": 0, "wait": entry.wait_ms, "receive": entry.receive_ms},
        "comment": f"{entry.comment} {describe_removals(redaction.removals)}".strip(),
    }


def _message(headers: dict[str, str], body: bytes | None) -> JsonObject:
    return {
        "httpVersion": _HTTP_VERSION,
        "cookies": [],
        "headers": _pairs(headers.items()),
        "headersSize": -1,
        "bodySize": -1 if body is None else len(body),
    }


def _pairs(pairs: Iterable[tuple[str, str]]) -> list[JsonObject]:
    return [{"name": name, "value": value} for name, value in pairs]


def _content(headers: dict[str, str], body: bytes | None, encoding_field: str) -> JsonObject:
    content = {"mimeType": next((value for name, value in headers.items() if name.lower() == "content-type"), "")}
    if body is None:
        return content
    try:
        return content | {"text": body.decode()}
    except UnicodeDecodeError:
        return content | {"text": base64.b64encode(body).decode(), encoding_field: "base64"}
