"""What every dialect's decoder promises."""

import random
from itertools import pairwise

import pytest

from tests.translators.decoding.wire import (
    DIALECTS,
    FRAGMENTING_DIALECTS,
    Call,
    aws_event,
    calls_of,
    codes,
    decode,
    dump,
    run,
    sse,
    stream,
)
from translators.aliases import tool_aliases
from translators.decoding import Decoder
from translators.decoding.detect import detect_reply_dialect
from translators.errors import InputError
from translators.events import ArgumentsDelta, CallEnded, Found, TextDelta
from translators.target import Target
from translators.tool import Tool

ADD = Tool(name="add", parameters={"type": "object", "properties": {"a": {"type": "integer"}}})
CALLS = [Call("one", "add", ['{"a"', ":1", "2}"]), Call("two", "add", ['{"s":', '"é😀\u2028"}'])]
BOTH = [("one", "add", {"a": 12}), ("two", "add", {"s": "é😀\u2028"})]
LEAK = '<xai:function_call name="add"><xai:parameter name="a">7</xai:parameter></xai:function_call>'

every_dialect = pytest.mark.parametrize("dialect", DIALECTS)
with_fragments = pytest.mark.parametrize("dialect", FRAGMENTING_DIALECTS)


def framed(dialect, payload, name="novelty"):
    if dialect == "bedrock-converse":
        return aws_event(name, payload)
    return dump(payload) + b"\n" if dialect == "ollama" else sse(payload)


def one_call(dialect, *fragments, **settings):
    return decode(dialect, stream(dialect, calls=[Call("one", "add", list(fragments))], **settings))


@every_dialect
def test_text_and_interleaved_calls(dialect):
    decoder, events = run(dialect, stream(dialect, ["Hel", "lo"], CALLS), tools=[ADD])
    reply = decoder.reply
    assert (reply.text, calls_of(reply), reply.stop_reason, reply.findings) == ("Hello", BOTH, "tool_calls", ())
    assert (reply.usage.input_tokens, reply.usage.output_tokens, reply.issuer.dialect) == (3, 5, dialect)
    assert [event.text for event in events if isinstance(event, TextDelta)] == ["Hel", "lo"]
    for ended in (event for event in events if isinstance(event, CallEnded)):
        fragments = [event.text for event in events if isinstance(event, ArgumentsDelta) and event.part == ended.part]
        assert "".join(fragments) == ended.call.arguments_text


@every_dialect
def test_dialect_is_detected_and_a_wrong_choice_is_named(dialect):
    body = b"".join(stream(dialect, ["Hi"], CALLS))
    assert detect_reply_dialect(body) == dialect
    for other in set(DIALECTS) - {dialect}:
        [finding] = [finding for finding in decode(other, body).findings if finding.severity == "error"]
        assert (finding.blame, finding.hint) == ("request", f"Choose the {dialect} dialect.")


@every_dialect
def test_any_chunking_gives_the_same_frames_and_events(dialect):
    body, chance = b"".join(stream(dialect, ["Hi ", LEAK[:9], LEAK[9:]], CALLS)), random.Random(1)
    decoder, events = run(dialect, body)
    for count in (1, 5, 50, len(body) - 1):
        cuts = [0, *sorted(chance.sample(range(1, len(body)), count)), len(body)]
        split, split_events = run(dialect, [body[start:end] for start, end in pairwise(cuts)])
        assert (split.reply, split.frames, split_events) == (decoder.reply, decoder.frames, events)


@every_dialect
def test_cut_at_any_byte_is_named_and_invents_nothing(dialect):
    frames = stream(dialect, ["Hi"], CALLS[:1])
    body = b"".join(frames)
    for end in range(len(body)):
        reply = decode(dialect, body[:end])
        assert [call.arguments for call in reply.tool_calls] in ([], [None], [{"a": 12}])
        if end <= len(body) - len(frames[-1]):
            assert {"stream-cut", "provider-error"} & set(codes(reply))


@every_dialect
def test_corruption_at_any_byte_never_raises(dialect):
    body, chance = b"".join(stream(dialect, ["Hi"], CALLS[:1])), random.Random(2)
    for at in range(len(body)):
        damaged = body[:at] + bytes([chance.choice(b'\x00\xff\n\r"\\{}[]:,0x')]) + body[at + 1 :]
        assert decode(dialect, damaged).issuer.dialect == dialect


@every_dialect
def test_unknown_and_unreadable_frames_are_skipped_and_named(dialect):
    first, *rest = stream(dialect, ["Hi"], CALLS)
    odd = [framed(dialect, {"type": "novelty"}), framed(dialect, '{"a":}'), framed(dialect, {"type": "ping"})]
    reply = decode(dialect, [first, *odd, *rest])
    assert calls_of(reply) == BOTH
    assert [(finding.code, finding.frame) for finding in reply.findings] == [
        ("unknown-event", 1),
        ("unreadable-frame", 2),
    ]


@every_dialect
def test_error_mid_stream_keeps_what_came_before(dialect):
    error = framed(dialect, {"error": {"message": "Gone"}})
    reply = decode(dialect, [*stream(dialect, ["Hi"], CALLS)[:-1], error])
    assert (reply.text, calls_of(reply), reply.error.message, reply.stop_reason) == ("Hi", BOTH, "Gone", "error")
    assert set(codes(reply)) - {"call-voided", "call-unfinished"} == {"provider-error"}
    assert {finding.call_id for finding in reply.findings} == {None, "call_1", "call_2"}


@every_dialect
def test_token_limit_voids_calls_that_looked_finished(dialect):
    reply = decode(dialect, stream(dialect, calls=CALLS, is_limited=True))
    assert (reply.stop_reason, reply.findings[0].code, reply.findings[0].blame) == ("length", "truncated", "request")
    assert ("call-voided", "call_1") in [(finding.code, finding.call_id) for finding in reply.findings]


@every_dialect
def test_findings_about_a_call_come_before_its_end(dialect):
    calls = [Call("same", "add", ['{"a":"x"}']), Call("same", "ad", ['{"a":1}'])]
    events = run(dialect, stream(dialect, calls=calls), tools=[ADD])[1]
    order = [
        (event.finding.code, event.finding.call_id) if isinstance(event, Found) else ("end", event.call.id)
        for event in events
        if isinstance(event, Found | CallEnded)
    ]
    first = [("schema-violation", "call_1"), ("end", "call_1")]
    assert order == [*first, ("duplicate-id", "call_2"), ("unknown-tool", "call_2"), ("end", "call_2")]


@every_dialect
def test_alias_is_mapped_back(dialect):
    tool = Tool(name="1 files/read")
    sent = tool_aliases([tool], Target(dialect)).get(tool.name, tool.name)
    reply = decode(dialect, stream(dialect, calls=[Call("one", sent, [])]), tools=[tool])
    assert (calls_of(reply), reply.findings) == ([("one", tool.name, {})], ())


@every_dialect
def test_leaked_call_is_recovered_or_only_named(dialect):
    frames = stream(dialect, ["Adding.", *(LEAK[start : start + 4] for start in range(0, len(LEAK), 4))])
    reply, kept = (decode(dialect, frames, tools=[ADD], recover_leaked_calls=choice) for choice in (True, False))
    assert (reply.text, calls_of(reply), reply.stop_reason) == ("Adding.", [(None, "add", {"a": 7})], "tool_calls")
    assert (reply.tool_calls[0].recovered_from, codes(reply)) == ("xAI", ["leaked-call"])
    assert (kept.text, kept.tool_calls, codes(kept)) == ("Adding." + LEAK, [], ["leaked-call"])


@every_dialect
def test_surrogate_halves_are_joined_or_replaced(dialect):
    joined, lone = (decode(dialect, stream(dialect, texts)) for texts in (["a\ud83d", "\ude00"], ["\ude00a\ud83d"]))
    assert (joined.text, codes(joined)) == ("a😀", [])
    assert (lone.text, codes(lone)) == ("\ufffda\ufffd", ["value-replaced"])


@every_dialect
@pytest.mark.parametrize(
    ("text", "code", "arguments"),
    [
        ('{"a":NaN}', "malformed-arguments", None),
        ('{"a":1e999}', "malformed-arguments", None),
        ("[1]", "malformed-arguments", None),
        ('{"a":' + "[" * 64 + "]" * 64 + "}", "malformed-arguments", None),
        ('{"a":"\\ud83d"}', "value-replaced", {"a": "\ufffd"}),
        ('"{\\"a\\":1}"', "irregular-stream", {"a": 1}),
    ],
    ids=["nan", "infinite", "array", "deep", "surrogate", "encoded-twice"],
)
def test_arguments_that_cannot_be_kept_as_sent(dialect, text, code, arguments):
    reply = one_call(dialect, text)
    assert (reply.tool_calls[0].arguments, set(codes(reply))) == (arguments, {code})


@with_fragments
@pytest.mark.parametrize(
    "fragments",
    [
        ['{"a"', '{"a":1', '{"a":1}'],
        ['{"a"', ":1}", '{"a":1}'],
        ['{"a"', ":1}", '{"a": 1}'],
        ["{}", '{"a"', ":1}"],
        ["{}", '{"a"', '{"a":1}'],
        ['{"a":1}', "{}"],
        ['{}{"a":1}'],
    ],
    ids=" ".join,
)
def test_fragments_with_one_reading_are_mended(dialect, fragments):
    reply = one_call(dialect, *fragments)
    assert (reply.tool_calls[0].arguments, set(codes(reply))) == ({"a": 1}, {"irregular-stream"})


@with_fragments
@pytest.mark.parametrize(
    ("fragments", "words"),
    [
        (['{"a":1}', '{"a":true}'], "2 JSON objects back to back"),
        (['{"a":\n1,}'], "line 2, column"),
        (["{'a': 1}"], "Python's syntax"),
        (["```json\n{}\n```"], "code fence"),
        (['{"a":'], "where the text ends"),
        (['{"a":1} 2'], "extra data"),
        (["[" * 5000], "levels deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_broken_json_is_kept_and_explained(dialect, fragments, words):
    reply = one_call(dialect, *fragments)
    [call], [finding] = reply.tool_calls, reply.findings
    assert (call.arguments, call.arguments_text, finding.code) == (None, "".join(fragments), "malformed-arguments")
    assert words in finding.message


@with_fragments
@pytest.mark.parametrize("fragments", [[], ['{"a":']])
def test_token_limit_is_blamed_for_an_unfinished_call(dialect, fragments):
    reply = one_call(dialect, *fragments, is_limited=True)
    assert (reply.tool_calls[0].arguments, codes(reply)) == (None, ["truncated", "call-unfinished"])


@with_fragments
def test_repeated_key_is_named(dialect):
    reply = one_call(dialect, '{"a":1,"a":2}')
    assert (reply.tool_calls[0].arguments, codes(reply)) == ({"a": 2}, ["duplicate-key"])


@every_dialect
def test_reply_with_nothing_in_it_is_named(dialect):
    assert codes(decode(dialect, stream(dialect))) == ["empty-reply"]


@every_dialect
def test_reply_past_the_limit_is_kept_up_to_it(dialect, monkeypatch):
    frames = stream(dialect, ["kept", "lost"])
    limit = b"".join(frames).index(b"lost")
    monkeypatch.setattr("translators.decoding.decoder.MAX_REPLY_BYTES", limit)
    decoder = Decoder(Target(dialect))
    for frame in frames:
        decoder.feed(frame)
    decoder.close()
    assert (decoder.reply.text, codes(decoder.reply)) == ("kept", ["reply-too-large"])
    assert (decoder.feed(frames[0]), decoder.close()) == ([], [])


def test_reply_can_be_read_mid_stream():
    decoder = Decoder(Target("openai-chat"))
    decoder.feed(b"".join(stream("openai-chat", calls=CALLS[:1])[:-1]))
    [call] = decoder.reply.tool_calls
    assert (call.arguments_text, call.arguments) == ('{"a":12}', None)


def test_unknown_dialect_is_refused():
    with pytest.raises(InputError, match="openai-chat"):
        Decoder(Target("chat"))


def test_bug_in_a_reader_loses_only_its_frame(monkeypatch):
    monkeypatch.setattr("translators.reply_codec.call_router.CallRouter.read_deltas", lambda *_: 1 / 0)
    decoder = Decoder(Target("openai-chat"))
    decoder.feed(b"".join(stream("openai-chat", ["Hi"], CALLS)))
    assert (decoder.reply.text, codes(decoder.reply)) == ("Hi", ["decoder-failed"])
