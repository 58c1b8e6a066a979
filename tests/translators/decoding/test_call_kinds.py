"""Calls that are no plain function calls, replies that are no text, and stop reasons that a gateway hides."""

import json

import pytest

from tests.translators.decoding.wire import chunk, dump, gemini_chunk, sse
from translators.decoding import Decoder
from translators.events import ArgumentsDelta
from translators.parts import Native, ToolCall
from translators.profiles import issuer_of
from translators.target import Target
from translators.tool import ServerTool, Tool

PATCH = '{"not": json}\n"é\\'
CUSTOM = {"type": "custom_tool_call", "id": "ctc", "call_id": "c", "name": "edit", "input": PATCH}


def takes(kind, name="add", namespace=None):
    hints = {"namespace": {"name": namespace, "description": ""}} if namespace else {}
    return Tool(name=name, parameters={"type": "object", "properties": {"a": {"type": kind}}}, hints=hints)


def read(dialect, body, tools=None, **options):
    """Decode whole and a byte at a time, which must agree."""
    replies = []
    for pieces in ([body], [body[at : at + 1] for at in range(len(body))]):
        decoder = Decoder(Target(dialect), [takes("integer")] if tools is None else tools, **options)
        for piece in pieces:
            decoder.feed(piece)
        decoder.close()
        replies.append(decoder.reply)
    assert replies[0] == replies[1]
    return replies[0]


def found(reply):
    return [(finding.code, finding.blame) for finding in reply.findings]


def event(kind, **fields):
    return {"type": f"response.{kind}", "output_index": 0, "item_id": "ctc", **fields}


def whole_chat(message, finish_reason="stop", **fields):
    return dump({"choices": [{"message": message, "finish_reason": finish_reason, **fields}]})


def custom_delta(custom, **fields):
    return chunk({"tool_calls": [{"index": 0, "custom": custom, **fields}]})


def function_item(name="add", **fields):
    return {"type": "function_call", "call_id": "c", "name": name, "arguments": '{"a":1}', **fields}


def free_form_call(opaque):
    text = json.dumps({"input": PATCH}, ensure_ascii=False)
    return ToolCall(
        id="call_1", provider_id="c", name="edit", arguments_text=text, arguments={"input": PATCH}, opaque=opaque
    )


ADDED = event("output_item.added", item=CUSTOM | {"input": ""})
DELTAS = [event("custom_tool_call_input.delta", delta=piece) for piece in (PATCH[:5], PATCH[5:])]
DONE = [event("custom_tool_call_input.done", input=PATCH), event("output_item.done", item=CUSTOM)]
COMPLETED = event("completed", response={"output": [CUSTOM]})
CHAT_START = custom_delta({"name": "edit", "input": ""}, id="c", type="custom")


@pytest.mark.parametrize(
    "body",
    [dump({"output": [CUSTOM]}), sse(ADDED, *DELTAS, *DONE, COMPLETED), sse(ADDED, *DONE, COMPLETED), sse(COMPLETED)],
    ids=["whole", "deltas", "done only", "final list only"],
)
def test_custom_call_in_responses(body):
    reply = read("openai-responses", body)
    assert reply.parts == (free_form_call({"id": "ctc", "type": "custom_tool_call"}),)
    assert (reply.stop_reason, reply.findings) == ("tool_calls", ())


@pytest.mark.parametrize(
    "body",
    [
        whole_chat({"tool_calls": [{"id": "c", "type": "custom", "custom": {"name": "edit", "input": PATCH}}]}),
        sse(CHAT_START, *(custom_delta({"input": piece}) for piece in PATCH), chunk({}, "tool_calls")),
    ],
    ids=["whole", "deltas"],
)
def test_custom_call_in_chat(body):
    reply = read("openai-chat", body)
    assert (reply.parts, reply.findings) == ((free_form_call({"type": "custom"}),), ())


def test_free_form_text_that_looks_like_two_calls_is_one():
    deltas = [custom_delta({"input": piece}) for piece in ('{"a":1}', '{"a":2}')]
    [call] = read("openai-chat", sse(CHAT_START, *deltas, chunk({}, "tool_calls"))).tool_calls
    assert call.arguments == {"input": '{"a":1}{"a":2}'}


def test_free_form_text_streams_as_it_came():
    events = Decoder(Target("openai-responses")).feed(sse(ADDED, *DELTAS))
    assert [each.text for each in events if isinstance(each, ArgumentsDelta)] == [PATCH[:5], PATCH[5:]]


def test_free_form_call_that_was_cut_has_no_arguments():
    limit = {"output": [CUSTOM | {"status": "incomplete"}], "incomplete_details": {"reason": "max_output_tokens"}}
    reply = read("openai-responses", sse(ADDED, *DELTAS, event("incomplete", response=limit)))
    assert reply.tool_calls[0].arguments is None
    assert json.loads(reply.tool_calls[0].arguments_text) == {"input": PATCH}
    assert found(reply) == [("truncated", "request"), ("call-unfinished", "request")]


def test_free_form_call_is_not_checked_against_a_function_of_its_name():
    strict = Tool(name="edit", parameters={"type": "object", "required": ["a"]})
    assert read("openai-responses", dump({"output": [CUSTOM]}), [strict]).findings == ()


@pytest.mark.parametrize(
    ("namespace", "codes"), [("numbers", []), ("words", ["schema-violation"]), ("other", ["unknown-tool"])]
)
def test_call_is_checked_against_the_tool_of_its_namespace(namespace, codes):
    tools = [takes("integer", namespace="numbers"), takes("string", namespace="words")]
    reply = read("openai-responses", dump({"output": [function_item(namespace=namespace)]}), tools)
    assert [finding.code for finding in reply.findings] == codes
    assert reply.tool_calls[0].opaque == {"namespace": namespace}


@pytest.mark.parametrize("fields", [{}, {"namespace": "add"}])
def test_tool_outside_the_namespaces_takes_the_other_calls(fields):
    tools = [takes("integer"), takes("string", namespace="words")]
    assert read("openai-responses", dump({"output": [function_item(**fields)]}), tools).findings == ()


@pytest.mark.parametrize("kind", ["tool_search_output", "additional_tools"])
@pytest.mark.parametrize(("declared", "codes"), [("integer", []), ("string", ["schema-violation"])])
def test_tool_that_the_reply_brings_can_be_called(kind, declared, codes):
    brought = {"type": "function", "name": "late", "parameters": takes(declared).parameters}
    body = dump({"output": [{"type": kind, "tools": [brought]}, function_item("late")]})
    assert [finding.code for finding in read("openai-responses", body).findings] == codes


def test_brought_tool_does_not_make_the_others_unknown():
    brought = {"type": "tool_search_output", "tools": [{"type": "function", "name": "late"}]}
    assert read("openai-responses", dump({"output": [brought, function_item()]}), []).findings == ()


def server_tool(name):
    return ServerTool(name=name, definition={}, issuer=issuer_of(Target("anthropic")))


UNCHECKED, UNKNOWN = [("arguments-unchecked", "nobody")], [("unknown-tool", "model")]


@pytest.mark.parametrize(
    ("block", "server_tools", "findings"),
    [
        ({"name": "bash"}, None, UNCHECKED),
        ({"name": "bash"}, [server_tool("bash")], UNCHECKED),
        ({"name": "bash"}, [server_tool("memory")], UNKNOWN),
        ({"name": "shell"}, None, UNKNOWN),
        ({"name": "add", "toolset_name": "browser"}, [], UNCHECKED),
    ],
)
def test_call_to_a_tool_that_the_provider_defines(block, server_tools, findings):
    body = dump({"type": "message", "content": [{"type": "tool_use", "id": "c", "input": {"a": "ls"}} | block]})
    assert found(read("anthropic", body, server_tools=server_tools)) == findings


def test_actions_of_computer_use_are_not_unknown():
    body = dump(gemini_chunk({"functionCall": {"name": "click_at", "args": {"x": 1}}}, finishReason="STOP"))
    assert found(read("gemini", body, server_tools=[server_tool("computerUse")])) == UNCHECKED
    assert found(read("gemini", body, server_tools=[])) == UNKNOWN


@pytest.mark.parametrize("is_streamed", [False, True])
@pytest.mark.parametrize(
    ("native", "codes"),
    [
        *((word, ["truncated", "call-unfinished"]) for word in ("max_output_tokens", "MAX_TOKENS", "length")),
        ("SAFETY", ["blocked", "call-unfinished"]),
        ("MALFORMED_FUNCTION_CALL", ["provider-error", "call-unfinished"]),
        ("completed", ["malformed-arguments"]),
    ],
)
def test_native_finish_reason_explains_a_cut_call(native, codes, is_streamed):
    message = {"tool_calls": [{"index": 0, "id": "c", "function": {"name": "add", "arguments": '{"a":'}}]}
    ending = {"choices": [{"delta": {}, "finish_reason": "tool_calls", "native_finish_reason": native}]}
    whole = whole_chat(message, "tool_calls", native_finish_reason=native)
    reply = read("openai-chat", sse(chunk(message), ending, ending, "[DONE]") if is_streamed else whole)
    assert [finding.code for finding in reply.findings] == codes


AUDIO = {"id": "audio_1", "data": "UklG", "transcript": "Hi", "expires_at": 1}
AUDIO_DELTAS = [{"id": "audio_1", "transcript": "H"}, {"transcript": "i"}, {"data": "UklG"}, {"expires_at": 1}]
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
SOUND = Native(kind="audio", opaque={"audio": {"id": "audio_1"}})


@pytest.mark.parametrize(
    ("dialect", "body", "native", "text"),
    [
        ("openai-chat", whole_chat({"content": None, "audio": AUDIO}), SOUND, "Hi"),
        ("openai-chat", whole_chat({"content": None, "audio": AUDIO | {"transcript": ""}}), SOUND, ""),
        ("openai-chat", sse(*(chunk({"audio": each}) for each in AUDIO_DELTAS), chunk({}, "stop")), SOUND, "Hi"),
        ("openai-chat", whole_chat({"content": "", "images": [IMAGE]}), Native(kind="image", opaque=IMAGE), ""),
        ("openai-chat", sse(chunk({"images": [IMAGE]}, "stop")), Native(kind="image", opaque=IMAGE), ""),
        (
            "openai-responses",
            sse(event("audio.delta", delta="UklG"), event("audio.transcript.delta", delta="Hi"), event("completed")),
            Native(kind="audio"),
            "Hi",
        ),
        (
            "openai-responses",
            dump({"output": [{"type": "message", "content": [{"type": "output_audio", "data": "UklG"}]}]}),
            Native(kind="audio"),
            "",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_sound_or_picture_is_an_answer(dialect, body, native, text):
    reply = read(dialect, body)
    assert [part for part in reply.parts if isinstance(part, Native)] == [native]
    assert (reply.text, reply.findings) == (text, ())


def test_null_audio_is_no_answer():
    reply = read("openai-chat", whole_chat({"content": None, "audio": None, "images": []}))
    assert found(reply) == [("empty-reply", "model")]


def test_reply_that_a_stop_sequence_emptied_is_the_requests_doing():
    reply = read("anthropic", dump({"type": "message", "content": [], "stop_reason": "stop_sequence"}))
    assert found(reply) == [("empty-reply", "request")]


@pytest.mark.parametrize("wrap", [lambda rule: rule, lambda rule: {"anyOf": [rule, {"type": "null"}]}])
def test_pattern_check_that_gave_up_blames_nobody(wrap):
    tool = Tool(name="add", parameters={"properties": {"s": wrap({"pattern": r"^(a|aa)+(?=b)\1$"})}})
    body = dump({"output": [function_item(arguments=json.dumps({"s": "a" * 60}))]})
    [finding] = read("openai-responses", body, [tool]).findings
    assert (finding.code, finding.blame, finding.pointer) == ("arguments-unchecked", "nobody", "/s")
    assert finding.schema_pointer.endswith("/pattern")
