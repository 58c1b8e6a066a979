import pytest

from tests.translators.requests.samples import needs_recordings, recorded
from translators.requests import check_request, detect_request_dialect
from translators.target import Target

CHAT, RESPONSES, CLAUDE, GEMINI = map(Target, ("openai-chat", "openai-responses", "anthropic", "gemini"))
HI = {"role": "user", "content": "Hi."}
HI_GEMINI = {"role": "user", "parts": [{"text": "Hi."}]}
SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}}
FLAT = {"type": "function", "name": "t", "parameters": SCHEMA}
ITEM = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "t", "arguments": "{}"}
USE = {"role": "assistant", "content": [{"type": "tool_use", "id": "u1", "name": "t", "input": {}}]}
USE_RESULT = {"type": "tool_result", "tool_use_id": "u1", "content": "ok"}
STEP = [
    {"role": "model", "parts": [{"functionCall": {"name": "t"}}]},
    {"role": "user", "parts": [{"functionResponse": {"name": "t", "response": {}}}]},
]


def nested(name="t", parameters=SCHEMA, **fields):
    return {"type": "function", "function": {"name": name, "parameters": parameters, **fields}}


def calls(*ids, arguments="{}"):
    entries = [{"id": each, "type": "function", "function": {"name": "t", "arguments": arguments}} for each in ids]
    return {"role": "assistant", "tool_calls": entries}


def answer(call_id, content="ok"):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def output(call_id):
    return {"type": "function_call_output", "call_id": call_id, "output": "ok"}


def messages(*turns, **fields):
    return {"messages": [HI, *turns], "max_tokens": 9, **fields}


def declared(**fields):
    return {"contents": [HI_GEMINI], "tools": [{"functionDeclarations": [{"name": "t", **fields}]}]}


def found(body, target):
    return [f"{f.code} {f.pointer}".strip() for f in check_request(body, target) if f.severity != "info"]


CASES = [
    (RESPONSES, {"input": "Hi.", "tools": [nested()]}, ["wrong-tool-shape /tools/0"]),
    (CHAT, messages(tools=[FLAT]), ["wrong-tool-shape /tools/0"]),
    (CHAT, messages(tools=[{"function": {"name": "t"}}]), ["wrong-tool-shape /tools/0"]),
    (CLAUDE, messages(tools=[{"name": "t", "inputSchema": SCHEMA}]), ["wrong-tool-shape /tools/0"]),
    (
        CHAT,
        messages(tools=[nested()], tool_choice={"type": "function", "name": "t"}),
        ["wrong-tool-shape /tool_choice"],
    ),
    (CHAT, messages(tools=[nested()], tool_choice={"type": "any"}), ["wrong-tool-shape /tool_choice"]),
    (CHAT, messages(tools=[nested()], tool_choice={"type": "allowed_tools", "allowed_tools": {"tools": []}}), []),
    (Target("openai-chat", "mistral"), messages(tools=[nested()], tool_choice="any"), []),
    (CLAUDE, messages(tool_choice="auto"), ["wrong-tool-shape /tool_choice"]),
    (GEMINI, {"contents": [HI_GEMINI], "tool_choice": "auto"}, ["wrong-tool-shape /tool_choice"]),
    (CHAT, messages(tools=[nested()], tool_choice=nested("u")), ["choice-unknown-tool /tool_choice"]),
    (CHAT, messages(tools=[nested("a.b")]), ["name-refused /tools/0/function/name"]),
    (CHAT, messages(tools=[nested(), nested()]), ["name-repeated /tools/1/function/name"]),
    (CHAT, messages(tools=[nested(parameters="{}")]), ["wrong-shape /tools/0/function/parameters"]),
    (RESPONSES, messages(), ["wrong-dialect /messages"]),
    (CLAUDE, {"messages": [HI]}, ["wrong-shape"]),
    (CLAUDE, messages({"role": "system", "content": "Be brief."}), []),
    (CLAUDE, messages(messages=[{"role": "system", "content": "Be brief."}, HI]), ["wrong-shape /messages/0"]),
    (CLAUDE, messages({"role": "tool", "content": "ok"}), ["wrong-shape /messages/1"]),
    (RESPONSES, {"input": [HI, ITEM, output("fc_1")]}, ["result-keyed-by-item-id /input/2"]),
    (RESPONSES, {"input": [HI, ITEM, HI, output("call_1")]}, []),
    (RESPONSES, {"input": [output("call_1")], "previous_response_id": "r"}, []),
    (RESPONSES, {"input": [output("fc_1")], "previous_response_id": "r"}, ["result-keyed-by-item-id /input/0"]),
    (RESPONSES, {"input": [calls("a")]}, ["wrong-shape /input/0"]),
    (CHAT, messages(answer("a")), ["orphan-result /messages/1"]),
    (CHAT, messages(calls("a", "b"), answer("a")), ["missing-result /messages/1/tool_calls/1"]),
    (CHAT, messages(calls("a", "a"), answer("a"), answer("a")), ["id-refused /messages/1/tool_calls/1"]),
    (CHAT, messages(calls(None), answer(None)), ["id-refused /messages/1/tool_calls/0"]),
    (CHAT, messages(calls("a" * 41), answer("a" * 41)), ["id-refused /messages/1/tool_calls/0"]),
    (CHAT, messages(calls("a", arguments={}), answer("a")), ["wrong-shape /messages/1/tool_calls/0"]),
    (CHAT, messages(calls("a", arguments="{}{}"), answer("a")), ["unparsed-arguments /messages/1/tool_calls/0"]),
    (CHAT, messages(calls("a"), answer("a", {"b": 1})), ["wrong-shape /messages/2/content"]),
    (Target("openai-chat", "mistral"), messages(calls("a" * 9), answer("a" * 9), HI), []),
    (
        Target("openai-chat", "deepseek"),
        messages(calls("a"), answer("a")),
        ["missing-signature /messages/1/tool_calls/0"],
    ),
    (CLAUDE, messages(USE, HI), ["missing-result /messages/1/content/0"]),
    (
        CLAUDE,
        messages(USE, {"role": "user", "content": [{"type": "text", "text": "Here:"}, USE_RESULT]}),
        ["misplaced-result /messages/2/content/1"],
    ),
    (
        CLAUDE,
        messages({"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}]}),
        ["missing-signature /messages/1/content/0"],
    ),
    (GEMINI, {"contents": [HI_GEMINI, *STEP]}, ["missing-signature /contents/1/parts/0"]),
    (GEMINI, {"contents": [HI_GEMINI, *STEP, HI_GEMINI]}, []),
    (Target("gemini", model="gemini-2.5-pro"), {"contents": [HI_GEMINI, *STEP]}, []),
    (CHAT, messages(model="gpt-6-luna", max_tokens=None, tools=[nested()]), ["tools-with-reasoning"]),
    (
        CHAT,
        messages(tools=[nested(strict=True, parameters=SCHEMA | {"additionalProperties": False})]),
        ["schema-not-accepted /tools/0/function/parameters/properties/a"],
    ),
    (
        CLAUDE,
        messages(tools=[{"name": "t", "input_schema": SCHEMA | {"anyOf": [{"required": ["a"]}]}}]),
        ["schema-not-accepted /tools/0/input_schema/anyOf"],
    ),
    (
        CHAT,
        messages(tools=[nested(parameters=SCHEMA | {"required": True})]),
        ["schema-not-accepted /tools/0/function/parameters/required"],
    ),
    (
        CHAT,
        messages(tools=[nested(parameters={"type": "object", "properties": {"a": {"type": "array"}}})]),
        ["schema-not-accepted /tools/0/function/parameters/properties/a"],
    ),
    (
        GEMINI,
        declared(parameters=SCHEMA | {"additionalProperties": False}),
        ["schema-not-accepted /tools/0/functionDeclarations/0/parameters/additionalProperties"],
    ),
    (GEMINI, declared(parametersJsonSchema=SCHEMA | {"additionalProperties": False, "minProperties": 1}), []),
    (GEMINI, declared(parameters={"type": "OBJECT", "properties": {"a": {"type": "STRING", "nullable": True}}}), []),
]


@pytest.mark.parametrize(("target", "body", "expected"), CASES)
def test_each_fault_is_named_once_at_its_place(target, body, expected):
    assert found(body, target) == expected


@needs_recordings
def test_no_false_alarm_on_requests_that_providers_accepted():
    alarms = [
        (folder.name, finding.message)
        for folder, body, target in recorded("*request.json")
        for finding in check_request(body, target)
        # One source replaced its ids with placeholders after recording.
        if finding.severity != "info" and "REDACTED" not in finding.message
    ]
    assert alarms == []


@needs_recordings
def test_recorded_requests_are_detected_from_the_body_alone():
    missed = [f.name for f, body, target in recorded("*request.json") if detect_request_dialect(body) != target.dialect]
    # This one is also a valid Chat Completions request, field for field.
    assert missed == ["ollama-text"]


@pytest.mark.parametrize(
    ("body", "url", "expected"),
    [
        ({"messages": [HI]}, "https://h.test/v1/responses/?a=/messages", "openai-responses"),
        ({"messages": [HI]}, "https://h.test/proxy", "openai-chat"),
        ({"messages": [HI], "model": "claude-haiku-5-5"}, "", "anthropic"),
        ({"messages": [HI], "model": "claude-haiku-5-5", "tools": [nested()]}, "", "openai-chat"),
        ({"messages": [HI], "tool_choice": "REQUIRED"}, "", "cohere"),
        ({"input": "Hi.", "model": "gemini-4-neon"}, "", "gemini-interactions"),
        ({"choices": []}, "", None),
        ([HI], "", None),
    ],
)
def test_detection(body, url, expected):
    assert detect_request_dialect(body, url) == expected
