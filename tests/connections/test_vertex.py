"""Vertex AI as a connection with a token in a header, beside Google's own client. Both ask a loopback server."""

import json

import pytest
from google import genai
from google.oauth2.credentials import Credentials

from tests.support.sessions import lane_at, make_session

TOKEN, MODEL = "ya29.synthetic-token", "gemini-3.8-flash"
ANSWER = b'data: {"candidates": [{"content": {"parts": [{"text": "Hi"}]}, "finishReason": "STOP"}]}\n\n'


@pytest.mark.parametrize("host", ["google", "custom"])
def test_the_address_and_the_token_are_those_of_the_official_client(run, provider, host, monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", "a-key-that-must-stay-home")
    provider.answer(ANSWER)
    base_url = f"{provider.url}/projects/p/locations/europe-west4/publishers/google"
    headers = {"authorization": f"Bearer {TOKEN}"}
    (exchange,) = run(make_session([lane_at(base_url, provider=host, headers=headers, dialect="gemini", model=MODEL)]))
    options = {"base_url": provider.url.removesuffix("/v1"), "api_version": "v1"}
    place = {"project": "p", "location": "europe-west4"}
    with genai.Client(vertexai=True, credentials=Credentials(TOKEN), http_options=options, **place) as client:
        body = json.loads(provider.received[0].body)
        list(client.models.generate_content_stream(model=MODEL, contents=body["contents"]))
    ours, theirs = provider.received
    assert (ours.path, ours.headers["authorization"]) == (theirs.path, theirs.headers["authorization"])
    assert body["contents"] == json.loads(theirs.body)["contents"]
    assert "x-goog-api-key" not in ours.headers
    assert (exchange.reply.text, exchange.request_headers["authorization"]) == ("Hi", "[hidden]")
