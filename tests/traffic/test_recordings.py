"""Recordings that are made of a HAR, and the bound on their size."""

import json
import re
from urllib.parse import urljoin

import pytest

from playground.runs.models import Exchange, Run
from playground.sessions.models import Session
from playground.storage.models import Piece
from playground.traffic import archives, trimming
from playground.traffic.models import Summary
from tests.captures.test_captures import submit
from tests.support.files import png
from tests.support.provider import chat_call
from tests.taps.tapped import called, chat, words_in
from translators import Media

pytestmark = pytest.mark.django_db


def agent_har(turns, result=lambda turn: "Sunny"):
    messages, entries = ["Hi"], [{"request": {"method": "GET", "url": "https://example.invalid/"}}]
    for turn in range(turns):
        arguments = json.dumps({"turn": turn})
        reply = b"".join(chat_call("get_weather", arguments)).decode().replace("call_a", f"call_{turn}")
        request = {"method": "POST", "url": "https://api.openai.com/v1/chat/completions"}
        entries.append(
            {
                "startedDateTime": f"2026-01-01T10:{turn // 60:02}:{turn % 60:02}Z",
                "time": 1500,
                "request": request | {"postData": {"text": json.dumps(chat(*messages))}},
                "response": {"status": 200, "content": {"text": reply}},
            }
        )
        call, answer = called(arguments, f"call_{turn}")
        messages = [*messages, call, answer | {"content": result(turn)}]
    return json.dumps({"log": {"entries": entries}}).encode()


def open_har(client, har):
    return submit(client, har)["HX-Redirect"]


def turns_in(page):
    return [int(number) for number in re.findall(r'aria-label="Inspect turn (\d+)"', page)]


@pytest.mark.parametrize("padding", [0, 3_000_000], ids=["small", "streamed"])
def test_a_whole_har_opens_as_one_conversation(client, padding):
    page = client.get(open_har(client, agent_har(4) + b" " * padding)).text
    words = words_in(page)
    assert (turns_in(page), "4 calls in 1 conversation" in words, "1.50 s" in words) == ([1, 2, 3, 4], True, True)
    assert ("4 of the HAR's 5 entries were read" in words, "Next problem" in words) == (True, False)
    assert Exchange.objects.earliest("id").started_at.isoformat() == "2026-01-01T10:00:00+00:00"


def test_an_image_in_a_recorded_result_is_shown_in_its_turn(client):
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{Media.of(png()).data}"}}
    address = open_har(client, agent_har(2, lambda turn: [{"type": "text", "text": "Sunny"}, image]))
    (source,) = re.findall(r'<img\s+src="(turns/[^"]*)"', client.get(f"{address}?run=1").text)
    assert client.get(urljoin(address, source)).content == png()


def test_a_har_that_is_refused_leaves_nothing(client, monkeypatch):
    monkeypatch.setattr(archives, "MAX_RECORDED_EXCHANGES", 2)
    for padding in (0, 3_000_000):
        assert "more than the limit of 2 calls" in submit(client, agent_har(3) + b" " * padding).text
    assert not Session.objects.exists()


def test_a_long_conversation_is_paged_both_ways(client):
    address = open_har(client, agent_har(60))
    page, seen = client.get(f"{address}?run=1").text, []
    for label in ("Earlier", "Earlier", "Later", "Later"):
        seen.append(turns_in(page))
        page = client.get(address + re.search(rf'href="([^"]*)">{label} calls', page)[1].replace("&amp;", "&")).text
    assert [(each[0], each[-1]) for each in (*seen, turns_in(page))] == [
        (36, 60),
        (11, 35),
        (1, 10),
        (11, 35),
        (36, 60),
    ]


def test_past_its_limit_a_recording_drops_its_oldest_calls_and_their_bytes(client, monkeypatch):
    address = open_har(client, agent_har(12, lambda turn: f"Result {turn} " * 300))
    session, pieces = Session.objects.get(), Piece.objects.count()
    newest = [each.request_body for each in Exchange.objects.order_by("id")][-9:]
    monkeypatch.setattr(trimming, "MAX_RECORDED_EXCHANGES", 10)
    trimming.keep_within_limit(session.id, room=0)
    assert turns_in(client.get(address).text) == list(range(4, 13))
    assert [each.request_body for each in Exchange.objects.order_by("id")] == newest
    assert 0 < Piece.objects.count() < pieces
    trimming.trim(session.id, 0)
    assert [model.objects.count() for model in (Piece, Exchange, Run, Summary)] == [0, 0, 0, 0]
