"""Each case spoils one field of a request that the simulator accepts."""

import copy
import json
from pathlib import Path

import pytest

from playground.simulator import BASE_URL
from tests.simulator.exchanges import WEATHER, ask, asking, decode, respond, send
from tests.translators.requests.samples import call, chat, result, said
from translators.parts import ToolResult
from translators.pointers import join_pointer, resolve_pointer
from translators.providers import request_url
from translators.registry import DIALECTS
from translators.requests import encode_request
from translators.target import Target

RECORDINGS = Path(__file__).resolve().parents[3] / "shared" / "recordings"
GONE = object()
SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}}
FLAT_TOOL = {"type": "function", "name": "f", "parameters": SCHEMA}
NESTED_TOOL = {"type": "function", "function": {"name": "f", "parameters": SCHEMA}}
UNION = {"type": "object", "anyOf": [{"required": ["a"]}]}
DECLARATION = "/tools/0/functionDeclarations/1"


def second_turn(dialect):
    target = Target(dialect, model="reasoning")
    reply = ask(asking(), target)
    return encode_request(asking().after(reply, [ToolResult(call_id=reply.tool_calls[0].id, content="18")]), target)


def post(dialect, sent, body):
    url = request_url(BASE_URL, sent.path, Target(dialect))
    return send("POST", url, content=json.dumps(body), headers=sent.headers)


def spoilt(body, pointer, value):
    body = copy.deepcopy(body)
    parent, _, key = pointer.rpartition("/")
    holder = resolve_pointer(body, parent)
    key = int(key) if isinstance(holder, list) else key
    if value is GONE:
        del holder[key]
    else:
        holder[key] = value
    return body


def strict_function(**schema):
    return {"name": "f", "strict": True, "parameters": SCHEMA | schema}


def openapi(schema):
    return {"name": "f", "parameters": {"type": "OBJECT", "properties": {"a": schema}}}


@pytest.mark.parametrize(
    ("dialect", "pointer", "value", "complaint"),
    [
        ("openai-chat", "/tools/1", FLAT_TOOL, "Missing required parameter: 'tools[1].function'."),
        ("openai-chat", "/tools/1/function/name", "a.b", "'tools[1].function.name': string does not match pattern"),
        ("openai-chat", "/tools/1/function/name", "a" * 65, "maximum length 64"),
        ("openai-chat", "/tools", [NESTED_TOOL] * 129, "maximum length 128"),
        ("openai-chat", "/tools/1/function/parameters", UNION, "at the top level"),
        ("openai-chat", "/tools/1/function", strict_function(required=["a"]), "'additionalProperties' is required"),
        ("openai-chat", "/tools/1/function", strict_function(additionalProperties=False), "Missing 'a'."),
        ("openai-chat", "/messages/1", GONE, "must be a response to a preceding message"),
        ("openai-chat", "/messages/2", GONE, "did not have response messages"),
        ("openai-chat", "/messages/1/tool_calls/0/function/arguments", {}, "expected a string"),
        ("openai-chat", "/tool_choice", {"type": "function", "name": "f"}, "'tool_choice.function'"),
        ("openai-responses", "/tools/1", NESTED_TOOL, "Missing required parameter: 'tools[1].name'."),
        ("openai-responses", "/input/1/encrypted_content", "gAAAA", "could not be verified"),
        ("openai-responses", "/input/3/call_id", "fc_1", "No tool call found for function call output"),
        ("openai-responses", "/input/3", GONE, "No tool output found for function call"),
        ("openai-responses", "/messages", [], "Unknown parameter: 'messages'."),
        ("anthropic", "/max_tokens", GONE, "max_tokens: Field required"),
        ("anthropic", "/temperature", 1, "temperature: Extra inputs are not permitted"),
        ("anthropic", "/tools/1", NESTED_TOOL, "tools.1.type"),
        ("anthropic", "/tools/1/name", "a.b", "tools.1.custom.name: String should match pattern"),
        ("anthropic", "/tools/1/input_schema", UNION, "tools.1.custom.input_schema: input_schema does not support"),
        ("anthropic", "/tools/1/strict", True, "'additionalProperties' must be explicitly set to false"),
        ("anthropic", "/messages/1/content/0/thinking", "Edited.", "messages.1.content.0: Invalid `signature`"),
        ("anthropic", "/messages/2/content", "Go on.", "without `tool_result` blocks immediately after"),
        ("anthropic", "/messages/2/content/0/tool_use_id", "toolu_9", "unexpected `tool_use_id`"),
        ("gemini", "/tools/0", NESTED_TOOL, """Unknown name "type" at 'tools[0]'"""),
        ("gemini", DECLARATION + "/name", "1st", "function_declarations[1].name: Invalid function name"),
        ("gemini", DECLARATION, openapi({"const": "A"}), """"const" at 'tools[0].function_declarations[1].param"""),
        ("gemini", DECLARATION, openapi({"type": ["string", "null"]}), "cannot start list"),
        ("gemini", DECLARATION, openapi({"type": "integer", "enum": [2]}), "properties[0].value.enum[0]"),
        ("gemini", DECLARATION, openapi({"type": "array"}), "items: missing field"),
        ("gemini", "/contents/1/parts/1/thoughtSignature", GONE, "missing a thought_signature"),
        ("gemini", "/contents/1/parts/1/thoughtSignature", "c2lnbmVk", "Corrupted thought signature"),
        ("gemini", "/contents/1", GONE, "comes immediately after a function call turn"),
        ("gemini", "/contents/2", GONE, "number of function response parts"),
        ("gemini", "/contents/2/parts/0/functionResponse/response", "18", "function_response.response"),
        ("gemini-interactions", "/tools/1", NESTED_TOOL, "Unknown parameter 'tools[1].function'."),
        ("gemini-interactions", "/input/1", GONE, "missing a thought signature"),
        ("gemini-interactions", "/input/3/call_id", "c9", "no such function call"),
        ("bedrock-converse", "/toolConfig", GONE, "The toolConfig field must be defined"),
        ("bedrock-converse", "/toolConfig/tools/1/toolSpec/name", "a.b", "toolConfig.tools.1.toolSpec.name"),
        ("bedrock-converse", "/messages/2", GONE, "Expected toolResult blocks"),
        ("ollama", "/messages/1/tool_calls/0/function/arguments", "{}", "cannot unmarshal"),
        ("cohere", "/tools/1/function/name", "a-b", "tools[1].function.name"),
        ("cohere", "/tool_choice", "auto", "'REQUIRED', 'NONE'"),
        ("cohere", "/messages/1", GONE, "not found in previous tool calls"),
    ],
)
def test_a_wrong_shape_is_refused_in_the_providers_words(dialect, pointer, value, complaint):
    sent = second_turn(dialect)
    assert post(dialect, sent, sent.body).status_code == 200
    response = post(dialect, sent, spoilt(sent.body, pointer, value))
    assert response.status_code == 400
    assert complaint in decode(response.content, Target(dialect), status=400).error.message


@pytest.mark.parametrize(
    "placeholder", ["skip_thought_signature_validator", "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="]
)
def test_gemini_takes_the_documented_placeholder(placeholder):
    sent = second_turn("gemini")
    body = spoilt(sent.body, "/contents/1/parts/1/thoughtSignature", placeholder)
    assert post("gemini", sent, body).status_code == 200


def test_a_signature_from_another_dialect_is_refused():
    foreign = second_turn("openai-responses").body["input"][1]["encrypted_content"]
    sent = second_turn("gemini")
    assert post("gemini", sent, spoilt(sent.body, "/contents/1/parts/1/thoughtSignature", foreign)).status_code == 400


def pointers_of(value, pointer=""):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, member in members:
        yield join_pointer(pointer, key)
        yield from pointers_of(member, join_pointer(pointer, key))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_no_wrong_value_at_any_place_raises(dialect):
    sent = second_turn(dialect)
    statuses = {
        post(dialect, sent, spoilt(sent.body, pointer, value)).status_code
        for pointer in pointers_of(sent.body)
        for value in (None, [[]], "\ud800")
    }
    assert {200, 400} <= statuses <= {200, 400, 404}


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b'{"model": NaN}', b"[" * 100_000, b"\xff"])
def test_a_body_that_is_no_request_is_refused(content):
    assert send("POST", f"{BASE_URL}/v1/responses", content=content).status_code == 400


@pytest.mark.skipif(not RECORDINGS.is_dir(), reason="the recordings are not beside the checkout")
def test_requests_that_the_vendors_accepted_are_accepted():
    refused, count = {}, 0
    for path in RECORDINGS.glob("*/*/*request.json"):
        case = json.loads(path.with_name("case.json").read_text())
        dialect, body = case["dialect"], json.loads(path.read_text())
        # The simulator wants signatures, as Gemini does from version 3.
        if case["provider"] != DIALECTS[dialect].vendor or "gemini-2" in (case["model"] or ""):
            continue
        sent = encode_request(asking(), Target(dialect, model="single-call"))
        url = request_url(BASE_URL, sent.path, Target(dialect))
        body |= {"model": "single-call"}
        response = send("POST", url, json=body, headers={"anthropic-version": "2023-06-01"})
        count += 1
        # Signatures that a real provider issued are rightly foreign to the simulator.
        if response.is_error and not any(word in response.text for word in ("Invalid `", "Corrupted", "be verified")):
            refused[f"{path.parent.name}/{path.name}"] = response.text
    assert count > 50
    assert not refused, "\n".join(map(str, refused.items()))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_two_turns_of_calls_before_their_results_are_accepted_as_we_encode_them(dialect):
    turns = said("user", "When?"), said("assistant", call("a1")), said("assistant", call("b2"))
    history = chat(*turns, said("tool", result("a1"), result("b2")))
    assert respond(history, Target(dialect, model="single-call")).status_code == 200


def test_a_tool_in_a_namespace_is_called():
    grouped = WEATHER.model_copy(update={"hints": {"namespace": {"name": "sky"}}})
    reply = ask(asking(tools=[grouped]), Target("openai-responses", model="single-call"))
    assert ([each.name for each in reply.tool_calls], reply.findings) == (["get_weather"], ())
