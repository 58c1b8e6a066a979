import json

import pytest

from tests.support.provider import chat_frame
from tests.translators.decoding import wire
from tests.translators.redaction.samples import NOISE, pieces
from translators.redaction import StreamRedactor, redact_text

KEY = "sk-proj-" + NOISE
MASK = "*" * len(KEY)


def passed(chunks, key=KEY):
    redactor = StreamRedactor([key])
    return b"".join([*map(redactor.feed, chunks), redactor.close()])


def assert_masked(text, key=KEY):
    """Up to three characters have gone by before they can be told from ordinary text."""
    assert text in {key[:shown] + "*" * (len(key) - shown) for shown in range(4)}


@pytest.mark.parametrize("dialect", wire.DIALECTS)
@pytest.mark.parametrize("delta_size", [1, 5, 13])
@pytest.mark.parametrize("chunk_size", [None, 1, 7, 100_000])
@pytest.mark.parametrize("key", [KEY, "gw/9+x=Q7"])
def test_a_key_is_masked_wherever_deltas_and_chunks_split_it(dialect, delta_size, chunk_size, key):
    calls = [wire.Call(name, "save", pieces(json.dumps({name: key}), delta_size)) for name in "ab"]
    frames = wire.stream(dialect, pieces(f"Use {key} now.", delta_size), calls)
    body = passed(pieces(b"".join(frames), chunk_size) if chunk_size else frames, key)
    reply = wire.decode(dialect, body)
    assert len(body) == sum(map(len, frames))
    # Responses repeats each finished text, and three echoes may each have shown a different opening.
    assert set(wire.codes(reply)) <= ({"irregular-stream"} if dialect == "openai-responses" else set())
    for text in (reply.text[4:-5], reply.tool_calls[0].arguments["a"], reply.tool_calls[1].arguments["b"]):
        assert_masked(text, key)


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content", "thinking", "refusal"])
def test_reasoning_is_masked_too(field):
    body = passed(chat_frame({field: piece}) for piece in pieces(KEY, 5))
    assert body == b"".join(chat_frame({field: piece}) for piece in pieces(MASK, 5))


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_an_escaped_key_leaves_arguments_that_parse(size):
    key = "ab/cd+" + NOISE
    arguments = json.dumps({"a": key}).replace("/", "\\/").replace("+", "\\u002b")
    body = passed(wire.stream("openai-chat", calls=[wire.Call("c", "save", pieces(arguments, size))]), key)
    assert wire.decode("openai-chat", body).tool_calls[0].arguments["a"].rstrip("*") in ("", "a", "ab", "ab/")


@pytest.mark.parametrize("dialect", wire.DIALECTS)
def test_a_stream_without_a_key_passes_chunk_for_chunk(dialect):
    call = wire.Call("c", "save", pieces(json.dumps({"text": 'It\'s "sk" or\tsk-'}), 3))
    frames = wire.stream(dialect, pieces("Ask for risks, sk-x and tasks", 2), [call])
    for chunks in (frames, pieces(b"".join(frames), 11)):
        redactor = StreamRedactor([KEY])
        assert [redactor.feed(chunk) for chunk in chunks] == chunks
        assert (redactor.close(), redactor.has_masked) == (b"", False)


def test_what_only_began_like_a_key_waits_for_one_delta():
    redactor, first, second = StreamRedactor([KEY]), chat_frame({"content": "a proj"}), chat_frame({"content": "ect"})
    assert [redactor.feed(first), redactor.feed(second)] == [b"", first + second]


def test_a_text_that_never_goes_on_does_not_hold_up_the_rest():
    redactor = StreamRedactor([KEY])
    frames = [chat_frame({"reasoning": "a proj"}), *[chat_frame({"content": "a"})] * 20]
    assert b"".join(map(redactor.feed, frames)) == b"".join(frames)


def test_a_damaged_binary_frame_stays_damaged():
    frame = wire.aws_event("contentBlockDelta", {"contentBlockIndex": 0, "delta": {"text": KEY}})
    body = passed([frame[:-1] + bytes([frame[-1] ^ 1]), frame])
    assert [bool(frame.damage) for frame in wire.run("bedrock-converse", body)[0].frames] == [True, False]
    assert NOISE.encode() not in body


@pytest.mark.parametrize("size", [1, 5, 1000])
def test_a_key_is_masked_outside_json(size):
    page = f"<p>Bad key {KEY}</p>".encode()
    assert_masked(passed(pieces(page, size)).decode()[11:-4])


def test_a_part_of_a_key_is_masked():
    assert redact_text(f'"{KEY[:18]}" "{KEY[-12:]}" {KEY[-4:]}', [KEY]) == f'"{"*" * 18}" "{"*" * 12}" {KEY[-4:]}'


def test_a_placeholder_key_is_left_alone():
    assert redact_text("served by ollama", ["ollama"]) == "served by ollama"


@pytest.mark.parametrize("dialect", wire.DIALECTS)
@pytest.mark.parametrize("before", range(5))
def test_a_mask_does_not_make_the_provider_look_at_fault(dialect, before):
    reply = wire.decode(dialect, passed(wire.stream(dialect, pieces(f"{' ' * before}{KEY}.", 5))))
    assert wire.codes(reply) == []
    assert_masked(reply.text[before:-1])
