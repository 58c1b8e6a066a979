import json
from datetime import UTC, datetime

import pytest

from playground.exports.har import HarEntry, write_har
from tests.simulator.exchanges import asking, respond
from translators.captures import read_capture
from translators.registry import DIALECTS
from translators.target import Target

NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("model", ["reasoning", "rate-limit"])
def test_an_exchange_reads_back_with_the_same_bytes(dialect, model):
    response = respond(asking("Weather in Zürich? \u2028😀"), Target(dialect, model=model))
    entry = HarEntry(
        url=str(response.url),
        started_at=NOON,
        request_body=response.request.content,
        status=response.status_code,
        response_headers=response.headers,
        response_body=response.content,
    )
    first, second = read_capture(write_har([entry, entry]))
    assert first == second
    assert (first.request_body, first.response_body) == (entry.request_body, entry.response_body)
    assert (first.url, first.status, first.dialect, first.model) == (entry.url, entry.status, dialect, model)
    assert first.response_headers == dict(response.headers)


def test_no_credential_is_written():
    entry = HarEntry(
        url="https://me:hidden@example.com/v1/responses?key=hidden&alt=sse",
        started_at=NOON,
        request_headers={"Authorization": "Bearer hidden", "X-Title": "Demo"},
        response_headers={"Set-Cookie": "id=hidden"},
        wait_ms=200,
        receive_ms=50,
    )
    har = write_har([entry])
    written = json.loads(har)["log"]["entries"][0]
    assert b"hidden" not in har
    assert written["request"]["url"] == "https://example.com/v1/responses?alt=sse"
    assert written["request"]["headers"] == [{"name": "X-Title", "value": "Demo"}]
    assert (written["startedDateTime"], written["time"]) == ("2026-01-01T12:00:00.000+00:00", 250)


def test_the_comment_lists_what_was_removed():
    entry = HarEntry(
        url="https://example.com/v1/responses",
        started_at=NOON,
        request_headers={"x-bf-vk": "team-blue-4711"},
        request_body=b'{"input": "Hi", "client_secret": "open-sesame"}',
        status=401,
        response_body=b'{"error": "No such key: team-blue-4711"}',
        comment="Pasted.",
    )
    har = write_har([entry])
    assert b"team-blue" not in har
    assert b"sesame" not in har
    assert json.loads(har)["log"]["entries"][0]["comment"] == (
        "Pasted. Removed the header `x-bf-vk` in the request; "
        "the value of `client_secret` in the request body at /client_secret; "
        "a repeat of a credential in the response body."
    )
