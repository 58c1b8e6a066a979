"""A synthetic unstreamed body that arrived whole is never called a cut stream."""

import json

import pytest

from tests.translators.decoding.wire import dump, sse
from translators import Decoder, Target

CALL = {"candidates": [{"content": {"parts": [{"functionCall": {"name": "add", "args": {"a": 1}}}]}}]}
SPELLINGS = {
    "one line": dump,
    "pretty": lambda body: json.dumps(body, indent=2).encode() + b"\r\n",
    "marked": lambda body: json.dumps(body).encode("utf-8-sig"),
    "UTF-16": lambda body: json.dumps(body).encode("utf-16"),
}
every_spelling = pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)


def decode(dialect, data):
    decoder = Decoder(Target(dialect))
    for byte in data:
        decoder.feed(bytes([byte]))
    decoder.close()
    return decoder.reply


@every_spelling
@pytest.mark.parametrize(
    ("dialect", "body"),
    [
        ("openai-chat", {"object": "chat.completion", "choices": []}),
        ("openai-chat", {"choices": None, "usage": {"prompt_tokens": 3}}),
        ("openai-chat", {"choices": [{"message": None, "finish_reason": None}]}),
        ("gemini", {"candidates": []}),
        ("gemini", {"usageMetadata": {"promptTokenCount": 3}}),
    ],
)
def test_a_body_with_no_answer_is_the_providers_failure(dialect, body, spell):
    (finding,) = decode(dialect, spell(body)).findings
    assert (finding.code, finding.blame) == ("provider-error", "provider")
    assert "The response is complete" in finding.message


@every_spelling
def test_a_gemini_body_with_no_finish_reason_keeps_its_call(spell):
    reply = decode("gemini", spell(CALL))
    assert (reply.stop_reason, reply.tool_calls[0].arguments) == ("tool_calls", {"a": 1})
    assert [finding.code for finding in reply.findings] == ["irregular-stream"]


@pytest.mark.parametrize(
    ("dialect", "data"),
    [
        ("gemini", sse(CALL)),
        ("gemini", b"[" + dump(CALL)),
        ("gemini", dump(CALL) + b"\n" + dump(CALL)),
        ("gemini", dump(CALL)[:-3]),
        ("openai-chat", sse({"choices": []})),
        ("openai-chat", dump({"choices": [{"delta": {"content": "Hi"}}]})),
    ],
)
def test_the_start_of_a_stream_is_still_cut(dialect, data):
    assert "stream-cut" in [finding.code for finding in decode(dialect, data).findings]
