"""What is particular to each dialect: unstreamed bodies, opaque state and its own irregularities."""

import pytest

from tests.translators.decoding.wire import (
    Call,
    aws_event,
    call_chunk,
    calls_of,
    chunk,
    codes,
    decode,
    dump,
    gemini_chunk,
    sse,
    stream,
)
from translators.decoding.detect import detect_reply_dialect

ONE = '{"a":1}'
A1, B2 = ("a", "add", {"a": 1}), ("b", "add", {"a": 2})
FUNCTION = {"id": "a", "type": "function", "function": {"name": "add", "arguments": ONE}}
ITEM = {"type": "function_call", "id": "fc", "call_id": "a", "name": "add", "arguments": ONE}
TEXT = {"type": "text", "text": "Hi"}
HERMES = '<tool_call>{"name":"add","arguments":{"a":1}}</tool_call>'
THINKING = {"type": "thinking", "thinking": "Hm", "signature": "sig"}
REASONING = {"type": "reasoning", "id": "rs", "summary": [{"text": "Hm"}], "encrypted_content": "sig"}
THOUGHT = {"type": "thought", "summary": [{"type": "text", "text": "Hm"}], "signature": "sig"}
CONVERSE_THOUGHT = {"reasoningContent": {"reasoningText": {"text": "Hm", "signature": "sig"}}}
GEMINI_THOUGHT = {"text": "Hm", "thought": True}
USE = {"id": "a", "name": "add"}
# Each holds the reasoning "Hm", the text "Hi" and one call. The reasoning's opaque state stands beside it.
WHOLE_BODIES = {
    "openai-chat": (
        {"choices": [{"message": {"content": "Hi", "reasoning_content": "Hm", "tool_calls": [FUNCTION]}}]},
        {"reasoning_content": "Hm"},
    ),
    "openai-responses": ({"output": [REASONING, {"type": "message", "content": [TEXT]}, ITEM]}, REASONING),
    "anthropic": (
        {"type": "message", "content": [THINKING, TEXT, {"type": "tool_use", **USE, "input": {"a": 1}}]},
        THINKING,
    ),
    "gemini": (
        gemini_chunk(GEMINI_THOUGHT, {"text": "Hi"}, {"functionCall": USE | {"args": {"a": 1}}}, finishReason="STOP"),
        GEMINI_THOUGHT,
    ),
    "gemini-interactions": (
        {
            "steps": [
                {"type": "user_input"},
                THOUGHT,
                {"type": "model_output", "content": [TEXT]},
                {"type": "function_call", **USE, "arguments": {"a": 1}},
            ]
        },
        THOUGHT,
    ),
    "bedrock-converse": (
        {
            "output": {
                "message": {
                    "content": [
                        CONVERSE_THOUGHT,
                        {"text": "Hi"},
                        {"toolUse": {"toolUseId": "a", "name": "add", "input": {"a": 1}}},
                    ]
                }
            }
        },
        CONVERSE_THOUGHT,
    ),
    "ollama": (
        {
            "message": {
                "thinking": "Hm",
                "content": "Hi",
                "tool_calls": [{"id": "a", "function": {"name": "add", "arguments": {"a": 1}}}],
            },
            "done": True,
        },
        {"thinking": "Hm"},
    ),
    "cohere": (
        {
            "message": {"content": [{"thinking": "H"}, TEXT], "tool_plan": "m", "tool_calls": [FUNCTION]},
            "finish_reason": "TOOL_CALL",
        },
        {"content": [{"type": "thinking", "thinking": "H"}], "tool_plan": "m"},
    ),
}


def opaques(reply):
    return [part.opaque for part in reply.parts]


@pytest.mark.parametrize("dialect", WHOLE_BODIES)
def test_unstreamed_reply(dialect):
    body, opaque = WHOLE_BODIES[dialect]
    reply = decode(dialect, dump(body))
    assert (reply.parts[0].text, reply.parts[0].opaque, reply.text) == ("Hm", opaque, "Hi")
    assert (calls_of(reply), reply.stop_reason, reply.findings) == ([A1], "tool_calls", ())
    assert detect_reply_dialect(dump(body)) == dialect
    assert codes(decode(dialect, dump(body)[:-5])) == ["stream-cut"]


@pytest.mark.parametrize("dialect", ["openai-responses", "anthropic", "gemini-interactions", "cohere"])
def test_reused_block_index_keeps_calls_apart(dialect):
    first = stream(dialect, calls=[Call("a", "add", [ONE])])
    second = stream(dialect, calls=[Call("b", "add", ['{"a":2}'])])
    reply = decode(dialect, first[:-1] + second[1:])
    assert (calls_of(reply), [(f.code, f.frame) for f in reply.findings]) == ([A1, B2], [("irregular-stream", 4)])


@pytest.mark.parametrize(
    "dialect", ["openai-responses", "anthropic", "gemini-interactions", "bedrock-converse", "cohere"]
)
def test_repeated_start_is_one_call(dialect):
    frames = stream(dialect, calls=[Call("a", "add", [ONE])])
    reply = decode(dialect, frames[:2] + frames[1:])
    assert (calls_of(reply), codes(reply)) == ([A1], ["irregular-stream"])


@pytest.mark.parametrize("dialect", ["anthropic", "gemini-interactions", "cohere"])
def test_deltas_with_a_wrong_or_no_index_reach_the_open_call(dialect):
    frames = stream(dialect, calls=[Call("a", "add", [ONE])])
    offset = [*frames[:2], frames[2].replace(b'"index":0', b'"index":1'), *frames[3:]]
    for body in (offset, b"".join(frames).replace(b'"index":0,', b"")):
        reply = decode(dialect, body)
        assert (calls_of(reply), codes(reply)) == ([A1], ["irregular-stream"])


@pytest.mark.parametrize("dialect", ["openai-responses", "anthropic", "gemini-interactions"])
def test_text_without_a_start_is_kept(dialect):
    frames = stream(dialect, ["Hi"])
    reply = decode(dialect, frames[:1] + frames[2:])
    assert (reply.text, codes(reply)) == ("Hi", ["irregular-stream"])


def test_chat_reasoning_details_are_merged_in_order():
    pieces = [
        {"type": "reasoning.text", "text": "H", "index": 0},
        {"type": "reasoning.text", "text": "m", "index": 0},
        {"type": "reasoning.text", "signature": "sig", "index": 0},
        {"type": "reasoning.encrypted", "data": "x", "index": 0},
        {"type": "reasoning.encrypted", "data": "y", "index": 0},
    ]
    [part] = decode("openai-chat", sse(*(chunk({"reasoning_details": [piece]}) for piece in pieces))).parts
    assert (part.text, part.opaque["reasoning_details"]) == ("Hm", [pieces[2] | {"text": "Hm"}, *pieces[3:]])


def test_chat_content_blocks_and_extras():
    thinking = [{"content": [{"type": "thinking", "thinking": [{"type": "text", "text": text}]}]} for text in "Hm"]
    signed = {"tool_calls": [FUNCTION | {"index": 0, "extra_content": {"k": "sig"}}]}
    deltas = [*thinking, {"content": [TEXT, {"type": "image_url"}], "extra_content": {"k": "text"}}, signed]
    reply = decode("openai-chat", sse(*map(chunk, deltas), chunk({}, "stop")))
    thought = {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}]}
    extras = [{"extra_content": {"k": "text"}}, {"type": "image_url"}, {"extra_content": {"k": "sig"}}]
    assert (opaques(reply), reply.text, reply.stop_reason) == ([thought, *extras], "Hi", "tool_calls")


@pytest.mark.parametrize(
    ("payloads", "found"),
    [
        ([chunk({"refusal": "No"}, "stop")], ["model-refused"]),
        ([chunk({}, "content_filter")], ["blocked"]),
        ([chunk({}, "abort")], ["unusual-stop"]),
        ([chunk({"content": "Hi"}, "tool_calls")], ["calls-missing"]),
        ([chunk({"content": "Hi"}), "[DONE]"], ["irregular-stream"]),
        ([chunk({"content": "Hi"}, "stop"), {"choices": [{"index": 1}]}], ["unknown-event"]),
        ([chunk({"reasoning": HERMES}, "stop")], ["call-in-reasoning", "empty-reply"]),
        ([chunk({"content": "<think>" + HERMES}, "stop")], ["call-in-reasoning"]),
        ([chunk({"content": "I need no <tool_call> tag.</think>Hi"}, "stop")], []),
        (
            [chunk({"content": HERMES}), call_chunk(0, "a", "add", ONE), chunk({}, "stop")],
            ["leaked-call", "irregular-stream"],
        ),
        (
            [chunk({}), {"choices": [{"message": {"tool_calls": [FUNCTION]}, "finish_reason": "stop"}]}],
            ["irregular-stream"],
        ),
        ([chunk({"tool_calls": {"index": 0, "name": "add"}}, "stop")], ["irregular-stream"] * 2),
    ],
)
def test_chat_findings(payloads, found):
    assert codes(decode("openai-chat", sse(*payloads))) == found


def test_chat_usage_includes_reasoning_that_was_counted_apart():
    usage = {"prompt_tokens": 1, "completion_tokens": 2, "completion_tokens_details": {"reasoning_tokens": 1}}
    replies = [decode("openai-chat", sse({"usage": usage | {"total_tokens": total}})) for total in (3, 4)]
    assert [reply.usage.output_tokens for reply in replies] == [2, 3]


def test_bytes_that_are_not_utf8_are_replaced_and_named():
    reply = decode("openai-chat", sse(chunk({"content": "Hi"}, "stop")).replace(b"Hi", b"H\xff"))
    assert (reply.text, codes(reply)) == ("H\ufffd", ["value-replaced"])


def test_opaque_state_that_cannot_be_saved_is_replaced_and_named():
    block = '{"type":"new","n":NaN,"s":"\\ud83d","deep":' + "[" * 99 + "]" * 99 + "}"
    reply = decode("anthropic", dump('{"type":"message","content":[' + block + "]}"))
    assert (opaques(reply)[0]["n"], codes(reply)) == (None, ["value-replaced"] * 3)


def test_responses_items_are_kept_once_when_ids_rotate():
    def event(kind, index, **fields):
        return {"type": f"response.{kind}", "output_index": index, **fields}

    search = {"type": "web_search_call", "id": "ws", "status": "completed"}
    body = sse(
        event("output_item.added", 0, item={"type": "reasoning", "id": "1"}),
        event("reasoning_summary_text.delta", 0, item_id="2", delta="H"),
        event("reasoning_summary_part.added", 0, item_id="3", summary_index=1),
        event("reasoning_summary_text.delta", 0, item_id="4", delta="m"),
        event("output_item.done", 0, item={"type": "reasoning", "id": "5"}),
        event("output_item.done", 1, item=search),
        event("output_item.added", 2, item={"type": "message", "id": "6", "phase": "commentary"}),
        event("output_text.done", 2, item_id="7", text="Hi"),
        event("output_item.added", 3, item={"type": "function_call", "id": "8"}),
        event("function_call_arguments.delta", 3, item_id="9", delta='{"a'),
        event("output_item.done", 3, item=ITEM),
        {"type": "response.completed", "response": {"output": [REASONING, search, {"type": "message"}, ITEM]}},
    )
    reply = decode("openai-responses", body)
    assert opaques(reply) == [REASONING, search, {"id": "6", "phase": "commentary"}, {"id": "fc"}]
    assert (reply.parts[0].text, reply.text, calls_of(reply)) == ("H\n\nm", "Hi", [A1])
    assert codes(reply) == ["irregular-stream"]


def test_responses_failure():
    failed = {"type": "response.failed", "response": {"status": "failed", "error": {"code": "x", "message": "Gone"}}}
    assert decode("openai-responses", sse(failed)).error.message == "Gone"


def test_anthropic_blocks_are_rebuilt_in_order():
    def block(index, start, *deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}

    thinking = [{"type": "thinking_delta", "thinking": "Hm"}, {"type": "signature_delta", "signature": "sig"}]
    search = [{"type": "input_json_delta", "partial_json": text} for text in ('{"a"', ":1}")]
    body = sse(
        *block(0, {"type": "thinking", "thinking": ""}, *thinking),
        *block(1, {"type": "server_tool_use", "input": {}}, *search),
        *block(2, TEXT, {"type": "citations_delta", "citation": {"url": "u"}}),
        *block(3, {"type": "tool_use", **USE, "input": {"a": 1}}),
        {"type": "message_delta", "delta": {"stop_reason": "schema_enforcement_failed"}},
    )
    reply = decode("anthropic", body)
    assert opaques(reply) == [
        THINKING,
        {"type": "server_tool_use", "input": {"a": 1}},
        {"citations": [{"url": "u"}]},
        {},
    ]
    assert calls_of(reply) == [A1]
    assert [(f.code, f.blame) for f in reply.findings] == [("provider-error", "model"), ("call-voided", "model")]


def test_gemini_signed_parts_stay_apart():
    code, signed = {"executableCode": {"code": "1"}}, {"text": "", "thoughtSignature": "sig"}
    parts = [GEMINI_THOUGHT, GEMINI_THOUGHT, code, {"text": "H"}, {"text": "i"}, signed]
    reply = decode("gemini", sse(*map(gemini_chunk, parts), gemini_chunk(finishReason="STOP")))
    assert opaques(reply) == [{"text": "HmHm", "thought": True}, code, {}, {"thoughtSignature": "sig"}]
    assert [part.text for part in reply.parts[2:]] == ["Hi", ""]


@pytest.mark.parametrize(
    ("paths", "arguments", "found"),
    [
        (["$.a.x", "$.a.y", "$.b"], {"a": {"x": 1, "y": 1}, "b": 1}, []),
        (["$.a.x", "$.b", "$.a.y"], {"a": {"x": 1, "y": 1}, "b": 1}, ["irregular-stream"]),
        (["$.b", "$["], {"b": 1}, ["unreadable-frame"]),
    ],
)
def test_gemini_partial_arguments(paths, arguments, found):
    pieces = [{"partialArgs": [{"jsonPath": path, "numberValue": 1}], "willContinue": True} for path in paths]
    calls = [{"name": "add", "willContinue": True}, *pieces, {}]
    reply = decode(
        "gemini", sse(*(gemini_chunk({"functionCall": c}) for c in calls), gemini_chunk(finishReason="STOP"))
    )
    assert (calls_of(reply), codes(reply)) == ([(None, "add", arguments)], found)


def test_interactions_steps_are_rebuilt_in_order():
    def step(index, start, *deltas):
        yield {"event_type": "step.start", "index": index, "step": start}
        yield from ({"event_type": "step.delta", "index": index, "delta": delta} for delta in deltas)

    summaries = [{"type": "thought_summary", "content": {"type": "text", "text": text}} for text in "Hm"]
    body = sse(
        *step(0, {"type": "thought"}, *summaries, {"type": "thought_signature", "signature": "sig"}),
        *step(1, {"type": "google_search_call"}, {"type": "google_search_call", "arguments": {"q": "x"}}),
        {"event_type": "interaction.completed", "interaction": {"status": "failed", "errors": [{"message": "Gone"}]}},
    )
    reply = decode("gemini-interactions", body)
    assert opaques(reply) == [THOUGHT, {"type": "google_search_call", "arguments": {"q": "x"}}]
    assert reply.error.message == "Gone"


@pytest.mark.parametrize(
    "frame", [aws_event, lambda name, event: dump({name: event}) + b"\n"], ids=["binary", "logged"]
)
def test_converse_blocks_are_rebuilt_in_order(frame):
    server = {"toolUseId": "s", "name": "run", "type": "server_tool_use"}
    events = [
        ("Delta", 0, {"reasoningContent": {"text": "Hm"}}),
        ("Delta", 0, {"reasoningContent": {"signature": "sig"}}),
        ("Start", 1, {"toolUse": server}),
        ("Delta", 1, {"toolUse": {"input": ONE}}),
        ("Start", 2, {"toolResult": {"toolUseId": "s"}}),
        ("Delta", 2, {"toolResult": [{"text": "1"}]}),
        ("Delta", 3, {"text": "Hi"}),
    ]
    frames = [
        frame(f"contentBlock{kind}", {"contentBlockIndex": i, kind.lower(): fields}) for kind, i, fields in events
    ]
    reply = decode("bedrock-converse", [*frames, frame("messageStop", {"stopReason": "end_turn"})])
    result = {"toolResult": {"toolUseId": "s", "content": [{"text": "1"}]}}
    assert opaques(reply) == [CONVERSE_THOUGHT, {"toolUse": server | {"input": {"a": 1}}}, result, {}]
    assert (reply.text, reply.tool_calls, reply.findings) == ("Hi", [], ())


@pytest.mark.parametrize(("ending", "calls"), [([chunk({}, "stop")], 1), ([chunk({}, "length")], 0), ([], 0)])
def test_unclosed_markup_is_a_call_only_if_the_reply_ended_by_itself(ending, calls):
    markup = '<invoke name="add"><parameter name="a">1</parameter>'
    reply = decode("openai-chat", sse(chunk({"content": markup}), *ending))
    assert (len(reply.tool_calls), reply.text) == (calls, "" if calls else markup)
