"""What differs by provider and model. The contract suite covers what does not."""

import dataclasses

import pytest

from tests.translators.requests.samples import BERTHS, TIDE, call, chat, codes, one_call, result, said, signed_history
from translators.conversation import Conversation
from translators.parts import Native, Reasoning, Text, ToolCall, ToolResult
from translators.pointers import resolve_pointer
from translators.profiles import issuer_of
from translators.reply import Reply
from translators.requests import encode_request, voids_signed_reasoning
from translators.target import Target
from translators.tool import Tool

CHAT, RESPONSES, CONVERSE = "openai-chat", "openai-responses", "bedrock-converse"
CLAUDE = Target("anthropic", model="claude-sonnet-5-6", max_tokens=9000)
FREE_FORM = Tool(name="store", parameters={"type": "object", "properties": {"anything": {}}})


@pytest.mark.parametrize(
    ("target", "pointer", "expected"),
    [
        (Target(CHAT, max_tokens=5), "/max_completion_tokens", 5),
        (Target(CHAT, "deepseek", max_tokens=5), "/max_tokens", 5),
        (Target(CHAT, "openrouter", reasoning_effort="low"), "/reasoning", {"effort": "low"}),
        (Target(CHAT), "/stream_options", {"include_usage": True}),
        (Target(RESPONSES), "/store", False),
        (Target(RESPONSES), "/tools/0/strict", False),
        (Target(RESPONSES, "xai"), "/include", ["reasoning.encrypted_content"]),
        (Target(RESPONSES, model="gpt-5.5"), "/instructions", "Be brief."),
        (Target(RESPONSES, model="gpt-6.2-sol"), "/input/0", {"role": "developer", "content": "Be brief."}),
        (Target("anthropic"), "/max_tokens", 4096),
        (Target("anthropic", reasoning_effort="high"), "/output_config", {"effort": "high"}),
        (Target("anthropic", model="claude-sonnet-4-5", reasoning_effort="low"), "/max_tokens", 4096 + 2048),
        (Target("gemini", strict=True), "/toolConfig/functionCallingConfig", {"mode": "VALIDATED"}),
        (Target("gemini", reasoning_effort="low"), "/generationConfig/thinkingConfig/thinkingLevel", "LOW"),
        (Target("gemini-interactions"), "/generation_config", {"stream_function_call_arguments": True}),
        (Target("ollama", reasoning_effort="none"), "/think", False),
        (Target("cohere", strict=True), "/strict_tools", True),
        (Target(CONVERSE, model="amazon.nova-2-lite", reasoning_effort="low"), "/outputConfig", {"effort": "low"}),
        (Target(CONVERSE, model="claude-opus-4-8", reasoning_effort="max"), "/outputConfig", {"effort": "max"}),
    ],
)
def test_settings_go_where_the_target_reads_them(target, pointer, expected):
    assert resolve_pointer(encode_request(chat(system="Be brief."), target).body, pointer) == expected


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (Target(CHAT, model="gpt-5.5", temperature=1), []),
        (Target(CHAT, model="gpt-5.5", reasoning_effort="low"), ["tools-with-reasoning"]),
        (Target(CHAT, model="gpt-6-luna"), ["tools-with-reasoning"]),
        (Target(CHAT, model="gpt-6-luna", reasoning_effort="none", temperature=1), []),
        (Target(CHAT, model="gpt-6.3-astra", reasoning_effort="none"), ["setting-refused"]),
        (Target(CHAT, "openrouter", "openai/gpt-6-luna"), []),
        (Target(RESPONSES, model="gpt-6-luna", extra_body={"top_p": 1}), ["setting-refused"]),
        (Target(RESPONSES, model="gpt-6.2-sol", reasoning_effort="minimal"), ["setting-refused"]),
        (Target(RESPONSES, "xai", "grok-code-fast-1"), ["known-to-leak"]),
        (Target(CHAT, "deepseek", "deepseek-flash"), ["forced-choice-refused"]),
        (Target(CHAT, "deepseek", "deepseek-flash", extra_body={"thinking": {"type": "disabled"}}), []),
        (CLAUDE, ["forced-choice-refused"]),
        (dataclasses.replace(CLAUDE, model="claude-sonnet-4-6", reasoning_effort="low"), []),
        (Target(CONVERSE, model="global.anthropic.claude-sonnet-5-5"), ["forced-choice-refused"]),
        (Target(CONVERSE, model="amazon.nova-pro", reasoning_effort="none"), ["setting-not-sent"]),
        (Target("gemini", model="gemini-4-neon", temperature=1), ["setting-refused"]),
        (Target("gemini", legacy_functions=True), ["setting-not-sent"]),
        (Target("gemini", profile_overrides={"colour": "red"}), ["setting-not-sent"]),
    ],
)
def test_model_rules_warn(target, expected):
    assert codes(encode_request(chat(choice="required"), target).findings) == expected


def test_a_refused_setting_is_sent_anyway_under_the_version_that_has_it():
    sent = encode_request(chat(), dataclasses.replace(CLAUDE, temperature=0.2))
    assert (sent.body["temperature"], sent.headers["anthropic-version"]) == (0.2, "2023-06-01")
    assert codes(sent.findings) == ["setting-refused", "setting-supplied"]
    assert encode_request(chat(), CLAUDE).headers["anthropic-version"] == "2026-10-21"


def test_too_many_tools_are_all_sent():
    sent = encode_request(chat(tools=[TIDE.model_copy(update={"name": f"t{n}"}) for n in range(129)]), Target(CHAT))
    assert (len(sent.body["tools"]), codes(sent.findings)) == (129, ["too-many-tools"])


@pytest.mark.parametrize(
    ("conversation", "target", "expected"),
    [
        (chat(tools=(TIDE, TIDE)), Target(CHAT), "name-repeated"),
        (chat(choice="named", name="gone"), Target(CHAT), "choice-unknown-tool"),
        (chat(tools=(), choice="required"), Target(CHAT), "choice-unknown-tool"),
        (one_call(call("a1"), tools=()), Target(CONVERSE), "history-needs-tools"),
        (chat(said("user", "Hi.", call("a1"))), Target(CHAT), "part-dropped"),
        (chat(said("user", "Hi.", " ")), CLAUDE, "part-dropped"),
    ],
)
def test_mistakes_are_findings(conversation, target, expected):
    assert codes(encode_request(conversation, target).findings) == [expected]


def test_extra_json_merges_replaces_and_removes():
    extra = {"thinking": {"type": "enabled"}, "output_config": {"format": None}, "stream": None, "max_tokens": 1}
    sent = encode_request(chat(), Target("anthropic", reasoning_effort="low", extra_body=extra))
    assert "stream" not in sent.body
    assert (sent.body["thinking"], sent.body["max_tokens"]) == ({"type": "enabled"}, 1)
    assert sent.body["output_config"] == {"effort": "low", "format": None}
    assert codes(sent.findings) == ["field-overridden"] * 3 + ["thinking-conflict"]


def test_hints_are_sent_where_taken_and_reported_where_not():
    hints = {"async": True, "annotations": {}, "outputSchema": {"type": "object"}}
    sent = encode_request(chat(tools=(TIDE.model_copy(update={"hints": hints}),)), Target(RESPONSES))
    tool = sent.body["tools"][0]
    assert (tool["async"], tool["output_schema"], "annotations" in tool) == (True, {"type": "object"}, False)
    assert [(f.code, f.tool) for f in sent.findings] == [("hint-not-sent", "get_tide")]
    assert "`annotations`" in sent.findings[0].message


def test_a_tool_that_cannot_be_strict_is_sent_without():
    conversation = chat(tools=(TIDE, FREE_FORM))
    per_tool = encode_request(conversation, Target(RESPONSES, strict=True))
    assert [tool["strict"] for tool in per_tool.body["tools"]] == [True, False]
    assert [f.tool for f in per_tool.findings if f.code == "strict-unavailable"] == ["store"]
    all_or_none = encode_request(conversation, Target(CHAT, "deepseek", strict=True))
    assert all_or_none.body == encode_request(conversation, Target(CHAT, "deepseek")).body
    assert [f.tool for f in all_or_none.findings if f.code == "strict-not-sent"] == ["get_tide"]


def test_a_required_schema_is_supplied_even_as_authored():
    sent = encode_request(chat(tools=(Tool(name="ping"),)), dataclasses.replace(CLAUDE, as_authored=True))
    assert sent.body["tools"] == [{"name": "ping", "input_schema": {"type": "object", "properties": {}}}]
    assert codes(sent.findings) == ["parameters-supplied"]


def test_the_strict_budget_is_summed_over_the_request():
    tools = [TIDE.model_copy(update={"name": f"t{n}"}) for n in range(21)]
    strict = dataclasses.replace(CLAUDE, strict=True)
    assert "strict-budget-exceeded" in codes(encode_request(chat(tools=tools), strict).findings)
    assert "strict-budget-exceeded" not in codes(encode_request(chat(tools=tools[1:]), strict).findings)


def test_a_named_choice_becomes_one_required_tool_where_there_is_none():
    body = encode_request(chat(tools=(BERTHS, TIDE), choice="named", name="get_tide"), Target(CHAT, "llamacpp")).body
    assert ([tool["function"]["name"] for tool in body["tools"]], body["tool_choice"]) == (["get_tide"], "required")


def test_the_choice_none_on_bedrock():
    history = one_call(call("a1"), choice="none")
    assert "toolConfig" not in encode_request(chat(choice="none"), Target(CONVERSE)).body
    assert codes(encode_request(history, Target(CONVERSE)).findings) == ["choice-not-sent"]
    claude = encode_request(history, Target(CONVERSE, model="anthropic.claude-sonnet-4-6")).body
    assert claude["additionalModelRequestFields"] == {"tool_choice": {"type": "none"}}


def test_legacy_functions_take_one_call_at_a_time():
    history = chat(said("assistant", call("a"), call("b")), said("tool", result("a", 1), result("b", 2)))
    named = history.model_copy(update={"tool_choice": chat(choice="named", name="get_tide").tool_choice})
    body = encode_request(named, Target(CHAT, legacy_functions=True)).body
    a_call = {
        "role": "assistant",
        "content": None,
        "function_call": {"name": "get_tide", "arguments": '{"port": "Cádiz"}'},
    }
    answers = [{"role": "function", "name": "get_tide", "content": content} for content in "12"]
    assert body["messages"] == [a_call, answers[0], a_call, answers[1]]
    assert (body["functions"][0]["name"], body["function_call"]) == ("get_tide", {"name": "get_tide"})
    assert "tools" not in body


@pytest.mark.parametrize(
    ("target", "pointer", "expected"),
    [
        (Target("gemini"), "/contents/1/parts/1/thoughtSignature", "skip_thought_signature_validator"),
        (Target("gemini-interactions"), "/input/2/signature", "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="),
        (
            Target(CHAT, "google"),
            "/messages/2/tool_calls/0/extra_content/google/thought_signature",
            "skip_thought_signature_validator",
        ),
        (Target(CHAT, "deepseek"), "/messages/2/reasoning_content", ""),
    ],
)
def test_a_foreign_history_gets_the_placeholder(target, pointer, expected):
    sent = encode_request(signed_history(CLAUDE), target)
    assert resolve_pointer(sent.body, pointer) == expected
    assert [record.fate for record in sent.signatures][:2] == ["dropped", "replaced"]


def test_an_older_gemini_gets_no_placeholder():
    assert (
        b"thoughtSignature"
        not in encode_request(signed_history(CLAUDE), Target("gemini", model="gemini-2.5-pro")).content
    )


def test_a_turn_is_put_between_a_result_and_the_user_only_where_that_is_refused():
    history = chat(*one_call(call("abcdefghi")).messages, said("user", "And?"))
    sent = encode_request(history, Target(CHAT, "mistral"))
    assert [message["role"] for message in sent.body["messages"]] == ["user", "assistant", "tool", "user"]
    assert (codes(sent.findings), "stream_options" in sent.body) == ([], False)
    sent = encode_request(history, Target(CONVERSE, model="us.meta.llama4-maverick"))
    assert [message["role"] for message in sent.body["messages"]] == ["user", "assistant", "user", "assistant", "user"]
    assert codes(sent.findings) == ["text-added"]


def test_an_issuer_gets_its_own_id_back_whatever_its_form():
    target = Target(CHAT, "mistral")
    own = one_call(call("n1", provider_id="a_newer_form"), issuer=issuer_of(target))
    assert encode_request(own, target).call_ids == {"n1": "a_newer_form"}


def test_a_call_that_came_without_an_id_goes_back_without_one():
    target = Target("gemini", model="gemini-2.5-pro")
    history = one_call(call("n1", provider_id=None), result("n1", {"$ref": "#"}), issuer=issuer_of(target))
    sent = encode_request(history, target)
    assert [turn["parts"] for turn in sent.body["contents"][1:]] == [
        [{"functionCall": {"name": "get_tide", "args": {"port": "Cádiz"}}}],
        [{"functionResponse": {"name": "get_tide", "response": {"output": '{"$ref": "#"}'}}}],
    ]
    assert codes(sent.findings) == ["result-rewritten"]


def test_unsigned_thinking_goes_back_only_where_it_is_taken():
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": ""}
    for provider, expected in (("llamacpp", [thinking, {"type": "text", "text": "Hi."}]), ("anthropic", "Hi.")):
        target = Target("anthropic", provider)
        history = chat(said("assistant", Reasoning(opaque=thinking), "Hi.", issuer=issuer_of(target)))
        assert encode_request(history, target).body["messages"][0]["content"] == expected


def test_chat_reasoning_in_several_parts_is_joined():
    target = Target(CHAT, "llamacpp")
    parts = [Reasoning(opaque={"reasoning_content": text}) for text in ("One. ", "Two.")]
    custom = Native(kind="custom", opaque={"id": "c", "type": "custom"})
    sent = encode_request(chat(said("assistant", *parts, "Hi.", custom, issuer=issuer_of(target))), target)
    assert sent.body["messages"] == [{"role": "assistant", "content": "Hi.", "reasoning_content": "One. Two."}]
    assert codes(sent.findings) == ["part-dropped"]


def test_the_texts_of_one_responses_item_stay_one_item():
    target = Target(RESPONSES)
    parts = [Text(text=text, opaque={"id": "msg_1", "phase": "commentary"}) for text in ("One.", "Two.")]
    (item,) = encode_request(chat(said("assistant", *parts, issuer=issuer_of(target))), target).body["input"]
    assert (item["id"], item["phase"], [block["text"] for block in item["content"]]) == (
        "msg_1",
        "commentary",
        ["One.", "Two."],
    )


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        ({"system": "Be long."}, "the system prompt"),
        ({"tools": (TIDE,)}, "the tools"),
        ({"messages": (said("user", "Other."), *signed_history(CLAUDE).messages[1:])}, "an earlier message"),
    ],
)
def test_an_edit_voids_signed_reasoning(edit, named):
    before = signed_history(CLAUDE)
    after = before.model_copy(update=edit)
    finding = voids_signed_reasoning(before, after, CLAUDE)
    assert (finding.code, finding.pointer) == ("reasoning-voided", "/messages/1/parts/0")
    assert f"You changed {named}," in finding.message
    assert voids_signed_reasoning(before, after, dataclasses.replace(CLAUDE, model="claude-sonnet-4-6")) is None
    assert voids_signed_reasoning(before, after, Target(RESPONSES)) is None


def test_a_change_after_signed_reasoning_voids_nothing():
    before = signed_history(CLAUDE)
    after = before.model_copy(update={"messages": (*before.messages[:-1], said("user", "Other."))})
    assert voids_signed_reasoning(before, after, CLAUDE) is None


def test_error_result_with_no_text_gets_some_for_anthropic():
    reply = Reply(parts=(ToolCall(id="a", name="tide", arguments={}),))
    sent = encode_request(Conversation().after(reply, [ToolResult(call_id="a", is_error=True)]), CLAUDE)
    assert sent.body["messages"][1]["content"] == [
        {"type": "tool_result", "tool_use_id": "a", "content": "Error", "is_error": True}
    ]
    assert [finding.code for finding in sent.findings] == ["result-rewritten"]
