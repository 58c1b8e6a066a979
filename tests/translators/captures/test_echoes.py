import json

import pytest

from tests.translators.decoding import wire
from translators.captures import read_capture
from translators.captures.echoes import scrub_stream
from translators.reading.credentials import REMOVED

VENDOR_KEY = "sk-" + "a1B2c3D4" * 5
SECRET = "open-sesame-4711"


def pieces(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


@pytest.mark.parametrize("dialect", wire.DIALECTS)
@pytest.mark.parametrize("size", [1, 5, 38])
@pytest.mark.parametrize("key", [VENDOR_KEY, SECRET])
def test_key_split_over_deltas_is_removed(dialect, size, key):
    calls = [wire.Call(name, "save", pieces(json.dumps({name: key}), size)) for name in "ab"]
    body = b"".join(wire.stream(dialect, pieces(f"Use {key} now.", size), calls))
    reply = wire.decode(dialect, scrub_stream(body, [SECRET.encode()]))
    assert (reply.text, wire.codes(reply)) == (f"Use {REMOVED} now.", [])
    assert [call.arguments for call in reply.tool_calls] == [{"a": REMOVED}, {"b": REMOVED}]


def test_pasted_stream_is_scrubbed_and_says_so():
    [capture] = read_capture(b"".join(wire.stream("openai-chat", pieces(VENDOR_KEY, 9))))
    assert wire.decode("openai-chat", capture.response_body).text == REMOVED
    assert any("response body" in note for note in capture.notes)


@pytest.mark.parametrize("dialect", wire.DIALECTS)
def test_stream_without_a_key_keeps_every_byte(dialect):
    body = b"".join(wire.stream(dialect, pieces("A task-" + "a1B2c3D4" * 5, 4)))
    assert scrub_stream(body, [SECRET.encode()]) == body
