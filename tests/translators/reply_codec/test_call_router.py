import pytest

from tests.translators.decoding.wire import call_chunk, calls_of, chunk, codes, decode, run, sse
from translators.tool import Tool

ONE, TWO = '{"a":1}', '{"a":2}'
A1, B2 = ("a", "add", {"a": 1}), ("b", "add", {"a": 2})
FINISH = chunk({}, "tool_calls")
# Each delta is its index, id, name and arguments.
STREAMS = {
    "second head reuses the index, its tail does not": (
        [(0, "a", "add", ONE), (0, "b", "add", ""), (1, None, None, TWO)],
        [A1, B2],
    ),
    "one index, interleaved by id": (
        [(0, "a", "add", '{"a"'), (0, "b", "add", '{"a"'), (0, "a", None, ":1}"), (0, "b", None, ":2}")],
        [A1, B2],
    ),
    "one index and no ids": (
        [(0, "", "add", ONE), (0, "", "add", TWO)],
        [(None, "add", {"a": 1}), (None, "add", {"a": 2})],
    ),
    "one index and one id, two names": ([(0, "a", "add", ONE), (0, "a", "sub", "")], [A1, ("a", "sub", {})]),
    "one index, id and name, two objects": ([(0, "a", "add", ONE), (0, "a", "add", TWO)], [A1, ("a", "add", {"a": 2})]),
    "two tools without arguments": (
        [(0, "", "add", ""), (0, "", "sub", "")],
        [(None, "add", {}), (None, "sub", {})],
    ),
    "index counts deltas": ([(0, "a", "add", ""), (1, None, None, '{"a"'), (2, None, None, ":1}")], [A1]),
    "no index, fragments follow their head": (
        [(None, "a", "add", '{"a"'), (None, None, None, ":1}"), (None, "b", "add", ""), (None, None, None, TWO)],
        [A1, B2],
    ),
    "negative index": ([(-1, "a", "add", '{"a"'), (-1, None, None, ":1}")], [A1]),
    "index as a string": ([("0", "a", "add", '{"a"'), ("0", None, None, ":1}")], [A1]),
    "new id and the name on every delta": ([(0, "a", "add", '{"a"'), (0, "b", "add", ":1}")], [A1]),
    "whole call sent twice": ([(0, "a", "add", ONE), (0, "a", "add", ONE)], [A1]),
    "cumulative name": ([(0, "a", "ad", ""), (0, None, "add", ONE)], [A1]),
}


@pytest.mark.parametrize(("deltas", "calls"), STREAMS.values(), ids=STREAMS)
def test_irregular_deltas_reach_their_call(deltas, calls):
    body = sse(*(call_chunk(*delta) for delta in deltas), FINISH)
    reply = decode("openai-chat", body, tools=[Tool(name="add"), Tool(name="sub")])
    assert (calls_of(reply), set(codes(reply)) - {"duplicate-id"}) == (calls, {"irregular-stream"})


def test_name_and_id_may_come_after_the_arguments():
    reply = decode("openai-chat", sse(call_chunk(0, arguments=ONE), call_chunk(0, "a", "add"), call_chunk(1), FINISH))
    assert (calls_of(reply), reply.findings) == ([A1], ())


def test_reused_index_points_at_the_frame_that_reused_it():
    body = b": hello\n\n" + sse(
        call_chunk(0, "a", "add", ONE), call_chunk(0, "b", "add", ""), call_chunk(0, None, None, TWO)
    )
    decoder = run("openai-chat", body + sse(FINISH))[0]
    [finding] = decoder.reply.findings
    assert (finding.frame, finding.call_id) == (2, "call_2")
    assert b'"id":"b"' in decoder.frames[finding.frame].data


def test_merged_calls_point_at_the_second_object():
    body = sse(call_chunk(0, "a", "add", ONE), call_chunk(0, arguments=TWO), FINISH)
    [finding] = decode("openai-chat", body).findings
    assert (finding.code, finding.frame, finding.blame) == ("malformed-arguments", 1, "provider")


def test_arguments_after_an_early_finish_reason_are_kept():
    head = call_chunk(0, "a", "add", "")
    reply = decode("openai-chat", sse(head, FINISH, call_chunk(0, arguments=ONE), FINISH, "[DONE]"))
    assert (calls_of(reply), codes(reply)) == ([A1], ["irregular-stream"])


def test_second_object_after_the_end_spoils_the_call():
    reply = decode("openai-chat", sse(call_chunk(0, "a", "add", ONE), FINISH, call_chunk(0, arguments=TWO)))
    assert (calls_of(reply), codes(reply)) == ([("a", "add", None)], ["irregular-stream", "malformed-arguments"])


def test_call_without_a_name_blames_the_provider():
    [finding] = decode("openai-chat", sse(call_chunk(0, "a", None, ONE), FINISH)).findings
    assert (finding.code, finding.blame) == ("unknown-tool", "provider")
