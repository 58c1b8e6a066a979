"""What holds in every dialect."""

import copy
import dataclasses
import json

import pytest

from tests.translators.requests.samples import (
    BERTHS,
    SIGNATURE,
    TIDE,
    call,
    chat,
    codes,
    one_call,
    result,
    said,
    signed_history,
)
from translators.conversation import Conversation
from translators.errors import InputError
from translators.parts import Native, Text, ToolCall, ToolResult
from translators.pointers import resolve_pointer
from translators.profiles import issuer_of, resolve_profile
from translators.providers import PROVIDERS
from translators.registry import DIALECTS
from translators.requests import check_request, detect_request_dialect, encode_request, parse_request, parse_target
from translators.target import Target
from translators.tool import Tool


@pytest.fixture(params=DIALECTS)
def target(request):
    return Target(request.param, model="m")


def round_trip(conversation, target):
    return parse_request(encode_request(conversation, target).body, target)


def parts_of(conversation, kind):
    return [part for message in conversation.messages for part in message.parts if isinstance(part, kind)]


def test_a_history_survives_a_round_trip(target):
    parsed = round_trip(signed_history(target), target)
    assert parsed.system == "Be brief."
    assert [message.role for message in parsed.messages] == ["user", "assistant", "tool", "assistant", "user"]
    assert [part.text for part in parts_of(parsed, Text)] == ["When is high tide?", "Looking.", "At noon.", "Thanks."]
    assert [(c.provider_id, c.arguments) for c in parts_of(parsed, ToolCall)] == [
        ("a1", {"port": "Cádiz"}),
        ("b2", {"port": "Cádiz"}),
    ]
    first, second = parts_of(parsed, ToolResult)
    assert (first.call_id, second.call_id) == ("a1", "b2")
    assert first.content in ({"hour": 12}, '{"hour": 12}')
    assert (second.content, second.is_error) in [("no harbour", True), ("Error: no harbour", False)]
    assert parsed.tools[0].parameters == TIDE.parameters
    assert [message.issuer for message in parsed.messages[:2]] == [None, issuer_of(target)]


def test_the_bytes_are_the_body_and_the_conversation_is_untouched(target):
    conversation = signed_history(target)
    before = copy.deepcopy(conversation)
    sent = encode_request(conversation, target)
    assert json.loads(sent.content) == sent.body
    assert "Cádiz".encode() in sent.content
    assert sent == encode_request(conversation, target)
    resolve_pointer(sent.body, sent.tool_pointers["get_tide"])["properties"].clear()
    assert conversation == before


def test_no_sampling_parameter_is_sent_unless_it_is_set(target):
    assert b"temperature" not in encode_request(chat(), target).content
    for temperature in (None, 0):
        sent = encode_request(chat(), dataclasses.replace(target, temperature=temperature))
        assert parse_target(sent.body, target).temperature == temperature


def test_state_goes_back_to_its_issuer(target):
    sent = encode_request(signed_history(target), target)
    assert sent.content.count(SIGNATURE.encode()) == 1
    assert {record.fate for record in sent.signatures} == {"kept"}
    assert sent.call_ids == {"a1": "a1", "b2": "b2"}


def test_state_goes_to_nobody_else(target):
    others = [dataclasses.replace(target, dialect=dialect) for dialect in DIALECTS if dialect != target.dialect]
    others += [dataclasses.replace(target, provider="vllm"), dataclasses.replace(target, host="elsewhere.test")]
    for other in others:
        sent = encode_request(signed_history(target), other)
        assert SIGNATURE.encode() not in sent.content
        assert "state-dropped" in codes(sent.findings)
        assert sent.signatures[0].model_dump() == {
            "pointer": "/messages/1/parts/0",
            "issuer": issuer_of(target).model_dump(),
            "fate": "dropped",
        }


def test_what_is_encoded_passes_the_check_at_every_provider(target):
    for provider in PROVIDERS:
        at = dataclasses.replace(target, provider=provider)
        body = encode_request(signed_history(Target("anthropic", host="elsewhere.test")), at).body
        assert [finding for finding in check_request(body, at) if finding.severity == "error"] == [], provider


def test_the_dialect_is_detected_from_the_path_and_from_the_body(target):
    sent = encode_request(signed_history(target), target)
    assert detect_request_dialect({}, f"https://host.test/v2{sent.path}") == target.dialect
    assert detect_request_dialect(sent.body) == target.dialect


def test_tool_pointers_lead_to_the_schemas(target):
    sent = encode_request(chat(tools=(BERTHS, TIDE)), target)
    assert resolve_pointer(sent.body, sent.tool_pointers["get_tide"]) == TIDE.parameters
    assert "depth" in resolve_pointer(sent.body, sent.tool_pointers[BERTHS.name])["properties"]


@pytest.mark.parametrize("mode", ["auto", "none", "required", "named"])
def test_a_choice_is_sent_or_reported(target, mode):
    conversation = chat(tools=(BERTHS, TIDE), choice=mode, name="get_tide" if mode == "named" else None)
    sent = encode_request(conversation, target)
    arrived = parse_request(sent.body, target).tool_choice == conversation.tool_choice
    assert arrived != any(code.startswith("choice-") for code in codes(sent.findings))


def test_forbidding_parallel_calls_is_sent_or_reported(target):
    sent = encode_request(chat(parallel_calls=False), target)
    arrived = parse_request(sent.body, target).parallel_calls is False
    assert arrived != ("setting-not-sent" in codes(sent.findings))


def test_strict_is_sent_or_reported(target):
    sent = encode_request(chat(), dataclasses.replace(target, strict=True))
    assert parse_target(sent.body, target).strict != ("strict-not-sent" in codes(sent.findings))


@pytest.mark.parametrize("stream", [False, True])
def test_settings_survive_a_round_trip(target, stream):
    lane = dataclasses.replace(
        target, model="a/b:0", stream=stream, max_tokens=99, temperature=0.5, extra_body={"seed": {"of": [1]}}
    )
    sent = encode_request(chat(), lane)
    assert parse_target(sent.body, target, sent.path) == lane


def test_unparsable_arguments_still_encode(target):
    sent = encode_request(one_call(call("a1", arguments=None, arguments_text='{"port": "Cá')), target)
    (parsed,) = parts_of(parse_request(sent.body, target), ToolCall)
    if resolve_profile(target).takes_arguments_as_text:
        assert parsed.arguments_text == '{"port": "Cá'
    else:
        assert parsed.arguments == {"unparsed_arguments": '{"port": "Cá'}
    assert "unparsed-arguments" in codes(sent.findings)


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [("", {"a": 1}, {"a": 1}), ("null", {}, {}), ('"{}"', {}, {}), ('{"a": 1}', None, {"a": 1}), ("", None, {})],
)
def test_arguments_are_sent_as_their_value(target, text, arguments, expected):
    (parsed,) = parts_of(round_trip(one_call(call("a1", arguments=arguments, arguments_text=text)), target), ToolCall)
    assert json.loads(parsed.arguments_text) == expected


def test_a_missing_result_is_supplied(target):
    conversation = chat(said("user", "When?"), said("assistant", call("a1"), call("b2")), said("tool", result("b2")))
    sent = encode_request(conversation, target)
    first, second = parts_of(parse_request(sent.body, target), ToolResult)
    assert (first.call_id, second.call_id) == ("a1", "b2")
    assert "not run" in first.content
    assert [f.pointer for f in sent.findings if f.code == "missing-result"] == ["/messages/1/parts/0"]


def test_a_late_result_is_moved_up(target):
    late = chat(said("user", "When?"), said("assistant", call("a1")), said("user", "Well?"), said("tool", result("a1")))
    assert [message.role for message in round_trip(late, target).messages] == ["user", "assistant", "tool", "user"]
    assert "misplaced-result" in codes(encode_request(late, target).findings)


def test_a_second_result_for_one_call_is_an_error(target):
    twice = chat(said("user", "When?"), said("assistant", call("a1")), said("tool", result("a1"), result("a1")))
    (error,) = [finding for finding in encode_request(twice, target).findings if finding.severity == "error"]
    assert (error.code, error.pointer) == ("orphan-result", "/messages/2/parts/1")
    assert "already has a result" in error.message


def test_calls_that_share_an_id_get_their_own(target):
    calls = said("assistant", call("a", provider_id="same"), call("b", provider_id="same"), issuer=issuer_of(target))
    conversation = chat(said("user", "When?"), calls, said("tool", result("b", "second"), result("a", "first")))
    sent = encode_request(conversation, target)
    assert sent.call_ids["a"] == "same" != sent.call_ids["b"]
    answers = {part.call_id: part.content for part in parts_of(parse_request(sent.body, target), ToolResult)}
    assert answers == {"same": "first", sent.call_ids["b"]: "second"}


def test_a_call_to_a_removed_tool_gets_a_legal_name(target):
    (parsed,) = parts_of(round_trip(one_call(call("a1", "old tool")), target), ToolCall)
    assert parsed.name == "old_tool"


def test_a_later_system_message_is_kept(target):
    conversation = chat(said("system", "One."), said("user", "Hi."), said("system", "Two."), system="Zero.")
    sent = encode_request(conversation, target)
    moved = "system-moved" in codes(sent.findings)
    assert parse_request(sent.body, target).system == "Zero.\n\nOne." + "\n\nTwo." * moved
    assert sent.content.count(b"Two.") == 1


def test_the_line_that_asks_for_native_calls_is_added_once(target):
    lane = dataclasses.replace(target, ask_for_native_calls=True)
    once = round_trip(chat(system="Be brief."), lane)
    assert once.system.startswith("Be brief.\n\nCall tools only")
    assert round_trip(once, lane).system == once.system
    assert "text-added" in codes(encode_request(chat(), lane).findings)


def test_a_foreign_block_is_dropped_with_a_finding(target):
    image = Native(kind="image", opaque={"type": "image", "data": "pixels"})
    elsewhere = issuer_of(Target("cohere" if target.dialect != "cohere" else "gemini"))
    sent = encode_request(chat(said("user", "What is this?", image, issuer=elsewhere)), target)
    assert b"pixels" not in sent.content
    assert "part-dropped" in codes(sent.findings)


def test_a_bare_tool_gets_what_the_target_needs(target):
    sent, profile = encode_request(chat(tools=(Tool(name="ping"),)), target), resolve_profile(target)
    (parsed,) = parse_request(sent.body, target).tools
    assert (parsed.description == "ping") == profile.needs_description
    assert (parsed.parameters.get("type") == "object") == profile.needs_parameters
    assert len([f for f in sent.findings if f.tool == "ping"]) == profile.needs_description + profile.needs_parameters


def test_as_authored_sends_names_and_schemas_untouched(target):
    odd = Tool(name="1 odd name", description="Odd.", parameters={"oneOf": [{"const": 1}]})
    sent = encode_request(chat(tools=(odd,)), dataclasses.replace(target, as_authored=True, strict=True))
    assert resolve_pointer(sent.body, sent.tool_pointers[odd.name]) == odd.parameters
    assert b'"1 odd name"' in sent.content
    assert "name-refused" in codes(sent.findings)


def test_what_json_cannot_hold_still_gives_valid_bytes(target):
    awkward = one_call(call("a1", arguments={"n": float("inf")}), result("a1", "half a pair: \ud83d"))
    sent = encode_request(awkward, dataclasses.replace(target, temperature=float("nan")))
    assert json.loads(sent.content.decode(), parse_constant=pytest.fail) == sent.body
    assert b"\\ud83d" in sent.content
    assert "number-not-finite" in codes(sent.findings)


def test_an_empty_conversation_is_an_error_finding(target):
    sent = encode_request(Conversation(), target)
    assert "no-messages" in codes(sent.findings)
    assert "no-messages" in codes(check_request(sent.body, target))


@pytest.mark.parametrize("body", [[], "text", None, {}, {"model": "m"}])
def test_what_is_no_request_is_refused(target, body):
    for read in (parse_request, parse_target, check_request):
        with pytest.raises(InputError, match="request"):
            read(body, target)
