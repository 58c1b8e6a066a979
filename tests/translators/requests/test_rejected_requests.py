"""Requests that providers are publicly reported to reject. Each is mended or warned of before it is sent."""

import re

import pytest

from tests.translators.requests.samples import call, chat, codes, one_call, result, said
from translators.pointers import resolve_pointer
from translators.requests import check_request, encode_request, parse_request
from translators.target import Target
from translators.tool import Tool

GEMINI = Target("gemini", model="gemini-3.8-flash", profile_overrides={"gemini_schema_field": "parameters"})


def an_object(**properties):
    return {"type": "object", "properties": properties}


def translated(schema, target):
    """The schema as sent and the pointers of its findings. What is sent must pass the check of raw requests."""
    conversation = chat(tools=(Tool(name="t", description="T.", parameters=schema),))
    sent = encode_request(conversation, target)
    pointers = {finding.pointer for finding in sent.findings if finding.tool == "t"}
    assert "schema-not-accepted" not in codes(check_request(sent.body, target))
    return resolve_pointer(sent.body, sent.tool_pointers["t"]), pointers


def test_gemini_unknown_keywords():
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", "additionalProperties": False}
    sent, pointers = translated(schema | an_object(pier={"const": "A"}, const={"type": "string"}), GEMINI)
    assert sent.keys() <= {"type", "properties", "description"}
    assert sent["properties"] == {"pier": {"type": "string", "enum": ["A"]}, "const": {"type": "string"}}
    assert pointers >= {"/$schema", "/additionalProperties", "/properties/pier/const"}


def test_gemini_references():
    sailor = an_object(name={"type": "string"})
    sent, pointers = translated(an_object(crew={"$ref": "#/$defs/Sailor"}) | {"$defs": {"Sailor": sailor}}, GEMINI)
    assert sent == an_object(crew=sailor)
    assert "/properties/crew/$ref" in pointers


def test_gemini_type_list():
    sent, _ = translated(an_object(berth={"type": ["string", "null"]}), GEMINI)
    assert sent == an_object(berth={"type": "string", "nullable": True})


def test_gemini_empty_object():
    sent = encode_request(chat(tools=(Tool(name="t", description="T.", parameters=an_object()),)), GEMINI)
    assert sent.body["tools"] == [{"functionDeclarations": [{"name": "t", "description": "T."}]}]


def test_gemini_integer_enum():
    sent, pointers = translated(an_object(oars={"type": "integer", "enum": [2, 4, 8]}), GEMINI)
    oars = sent["properties"]["oars"]
    assert (oars["type"], "enum" in oars, re.findall(r"\d", oars["description"])) == ("integer", False, ["2", "4", "8"])
    assert "/properties/oars/enum" in pointers


def test_gemini_array_without_items():
    sent, pointers = translated(an_object(grid={"type": "array", "items": {"type": "array"}}), GEMINI)
    assert "items" in sent["properties"]["grid"]["items"]
    assert "/properties/grid/items" in pointers


def test_gemini_call_without_its_signature():
    body = {"contents": [{"role": "model", "parts": [{"functionCall": {"name": "hoist_sail", "args": {}}}]}]}
    sent = encode_request(parse_request(body, GEMINI), GEMINI)
    assert sent.body["contents"][1]["parts"][0]["thoughtSignature"] == "skip_thought_signature_validator"
    assert "signature-replaced" in codes(sent.findings)


def test_openai_strict_with_an_optional_property():
    schema = an_object(knots={"type": "number"}, heading={"type": "number"}) | {"required": ["knots"]}
    sent, _ = translated(schema, Target("openai-chat", strict=True))
    assert (sent["required"], sent["additionalProperties"]) == (["knots", "heading"], False)
    assert sent["properties"]["heading"]["type"] == ["number", "null"]


def test_responses_takes_flat_tools_and_chat_nested_ones():
    function = {"type": "function", "function": {"name": "drop_anchor"}}
    target = Target("openai-responses")
    conversation = parse_request({"input": "Stop.", "tools": [function], "tool_choice": function}, target)
    flat, nested = (encode_request(conversation, Target(d)).body for d in ("openai-responses", "openai-chat"))
    assert (flat["tools"][0]["name"], flat["tool_choice"]) == (
        "drop_anchor",
        {"type": "function", "name": "drop_anchor"},
    )
    assert (nested["tools"][0]["function"]["name"], nested["tool_choice"]) == ("drop_anchor", function)


def test_openai_orphan_result():
    sent = encode_request(chat(said("user", "Hi."), said("tool", result("call_9"))), Target("openai-chat"))
    assert [(f.code, f.severity, f.pointer) for f in sent.findings] == [
        ("orphan-result", "error", "/messages/1/parts/0")
    ]


def test_anthropic_call_without_a_result():
    conversation = chat(said("user", "Hi."), said("assistant", call("toolu_9")), said("user", "Never mind."))
    assert encode_request(conversation, Target("anthropic")).body["messages"][2]["content"] == [
        {"type": "tool_result", "tool_use_id": "toolu_9", "content": "This call was not run.", "is_error": True},
        {"type": "text", "text": "Never mind."},
    ]


def test_mistral_call_id():
    sent = encode_request(one_call(call("call_harbour_01")), Target("openai-chat", "mistral"))
    alias = sent.call_ids["call_harbour_01"]
    assert re.fullmatch("[A-Za-z0-9]{9}", alias)
    assert sent.body["messages"][1]["tool_calls"][0]["id"] == alias == sent.body["messages"][2]["tool_call_id"]


def test_anthropic_union_at_the_root():
    schema = {"type": "object", "anyOf": [{"required": ["imo"]}, {"required": ["callsign"]}]}
    sent, pointers = translated(schema, Target("anthropic"))
    assert "anyOf" not in sent
    assert "callsign" in sent["description"]
    assert "/anyOf" in pointers


@pytest.mark.parametrize(
    "name", ["harbour.list_berths", "mcp__harbour_master_operations__list_all_berths_with_shore_power_v2"]
)
def test_openai_tool_names(name):
    conversation = one_call(call("a1", name), tools=(Tool(name=name),), choice="named", name=name)
    sent = encode_request(conversation, Target("openai-chat"))
    alias = sent.tool_aliases[name]
    assert re.fullmatch("[A-Za-z0-9_-]{1,64}", alias)
    assert sent.content.count(f'"{alias}"'.encode()) == 3
    assert name.encode() not in sent.content
    assert [finding.tool for finding in sent.findings if finding.code == "name-aliased"] == [name]


def test_xai_through_openrouter():
    """xAI now documents length and item bounds; it still refuses the two that count matches."""
    flags = {"type": "array", "maxItems": 3, "contains": {"const": "a"}, "minContains": 1}
    sent, pointers = translated(an_object(flags=flags), Target("openai-chat", "openrouter", "x-ai/grok-4.3"))
    assert (sent["properties"]["flags"]["maxItems"], "minContains" in sent["properties"]["flags"]) == (3, False)
    assert "/properties/flags/minContains" in pointers
