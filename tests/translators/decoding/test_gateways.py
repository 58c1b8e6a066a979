"""What proxies and compatible hosts make of a dialect. All bytes are synthetic."""

import pytest

from tests.translators.decoding.wire import call_chunk, calls_of, chunk, codes, decode, dump, gemini_chunk, sse

FINISH = chunk({}, "tool_calls")
ADD = ("a", "add", {"n": 1})
LEAK = ["<tool_", 'call>{"name":"add","argu', 'ments":{"n":1}}</tool_call>']


@pytest.mark.parametrize(
    "deltas",
    [
        [(0, "a", "add", ""), (1, "a", "add", '{"n":'), (2, "a", "add", "1}")],
        [(0, "a", "add", ""), (0, "b", "add", '{"n":'), (0, "c", "add", "1}")],
        [(0, "a", "add", '{"n"'), (0, None, None, '{"n":1}'), (0, None, None, "{}")],
    ],
    ids=["index advances", "id changes", "placeholder after cumulative"],
)
def test_two_faults_in_one_call_are_mended(deltas):
    reply = decode("openai-chat", sse(*(call_chunk(*delta) for delta in deltas), FINISH))
    assert (calls_of(reply), set(codes(reply))) == ([ADD], {"irregular-stream"})


def test_name_may_go_on_after_the_arguments_began():
    body = sse(call_chunk(0, "a", "ad", '{"n"'), call_chunk(0, None, "d", ":1}"), FINISH)
    assert calls_of(decode("openai-chat", body)) == [ADD]


def test_arguments_under_another_name_are_not_lost():
    entry = {"index": 0, "id": "a", "function": {"name": "add", "parameters": '{"n":1}'}}
    reply = decode("openai-chat", sse(chunk({"tool_calls": [entry]}), FINISH))
    assert (calls_of(reply), codes(reply)) == ([ADD], ["irregular-stream"])


@pytest.mark.parametrize(
    ("dialect", "frames"),
    [
        ("openai-chat", [chunk({"content": text}, "stop") for text in LEAK]),
        ("gemini", [gemini_chunk({"text": text}, finishReason="STOP") for text in LEAK]),
    ],
)
def test_stop_reason_in_every_frame_does_not_split_a_leak(dialect, frames):
    reply = decode(dialect, sse(*frames))
    assert (reply.text, calls_of(reply), reply.stop_reason) == ("", [(None, "add", {"n": 1})], "tool_calls")


@pytest.mark.parametrize(("first_reason", "calls"), [("tool_calls", [ADD]), ("stop", [])])
def test_later_choice_is_joined_only_if_it_holds_the_missing_calls(first_reason, calls):
    entry = {"id": "a", "function": {"name": "add", "arguments": '{"n":1}'}}
    choices = [
        {"index": 0, "message": {"content": "Hi"}, "finish_reason": first_reason},
        {"index": 1, "message": {"tool_calls": [entry]}, "finish_reason": "tool_calls"},
    ]
    reply = decode("openai-chat", dump({"choices": choices}))
    assert (reply.text, calls_of(reply)) == ("Hi", calls)


@pytest.mark.parametrize(
    ("dialect", "body", "found"),
    [
        ("openai-chat", b"data: " + sse(chunk({"content": "Hi"}, "stop")), ["irregular-stream"]),
        (
            "openai-chat",
            sse({"choices": [{"delta": {"role": "assistant"}, "message": {"content": "Hi"}, "finish_reason": "stop"}]}),
            ["irregular-stream"],
        ),
        ("openai-chat", sse(chunk({"content": "Hi"}, "stop") | {"base_resp": {"status_code": 0}}), []),
        ("gemini", sse({"response": gemini_chunk({"text": "Hi"}, finishReason="STOP")}), []),
        ("gemini", dump(gemini_chunk({"text": "Hi"}, finish_reason="STOP")), []),
    ],
)
def test_wrapped_answer_is_read(dialect, body, found):
    reply = decode(dialect, body)
    assert (reply.text, codes(reply)) == ("Hi", found)


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (200, sse(chunk({"content": "Hi"})) + b'error: {"code":500,"message":"No room"}\n\n'),
        (200, dump({"choices": None, "base_resp": {"status_code": 1008, "status_msg": "No room"}})),
        (200, dump({"choices": [], "base_resp": {"status_code": 1008, "status_msg": "No room"}})),
        (200, dump({"success": False, "errors": [{"code": 7, "message": "No room"}]})),
        (400, dump({"errors": ["No room"]})),
        (400, dump({"error": {"error": {"message": "No room"}}})),
        (500, b'"No room"'),
    ],
)
def test_error_in_an_odd_shape_keeps_its_message(status, body):
    reply = decode("openai-chat", body, status=status)
    assert (reply.error.message, codes(reply)) == ("No room", ["provider-error"])


def test_responses_call_is_completed_by_its_later_events():
    item = {"type": "function_call", "id": "fc_1", "call_id": "a", "name": "", "arguments": ""}
    body = sse(
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        {"type": "response.function_call_arguments.done", "item_id": "fc_1", "name": "add", "arguments": ""},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"output": [item | {"arguments": '{"n":1}'}]}},
    )
    assert calls_of(decode("openai-responses", body)) == [ADD]
